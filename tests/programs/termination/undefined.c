// options: --checks termination --engine infer
// A loop that only undefined behaviour ends is neither proved nor refuted.
int any(void);

void overflows(int x) {
    while (x > 0) x++; // open: termination
}

void overflows_beside_its_measure(int n, int x) {
    while (n > 0) n--, x++; // proved: termination
}

void overflows_at_the_bound(int n) {
    for (int i = 0; i <= n; i++) {} // open: termination
}

void stops_before_the_bound(int n) {
    for (int i = 0; i <= n && n < 2147483647; i++) {} // proved: termination
}

void runs_off_the_end(void) {
    int a[4] = {1, 1, 1, 1};
    for (unsigned i = 0; a[i]; i++) {} // open: termination
}

void wraps_by_conversion(signed char c) {
    while (c > 0) c++; // proved: termination
}

unsigned quotient;
int table[200];

void divides_by_zero(unsigned x) {
    for (;; x--) quotient = 5 / x; // never-proved: termination
}

void never_divides_by_zero(unsigned x) {
    for (; x > 0; x--) quotient = 5 / x; // proved: termination
}

void narrow_index_leaves_the_table(int n) {
    for (unsigned char i = 0; i < n; i++) table[i] = 0; // never-proved: termination
}

void offset_leaves_the_table(unsigned i) {
    for (;; i--) *(table + (long)i - 1) = 0; // never-proved: termination
}

void shifts_past_the_bound(int n) {
    for (int x = 1; x < n; x <<= 1) {} // never-proved: termination
}
