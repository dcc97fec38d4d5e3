// property: unreach-call
// answer: FALSE(unreach-call)
// Allocation succeeds, and a failed `assert` aborts.
#include <assert.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void reach_error(void) { assert(0); }

int main(void) {
    int x = __VERIFIER_nondet_int();
    assert(x > 0);
    if (!malloc(4) || x <= 1) reach_error(); // refuted: assert
}
