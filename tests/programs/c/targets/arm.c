// options: --target arm-none-eabi
// options: --target arm-linux-gnueabihf -fshort-enums
enum colour { RED, GREEN };
struct sample { char tag; long long value; };
char __VERIFIER_nondet_char(void);

int main(void) {
    static const int table[128];
    char c = __VERIFIER_nondet_char();
    assert(c >= 0 && sizeof(enum colour) == 1 && sizeof(struct sample) == 16); // proved: assert
    return c == 'a' ? 0 : table[c]; // refuted: pointer
}
