// options: --checks assert
// A pointer from outside may lead to an exported global, or to what an argument holds.
#include <assert.h>

struct holder { int *target; };

int __VERIFIER_nondet_int(void);
int *target_of(const struct holder *);
extern int *foreign;

int exported;
static int hidden;

int main(void) {
    int held = 0, apart = 0;
    struct holder holder = {&held};
    if (__VERIFIER_nondet_int()) {
        if (foreign) *foreign = 1;
        assert(hidden == 0); // proved: assert
        assert(exported == 0); // refuted: assert
    } else {
        int *result = target_of(&holder);
        if (result) *result = 1;
        assert(apart == 0); // proved: assert
        assert(held == 0); // refuted: assert
    }
}
