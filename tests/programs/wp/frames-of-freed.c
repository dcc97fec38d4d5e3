// options: --as-written --engine wp --checks -leak
// default: never-refuted
// A frame says nothing of an object that has ended, so it cannot contradict a claim about one.
#include <stdlib.h>

int more(void);

/*@ requires \freeable(p) && \valid(p); assigns \nothing; ensures *p == 7; */
static void drop(int *p) {
    *p = 7;
    free(p);
}

/*@ requires \freeable(p) && \valid(p); */
void after_a_call(int *p) {
    *p = 5;
    drop(p);
    //@ assert \false; // never-proved: assert
}

/*@ requires \freeable(p) && \valid(p) && \valid(q) && \base_addr(p) != \base_addr(q); */
void after_a_loop(int *p, int *q) {
    int done = 0;
    *p = *q = 5;
    /*@ loop invariant done ==> *p == 7;
        loop invariant !done ==> \valid(p) && \freeable(p);
        loop invariant \valid(q);
        loop assigns done; */
    while (more()) {
        if (!done) {
            *p = 7;
            free(p);
            done = 1;
        }
    }
    //@ assert *q == 5; // proved: assert
    //@ assert !done; // never-proved: assert
}
