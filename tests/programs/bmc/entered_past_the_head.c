// The second round changes nothing, but has executions that the first did not.
// options: --engine bmc
// options: --engine induction
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
    int x = __VERIFIER_nondet_int();
    if (x == 123456) goto middle;
head:
    assert(x != 123456); // refuted: assert
middle:
    if (__VERIFIER_nondet_int()) goto head;
}
