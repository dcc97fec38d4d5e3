// An array is never expanded, whatever its size.
// options: --engine bmc
#include <assert.h>
unsigned __VERIFIER_nondet_uint(void);
static int huge[200000000];

int main(void) {
    unsigned i = __VERIFIER_nondet_uint() % 200000000, j = __VERIFIER_nondet_uint() % 200000000;
    huge[i] = 7;
    assert(huge[j] == (i == j ? 7 : 0)); // proved: assert
    assert(huge[123456789] == 0); // refuted: assert
}
