// options: --engine induction
#include <assert.h>
_Bool __VERIFIER_nondet_bool(void);

int main(void) {
    unsigned a = 1, b = 2, c = 1;
    while (__VERIFIER_nondet_bool()) {
        assert(a != b); // refuted: assert
        unsigned first = a;
        a = b, b = c, c = first;
    }
}
