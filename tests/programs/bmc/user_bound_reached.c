// options: --engine bmc --unwind 5
// options: --engine bmc --unwind 5 --search dfs
#include <assert.h>
_Bool __VERIFIER_nondet_bool(void);

int main(void) {
    unsigned rounds = 0;
    while (__VERIFIER_nondet_bool()) rounds++;
    assert(rounds != 5); // refuted: assert
}
