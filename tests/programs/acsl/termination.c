// options: --engine wp
/*@ requires 0 <= n <= 1000;
    terminates \true; // proved: termination
    decreases n;
    ensures \result == n;
*/
int depth(int n) {
    return n == 0 ? 0 : depth(n - 1) + 1; // proved: variant
}

/*@ terminates \true; // proved: termination
    decreases n;
*/
int is_odd(unsigned n);

/*@ terminates \true; // proved: termination
    decreases n;
*/
int is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
int is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

// The measure falls at one call, and rises at the other.
void up(unsigned n);

/*@ terminates \true; // never-proved: termination
    decreases n;
*/
void down(unsigned n) {
    if (n > 0) up(n - 1);
}
void up(unsigned n) { down(n + 1); }

//@ terminates n >= 0; // proved: termination
void sometimes(int n) {
    /*@ loop invariant \at(n, Pre) >= 0 <==> n >= 0;
        loop variant n; // proved: variant
    */
    while (n != 0)
        if (n > 0) n--;
}

//@ terminates n > 0; // proved: termination
void calls_it(int n) { sometimes(n); }

//@ terminates \true; // never-proved: termination
void calls_it_broken(int n) { sometimes(n); }

static void passes_on(int n) { sometimes(n); }

//@ terminates \true; // never-proved: termination
void calls_it_indirectly(int n) { passes_on(n); }

//@ terminates \true; // never-proved: termination
void spins(int n) {
    while (n) {}
}

// A measure that need not fall in one function of a cycle does not show that the other ends.
/*@ terminates n == 0; // never-proved: termination
    decreases n;
*/
void inner(int n);

/*@ terminates \true; // never-proved: termination
    decreases n;
*/
void outer(int n) {
    if (n == 1) inner(0);
}

void inner(int n) {
    if (n == 0) inner(-1);
    if (n < 0) inner(n);
    if (n == 5) outer(0);
}
