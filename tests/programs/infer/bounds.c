/*@ requires n >= 0 && \valid(a + (0 .. n - 1));
    ensures \forall integer k; 0 <= k < n ==> a[k] == 0; */
void clear(int *a, int n) {
    //@ loop invariant \forall integer k; 0 <= k < i ==> a[k] == 0;
    for (int i = 0; i < n; i++) a[i] = 0;
}

static int count(int n) {
    int i = 0;
    while (i < n) i++;
    return i;
}

/*@ requires n >= 0;
    ensures \result == n; */
int through_a_helper(int n) { return count(n); }
