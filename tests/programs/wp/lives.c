// options: --as-written --engine wp
// default: never-refuted
// Objects begin and end, in loops and in calls too.
#include <stdlib.h>

/*@ requires \freeable(p); */
static void release(int *p) { free(p); } // proved: free

/*@ requires \valid(p) && \freeable(p); */
int after_a_call(int *p) {
    release(p);
    return *p; // never-proved: pointer
}

/*@ requires \valid(p) && \freeable(p); */
void in_a_loop(int *p, int n) {
    for (int i = 0; i < n; i++) {
        *p = i; // never-proved: pointer
        if (i == 3) free(p);
    }
}

/*@ requires \valid(p); */
void beside_a_local(int *p, int n) {
    *p = 7;
    for (int i = 0; i < n; i++) {
        int local[2];
        local[i & 1] = i;
    }
    *p += 1; // proved: pointer, overflow
}

static int *escape(void) {
    int local = 1;
    int *volatile address = &local;
    return address;
}

/*@ requires \true; */
int after_a_return(void) {
    return *escape(); // never-proved: pointer
}

/*@ requires \valid_read(p); assigns \nothing; */
static int reads(const int *p) {
    return *p; // never-proved: uninit
}

/*@ requires \valid_read(p); assigns \nothing; */
static int reads_written(const int *p) {
    return *p; // proved: uninit
}

/*@ requires \true; */
int passes_locals(void) {
    int unwritten, written = 1;
    return reads_written(&written) && reads(&unwritten);
}

/*@ ensures \true; */
int after_a_scope(void) {
    int *p, n = 0;
    free(0);
    {
        int x = 1;
        p = &x;
    again:
        n += 0 * *p; // never-proved: pointer
    }
    if (n == 0) { n = 1; goto again; }
    return 0;
}
