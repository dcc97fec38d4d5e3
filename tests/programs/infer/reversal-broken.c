// default: never-refuted
/*@ requires n >= 0 && \valid(a + (0 .. n - 1));
    terminates \true;
    assigns a[0 .. n - 1];
    ensures \forall integer k; 0 <= k < n ==> a[k] == \old(a[n - 1 - k]); */ // refuted: ensures
void reverse(int *a, int n) {
    for (int i = 0, j = n - 1; i + 1 < j; i++, j--) {
        int left = a[i];
        a[i] = a[j];
        a[j] = left;
    }
}
