// Too hard for the solver as one formula, and easy for each pair of inputs.
// options: --engine bmc --checks assert
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
    int base = __VERIFIER_nondet_int(), terms = __VERIFIER_nondet_int();
    if (base < -20 || base > 20 || terms < 1 || terms > 12) return 0;
    long sum = 1, power = base;
    for (int i = 1; i < terms; i++) {
        sum = sum * base + 1;
        power *= base;
    }
    assert(base == 1 || sum == (power - 1) / (base - 1)); // proved: assert
    assert(terms < 12 || power % 1000003 != 4096000000000000 % 1000003); // refuted: assert
}
