// Each fault is far past the rounds that are unrolled, and each needs its change to be in the frame.
// options: --engine induction --timeout 1
// default: never-refuted
#include <assert.h>
#include <stdlib.h>
_Bool __VERIFIER_nondet_bool(void);
unsigned global, cells[4];

static void late(unsigned round, unsigned *cell) {
    if (round == 100000) global = *cell = 1;
}

int main(void) {
    unsigned round = 0, flag = 0, even = 0, one = 0, other = 0, *pointer = &one;
    unsigned *block = malloc(sizeof *block), *extra = 0;
    if (!block) return 0;
    while (__VERIFIER_nondet_bool() && round < 200000) {
        late(++round, &cells[2]);
        even += round == 100000 ? 1 : 2;
        if (round == 100000) {
            flag = 1;
            pointer = &other;
            free(block);
            extra = malloc(1); // never-proved: leak
            extra = 0;
        }
    }
    if (__VERIFIER_nondet_bool()) assert(!flag); // never-proved: assert
    if (__VERIFIER_nondet_bool()) assert(!global); // never-proved: assert
    if (__VERIFIER_nondet_bool()) assert(!cells[2]); // never-proved: assert
    if (__VERIFIER_nondet_bool()) assert(even % 2 == 0); // never-proved: assert
    if (__VERIFIER_nondet_bool()) assert(pointer == &one); // never-proved: assert
    if (__VERIFIER_nondet_bool()) free(block); // never-proved: free
    exit(0);
}
