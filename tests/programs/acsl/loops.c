/*@ requires n >= 0 && \valid(a + (0 .. n - 1));
    terminates \true; // proved: termination
    assigns a[0 .. n - 1];
    ensures \forall integer k; 0 <= k < n ==> a[k] == 7; // proved: ensures
*/
void fill(int *a, int n) {
    /*@ loop invariant 0 <= i <= n;
        loop invariant \forall integer k; 0 <= k < i ==> a[k] == 7; // proved: invariant
        loop assigns i, a[0 .. i - 1]; // proved: assigns
        loop variant n - i; // proved: variant
    */
    for (int i = 0; i < n; i++) a[i] = 7;
}

//@ requires 0 <= n <= 5;
int broken(int n) {
    int sum = 0;
    /*@ loop invariant 0 <= i <= n && sum == i;
        loop invariant i < n; // refuted: invariant
        loop assigns i; // refuted: assigns
        loop variant n - i - 2; // refuted: variant
    */
    for (int i = 0; i < n; i++) sum++;
    return sum;
}

//@ requires 0 < n <= 1000; ensures \result == n; // proved: ensures
int at_least_once(int n) {
    int rounds = 0;
    /*@ loop invariant 0 < n && 0 <= rounds && rounds + n == \at(n, Pre);
        loop variant n; // proved: variant
    */
    do {
        rounds++;
        if (n == 3) continue;
    } while (--n > 0);
    return rounds;
}

// A round that ends at `continue` must lower the variant too.
//@ requires 0 <= n <= 5;
void stalls(int n) {
    int has_stalled = 0;
    /*@ loop invariant 0 <= n;
        loop variant n; // refuted: variant
    */
    while (n > 0) {
        if (!has_stalled) {
            has_stalled = 1;
            continue;
        }
        n--;
    }
}

// The invariant need not hold at a `break`.
//@ ensures \result == 11; // proved: ensures
int leaves(void) {
    int i = 0;
    //@ loop invariant 0 <= i <= 10; // proved: invariant
    while (1)
        if (++i > 10) break;
    return i;
}

/*@ requires 0 <= rows <= 9 && 0 <= columns <= 9;
    terminates \true; // proved: termination
*/
void lexicographic(int rows, int columns) {
    /*@ loop invariant 0 <= rows && 0 <= columns;
        loop variant (rows, columns); // proved: variant
    */
    while (rows > 0)
        if (columns > 0) columns--;
        else rows--, columns = 9;
}

//@ requires 0 <= rows <= 9 && 0 <= columns <= 9;
void lexicographic_broken(int rows, int columns) {
    /*@ loop invariant 0 <= rows && 0 <= columns;
        loop variant (columns, rows); // refuted: variant
    */
    while (rows > 0)
        if (columns > 0) columns--;
        else rows--, columns = 9;
}
