/*@ requires n >= 0 && \valid_read(a + (0 .. n-1));
    assigns \nothing;
    ensures \result == -1 || 0 <= \result < n && a[\result] == v;
    ensures \result == -1 ==> \forall integer k; 0 <= k < n ==> a[k] != v; */
int last(const int *a, int n, int v) {
    int at = -1;
    for (int i = 0; i < n; i++)
        if (a[i] == v) at = i;
    return at;
}
