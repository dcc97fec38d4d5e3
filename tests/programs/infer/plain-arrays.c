// property: unreach-call
// answer: TRUE
#include <stdlib.h>
int __VERIFIER_nondet_int(void);
void reach_error(void) { abort(); }

int main(void) {
    int n = __VERIFIER_nondet_int();
    if (n <= 0 || n > 1000000) return 0;
    int *a = malloc(n * sizeof *a), b[n];
    for (int i = 0; i < n; i++) a[i] = i + 3;
    for (int i = 0; i < n; i++) b[i] = a[i];
    for (int i = 0; i < n; i++)
        if (b[i] != i + 3) reach_error();
    return 0;
}
