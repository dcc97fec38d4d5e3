// options: --data-model LP64
// options: --data-model ILP32
// default: never-refuted
// reproduce: yes
#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void reach_error(void) {}

static int *escape(void) {
    int local = 1, *pointer = &local;
    return pointer;
}

int main(void) {
    int grid[2][2] = {0}, choice = __VERIFIER_nondet_int();
    char *block = calloc(4, 1); // refuted: leak
    if (!block) return 0;
    if (choice == 1) return 0;
    free(block);
    if (choice == 2) free(block);           // refuted: free
    if (choice == 3) return *block;         // refuted: pointer
    if (choice == 4) return *escape();      // refuted: pointer
    if (choice == 5) return grid[0][choice - 3]; // refuted: pointer
    if (choice == 6) reach_error();         // refuted: assert
    if (choice == 7) return (int)(choice * 1e30); // refuted: overflow
    if (choice == 8) return 1 << choice * 4; // refuted: shift
}
