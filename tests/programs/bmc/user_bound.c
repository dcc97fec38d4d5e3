// The fault needs five rounds, so four leave the check conditional on the bound.
// options: --engine bmc --unwind 4
// options: --engine bmc --unwind 4 --search dfs
#include <assert.h>
_Bool __VERIFIER_nondet_bool(void);

int main(void) {
    unsigned rounds = 0;
    while (__VERIFIER_nondet_bool()) rounds++;
    assert(rounds != 5); // conditional: assert
}
