// options: --as-written --engine wp
// default: never-refuted
// Machine words wrap, and logic integers do not.
void reach_error(void);

/*@ requires n < 100;
    ensures \result == n + 1; // proved: ensures
*/
unsigned small(unsigned n) { return n + 1; }

/*@ ensures \result == n + 1 || \result == 0; // proved: ensures
    ensures \result == n + 1; // never-proved: ensures
*/
unsigned any(unsigned n) { return n + 1; }

/*@ ensures \result == (n * 3) % 4294967296; // proved: ensures
    ensures \result >= n; // never-proved: ensures
*/
unsigned tripled(unsigned n) { return n * 3; }

/*@ ensures -128 <= \result < 128; // proved: ensures
    ensures \result == n; // never-proved: ensures
*/
signed char narrowed(int n) { return (signed char)n; }

/*@ ensures 2 * \result + n % 2 == n; // proved: ensures
    ensures 2 * \result <= n; // never-proved: ensures
*/
int halved(int n) { return n / 2; }

/*@ ensures 2 * \result <= n; // proved: ensures
    ensures \result == n / 2; // never-proved: ensures
*/
int shifted(int n) { return n >> 1; }

/*@ ensures \result <= 0xf0 && \result % 16 == 0; // proved: ensures
    ensures \result < 0xf0; // never-proved: ensures
*/
unsigned masked(unsigned n) { return n & 0xf0; }

/*@ requires \valid(p - 1);
    ensures \result != p - 1; // never-proved: ensures
*/
int *stepped(int *p, unsigned long by) { return p + (long)by; }

/*@ requires \valid(a + (0 .. n - 1)); */
int last(int *a, unsigned long n) {
    return a[n - 1]; // never-proved: pointer
}

/*@ requires n > 0 && \valid(a + (0 .. n - 1)); */
int last_of_some(int *a, unsigned long n) {
    return a[n - 1]; // proved: pointer
}

// The assertion is true as a term only because the sum is taken not to wrap.
/*@ requires x < 255; */
static void increments(unsigned char x) {
    unsigned char y = x + 1;
    if (y <= x) reach_error(); // never-proved: assert
}

/*@ requires \true; */
void passes_the_greatest(void) { increments(255); } // never-proved: requires

/*@ requires \valid(a + (first .. end - 1)) && first <= i < end; */
int in_a_section(int *a, unsigned long first, unsigned long i, unsigned long end) {
    return a[i]; // proved: pointer
}

/*@ requires \valid(a) && \valid(b) && \separated(a, b);
    ensures *a == \old(*b) && *b == \old(*a); // proved: ensures
*/
void exchange(unsigned *a, unsigned *b) { *a ^= *b; *b ^= *a; *a ^= *b; }

/*@ requires \valid(a) && \valid(b);
    ensures *a == \old(*b); // never-proved: ensures
*/
void exchange_aliased(unsigned *a, unsigned *b) { *a ^= *b; *b ^= *a; *a ^= *b; }
