// More stores at unknown offsets than the search follows: it must stop, not crash.
// options: --engine bmc --checks assert
#include <assert.h>
unsigned __VERIFIER_nondet_uint(void);
static unsigned char marks[4096];

int main(void) {
    unsigned at = __VERIFIER_nondet_uint();
    for (int round = 0; round < 300000; round++) marks[(at + round) % 4096] = 1;
    assert(marks[7] == 1); // open: assert
}
