// reproduce: yes
#include <stdlib.h>
#include <string.h>
int __VERIFIER_nondet_int(void);

int main(void) {
    char *home = getenv("HOME"), copy[4];
    int choice = __VERIFIER_nondet_int();
    if (choice == 0) return home[0]; // refuted: pointer
    if (!home) return 1;
    if (choice == 1) return home[0] && home[1]; // proved: pointer
    if (choice == 2) strcpy(copy, home); // refuted: pointer
    if (choice == 3) free(home); // refuted: free
    return 0;
}
