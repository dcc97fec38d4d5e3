// options: --engine wp
#include <stdlib.h>

//@ ensures \result == x; // open: ensures
double same(double x) { return x; }

/*@ requires \freeable(p);
    frees p; // open: assigns
*/
void drop(int *p) { free(p); }

//@ frees p; assigns \nothing;
void dispose(int *p);

//@ requires \valid(p);
int reads_after(int *p) {
    dispose(p);
    return *p; // open: pointer, uninit
}

//@ allocates \nothing; frees \nothing; assigns \nothing;
int peek(void);

//@ allocates \nothing; frees \nothing; // proved: assigns
int no_heap(void) { return peek() / 2; }

//@ allocates \nothing; // open: assigns
void *heap(void) { return malloc(1); } // never-refuted: leak
