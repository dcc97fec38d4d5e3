// default: never-refuted
/*@ requires n >= 0 && \valid(a + (0 .. n - 1));
    assigns a[0 .. n - 1];
    ensures 0 <= \result <= n;
    ensures \forall integer k; 0 <= k < \result ==> a[k] < pivot;
    ensures \forall integer k; \result <= k < n ==> a[k] >= pivot; */ // refuted: ensures
int partition(int *a, int n, int pivot) {
    int small = 0;
    for (int i = 1; i < n; i++) {
        if (a[i] < pivot) {
            int moved = a[small];
            a[small] = a[i];
            a[i] = moved;
            small++;
        }
    }
    return small;
}
