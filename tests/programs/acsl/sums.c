/*@ requires 0 <= n <= 100 && \valid_read(a + (0 .. n - 1));
    ensures \result == \numof(0, n - 1, \lambda integer k; a[k] == 0); // proved: ensures
    ensures \result == \sum(0, n - 1, \lambda integer k; 1); // refuted: ensures
*/
int zeros(const int *a, int n) {
    int count = 0;
    /*@ loop invariant 0 <= count <= i <= n;
        loop invariant count == \numof(0, i - 1, \lambda integer j; a[j] == 0);
        loop assigns i, count;
    */
    for (int i = 0; i < n; i++) count += a[i] == 0;
    return count;
}

void folds(void) {
    int a[3] = {4, -1, 2};
    //@ check \max(0, 2, \lambda integer k; a[k]) == 4; // proved: assert
    //@ check \min(0, 2, \lambda integer k; a[k]) == -1; // proved: assert
    //@ check \product(0, 2, \lambda integer k; a[k]) == 8; // refuted: assert
    //@ check \let p = &a[2]; p - a == 2 && p > a && \offset(p) == 8; // proved: assert
    //@ check \valid(a + (0 .. 3)); // refuted: assert
}
