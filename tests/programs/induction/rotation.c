// The assertion follows from its own truth in the last three rounds, and from no fewer.
// options: --engine induction
#include <assert.h>
_Bool __VERIFIER_nondet_bool(void);

int main(void) {
    unsigned a = 1, b = 2, c = 3;
    while (__VERIFIER_nondet_bool()) {
        assert(a != b); // proved: assert
        unsigned first = a;
        a = b, b = c, c = first;
    }
}
