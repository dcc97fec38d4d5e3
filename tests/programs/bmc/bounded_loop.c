// The loop ends within its limit, so the search is exhaustive.
// options: --engine bmc
// options: --engine bmc --search global
// options: --engine bmc --search dfs
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
    int n = __VERIFIER_nondet_int(), sum = 0;
    if (n < 0 || n > 12) return 0;
    for (int i = 1; i <= n; i++) sum += i;
    assert(2 * sum == n * (n + 1)); // proved: assert
    assert(sum != 66); // refuted: assert
}
