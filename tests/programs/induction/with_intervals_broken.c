// options: --engine abstract,induction
#include <assert.h>
_Bool __VERIFIER_nondet_bool(void);

int main(void) {
    unsigned a = 0, b = 0, step = 0;
    while (__VERIFIER_nondet_bool()) {
        if (__VERIFIER_nondet_bool()) step = (step + 1) % 5;
        a += step * step;
        b += step < 4 ? step * step : 0;
        assert(a == b); // refuted: assert
    }
}
