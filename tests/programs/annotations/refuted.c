// A bounded search breaks contracts with real inputs.
// options: --engine bmc --unwind 4
// default: never-refuted
#include <limits.h>

/*@ requires x <= 0;
    ensures \result >= 0; */
int absolute(int x) {
    return x < 0 ? -x : x; // refuted: overflow
}

//@ ensures \result == a + b; // refuted: ensures
unsigned add(unsigned a, unsigned b) { return a + b; }

//@ requires n > 0 && \valid(a + (0 .. n - 1));
void clear(int *a, int n) {
    for (int i = 0; i <= n; i++) a[i] = 0; // refuted: pointer
}

/*@ requires n > 0 && \valid_read(a + (0 .. n - 1));
    requires \forall integer k; 0 <= k < n ==> a[k] > 1000;
    ensures \forall integer k; 0 <= k < n ==> \result >= a[k]; // refuted: ensures
*/
int largest(const int *a, int n) {
    int most = a[0];
    for (int i = 1; i < n - 1; i++)
        if (a[i] > most) most = a[i];
    return most;
}

/*@ requires \valid(p) && \valid(q) && \separated(p, q);
    assigns *p; // refuted: assigns
*/
void set(int *p, int *q) {
    if (*p == 123456) *q = 1;
    *p = 0;
}

//@ requires 0 <= n;
void count(int n) {
    /*@ loop invariant i < n || n == 0; // refuted: invariant
        loop variant n - 2 * i; // refuted: variant
    */
    for (int i = 0; i < n; i++) {}
}

/*@ requires \valid(out);
    assigns *out;
    ensures 10 <= *out <= 20; */
void measure(int *out);

int scale(void) {
    int value = 0;
    measure(&value);
    //@ assert value >= 10;
    return 100 / (value - 17); // refuted: division
}

// A large input breaks all three, and the smallest that breaks one spares the next.
/*@ ensures \result < 2; // refuted: ensures
    ensures \result < 50; // refuted: ensures
    ensures \result < 1000000; // refuted: ensures
*/
unsigned same(unsigned x) { return x; }
