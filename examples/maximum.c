// The contract is all that is written: `quod infer` shows the invariants that prove it.
// After Benjamin Weiß, "Inferring Invariants by Static Analysis in KeY" (2007).

/*@ requires n > 0 && \valid_read(a + (0 .. n - 1));
    terminates \true;
    assigns \nothing;
    ensures \forall integer k; 0 <= k < n ==> a[k] <= \result; */
int maximum(const int *a, int n) {
    int max = a[0];
    for (int i = 1; i < n; i++)
        if (a[i] > max)
            max = a[i];
    return max;
}
