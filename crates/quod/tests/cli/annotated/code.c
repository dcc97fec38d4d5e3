/*@ logic integer total(int *a, integer n) = n <= 0 ? 0 : total(a, n - 1) + a[n - 1];
    predicate same{K, L}(int *a, integer n) =
        \forall integer i; 0 <= i < n ==> \at(a[i], K) == \at(a[i], L); */

/*@ requires 1 < n < 4 && \valid(a + (0..n-1)) && \forall integer i; 0 <= i < n ==> 0 < a[i] < 9; */
void walk(int *a, int n) {
    int sum = 0;
    /*@ check loop invariant sum == total(a, i) + (i == 2 ? 1 : 0); // fails
        check loop invariant same{LoopEntry, Here}(a, n); // fails
        loop assigns i, a[0..n-1]; // fails
        loop variant i; // fails
    */
    for (int i = 0; i < n; i++) sum += a[i]++;
    //@ check \exists integer i, j; 0 <= i < j < n && a[i] + a[j] > 99; // fails
    //@ check \sum(0, n - 1, \lambda integer i; a[i] - \at(a[i], Pre)) != n; // fails
}

//@ requires 2 <= n <= 3;
void rounds(int n) {
    int k = 2, fuel = 9;
    /*@ loop variant n, k; // fails
    */
    do {
        if (k-- > 0) continue;
        k = 2;
        n -= n == 3;
    } while (--fuel);
}

//@ ghost int calls;
//@ requires 0 <= step < 9 && 0 <= calls < 99;
void tick(void) /*@ ghost (int step) */ { /*@ ghost calls += step; */ }

//@ requires calls == 0 && 0 <= x < 9;
void ghosts(int x) {
    int y = 0;
    if (x > 3) /*@ ghost calls++; */ y = 1; /*@ ghost else calls += 2; */
    //@ ghost Middle: ;
    //@ ghost int seen = y;
    tick() /*@ ghost (3) */;
    y += 5;
    if (x == 2) //@ check calls != 5 || \at(y, Middle) != seen || y != 5; // fails
        y++;
    //@ ensures y == \old(y); // fails
    y++;
}

/*@ requires n != 7; */
static int picky(int n) { return n; }
int caller(int n) {
    if (n == 7) return 0;
    return picky(n) ^ picky(n ^ 1); // fails
}

/*@ requires n < 5; decreases n; */
void down(unsigned n) {
    if (n > 0) down(n == 2 ? 2 : n - 1); // fails
}
