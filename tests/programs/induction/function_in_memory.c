// A pointer that a loop stores may be to a function, which is called in every round.
// options: --engine induction --checks assert --timeout 1
#include <assert.h>
int __VERIFIER_nondet_int(void);
static unsigned rounds;
static void check(void) { assert(rounds != 1000000); } // never-proved: assert
static void skip(void) {}
static void (*handlers[1])(void) = {check};

int main(void) {
    for (; __VERIFIER_nondet_int(); rounds++) {
        handlers[0]();
        handlers[0] = __VERIFIER_nondet_int() ? check : skip;
    }
}
