// options: --engine bmc --checks assert
// Only one input fails, after 123 million rounds in two phases.
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    unsigned n = __VERIFIER_nondet_uint(), cost = 0;
    for (unsigned i = 0; i < n; i++) {
        if (i < 50000000) cost += 1; else cost += 3;
    }
    if (n < 200000000 && cost == 270370367) reach_error(); // refuted: assert
    return 0;
}
