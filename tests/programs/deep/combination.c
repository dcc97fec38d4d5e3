// options: --engine cegar --checks assert
// The lock opens after 300 right keys in a row, and a wrong one starts it again.
int __VERIFIER_nondet_int(void);
void reach_error(void);

int main(void) {
    unsigned right = 0, key = 7;
    for (;;) {
        if (__VERIFIER_nondet_int() == key) {
            right++;
            key = (key * 5 + 3) % 1009;
        } else {
            right = 0;
            key = 7;
        }
        if (right == 300) reach_error(); // refuted: assert
    }
}
