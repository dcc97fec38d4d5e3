// options: --engine wp
// default: never-refuted
// Bounds on counters are supplied only where they can be proved.

/*@ requires n > 0 && \valid_read(a + (0 .. n - 1));
    ensures \exists integer k; 0 <= k < n && \result == a[k]; // proved: ensures
*/
int greatest(const int *a, int n) {
    int most = a[0];
    //@ loop invariant \exists integer k; 0 <= k < i && most == a[k];
    for (int i = 1; i < n; i++)
        if (a[i] > most) most = a[i]; // proved: pointer
    return most;
}

/*@ requires n > 0 && n < 100;
    ensures \result >= n; // proved: ensures
    ensures \result == n; // never-proved: ensures
*/
int by_twos(int n) {
    int i = 0;
    while (i < n) i += 2;
    return i;
}
