// A lost block counts even if an assumption or a failed check then ends the execution.
// options: --engine bmc
// options: --engine bmc --search dfs
// options: --engine induction
// options: --engine run,abstract
#include <stdlib.h>
_Bool __VERIFIER_nondet_bool(void);
void __VERIFIER_assume(int);

int main(void) {
    char *kept = malloc(1); // proved: leak
    int zero = 0;
    if (__VERIFIER_nondet_bool()) {
        (void)malloc(1); // refuted: leak
        __VERIFIER_assume(zero);
    }
    if (__VERIFIER_nondet_bool()) {
        (void)malloc(1); // open: leak
        zero = 1 / zero; // refuted: division
    }
    free(kept);
}
