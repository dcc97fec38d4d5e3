// Preconditions, postconditions and old values. Each right function has a broken twin.
#include <limits.h>

/*@ requires x < INT_MAX;
    ensures \result == x + 1; // proved: ensures
*/
int next(int x) { return ++x; }

/*@ requires x < INT_MAX;
    ensures \result == x + 1; // refuted: ensures
*/
int next_broken(int x) { return x++; }

/*@ requires \valid(p) && \valid(q);
    assigns *p, *q;
    ensures *p == \old(*q) && *q == \old(*p); // proved: ensures
*/
void swap(int *p, int *q) {
    int saved = *p;
    *p = *q;
    *q = saved;
}

/*@ requires \valid(p) && \valid(q);
    assigns *p, *q;
    ensures *p == \old(*q) && *q == \old(*p); // refuted: ensures
*/
void swap_fails_on_an_alias(unsigned *p, unsigned *q) {
    *p ^= *q;
    *q ^= *p;
    *p ^= *q;
}

//@ requires 0 <= x <= 10; ensures \result == x + 2; // proved: ensures
int twice(int x) {
    return next(next(x)); // proved: requires
}

//@ requires x > 0; ensures \result == x;
int positive(int x) { return x; }

//@ requires x >= 0;
int call_broken(int x) {
    return positive(x); // refuted: requires
}

int count;

//@ requires count < 100; assigns count; ensures count == \old(count) + 1; // proved: ensures
void bump(void) { count++; }

//@ requires count < 100; assigns count; ensures count == \old(count); // refuted: ensures
void bump_broken(void) { count++; }

// Integers in annotations do not wrap, unless they are cast.
//@ ensures \result == (unsigned)(x + 1); // proved: ensures
unsigned wraps(unsigned x) { return x + 1; }

//@ ensures \result == x + 1; // refuted: ensures
unsigned wraps_broken(unsigned x) { return x + 1; }

//@ requires 0 <= n <= 3; decreases n;
void climbs(int n) {
    if (n < 3) climbs(n + 1); // refuted: variant
}
