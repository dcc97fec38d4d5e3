// options: --checks assert
// Executions with undefined behaviour are left out, and unwritten variables hold any one value.
#include <assert.h>
#include <limits.h>

int __VERIFIER_nondet_int(void);

int main(void) {
    int x = __VERIFIER_nondet_int(), i = __VERIFIER_nondet_int(), a[3] = {0}, unwritten;
    x = x + 1;
    assert(x != INT_MIN);
    a[i] = 1;
    assert(0 <= i && i < 3);
    int seen = unwritten;
    assert(seen == unwritten);
    assert(unwritten == 0); // refuted: assert
}
