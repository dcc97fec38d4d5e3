// options: --engine run --checks assert
#include <assert.h>

int __VERIFIER_nondet_int(void);
void __VERIFIER_assume(int);

static int a[100000];

int main(void) {
    int n = __VERIFIER_nondet_int();
    __VERIFIER_assume(n >= 100000 && n <= 100000);
    for (int i = 0; i < n; i++) {
        a[i] = __VERIFIER_nondet_int();
        __VERIFIER_assume(a[i] > 0 && a[i] < 50);
    }
    int sum = 0;
    for (int i = 0; i < n; i++) sum += a[i];
    assert(sum < n); // refuted: assert
}
