// A disjunction about rounds that no short run reaches.
// options: --engine infer --checks assert
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    unsigned level = 0;
    while (level < 900000000) level += level < 40000000 ? 1 : 2;
    if (level != 900000000) reach_error(); // proved: assert
}
