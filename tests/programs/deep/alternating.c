// options: --engine bmc --checks assert
// The rounds alternate between two paths, and read an input each.
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    unsigned odd = 0;
    for (unsigned i = 0; __VERIFIER_nondet_uint() == 77; i++) {
        if (i % 2) odd++;
    }
    if (odd == 20000) reach_error(); // refuted: assert
    return 0;
}
