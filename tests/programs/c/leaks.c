// `exit` leaves the variables that are in scope alive, and only those.
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

static char *global;

int main(void) {
    char *in_scope = malloc(1); // proved: leak
    global = malloc(1); // proved: leak
    {
        char *out_of_scope = malloc(1); // refuted: leak
        if (__VERIFIER_nondet_int()) free(out_of_scope);
    }
    if (__VERIFIER_nondet_int()) exit(0);
    free(in_scope);
    char *until_return = malloc(1); // refuted: leak
    return !until_return;
}
