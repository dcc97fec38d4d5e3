// Routines on arrays, for the experiment on tests guided by proofs. The last three have no
// invariants. A line `seeded: CHECK` names an error that was put in.

/*@ predicate sorted(int *a, integer n) = \forall integer j, k; 0 <= j < k < n ==> a[j] <= a[k]; */

/*@ requires n >= 0 && \valid_read(a + (0 .. n - 1));
    ensures n == 0 ? \result == -1 : 0 <= \result < n;
    ensures \forall integer k; 0 <= k < n ==> a[k] <= a[\result]; */
int index_of_maximum(const int *a, int n) {
    if (n == 0) return -1;
    int best = 0;
    /*@ loop invariant 0 <= best < i <= n;
        loop invariant \forall integer k; 0 <= k < i ==> a[k] <= a[best]; */
    for (int i = 1; i < n; i++)
        if (a[i] > a[best]) best = i;
    return best;
}

/*@ requires n >= 0 && \valid(a + (0 .. n - 1)) && sorted(a, n);
    ensures -1 <= \result < n;
    ensures \result >= 0 ? a[\result] == key : \forall integer k; 0 <= k < n ==> a[k] != key; */
int binary_search(int *a, int n, int key) {
    int low = 0, high = n;
    /*@ loop invariant 0 <= low <= high <= n;
        loop invariant \forall integer k; 0 <= k < n && a[k] == key ==> low <= k < high; */
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (a[middle] == key) return middle;
        if (a[middle] < key) low = middle + 1;
        else high = middle;
    }
    return -1;
}

/*@ requires n >= 0 && \valid(a + (0 .. n - 1));
    ensures \result != 0 <==> low <= high;
    ensures \result != 0 ==> \forall integer k; 0 <= k < n ==> low <= a[k] <= high; */
int clamp(int *a, int n, int low, int high) {
    if (low > high) return 0;
    /*@ loop invariant 0 <= i <= n;
        loop invariant \forall integer k; 0 <= k < i ==> low <= a[k] <= high; */
    for (int i = 0; i < n; i++) {
        if (a[i] < low) a[i] = low;
        else if (a[i] > high) a[i] = high;
    }
    return 1;
}

/*@ requires m >= 0 && \valid_read(a + (0 .. m - 1)) && n >= 0 && \valid_read(b + (0 .. n - 1));
    ensures \result == 0 <==> m == n && \forall integer k; 0 <= k < n ==> a[k] == b[k]; */
int compare(const int *a, int m, const int *b, int n) {
    /*@ loop invariant 0 <= i <= m && i <= n;
        loop invariant \forall integer k; 0 <= k < i ==> a[k] == b[k]; */
    for (int i = 0; i < m && i < n; i++) {
        if (a[i] < b[i]) return -1;
        if (a[i] > b[i]) return 1;
    }
    if (m < n) return -1;
    if (m > n) return 1;
    return 0;
}

/*@ requires n >= 0 && \valid(a + (0 .. n - 1));
    ensures 0 <= \result <= n;
    ensures \forall integer k; 0 <= k < n ==> (a[k] < pivot <==> k < \result); */
int partition(int *a, int n, int pivot) {
    int low = 0, high = n;
    /*@ loop invariant 0 <= low <= high <= n;
        loop invariant \forall integer k; 0 <= k < low ==> a[k] < pivot;
        loop invariant \forall integer k; high <= k < n ==> a[k] >= pivot; */
    while (low < high) {
        if (a[low] < pivot) {
            low++;
        } else if (a[high - 1] >= pivot) {
            high--;
        } else {
            int kept = a[low];
            a[low] = a[high - 1];
            a[high - 1] = kept;
        }
    }
    return low;
}

/*@ requires n >= 0 && \valid_read(a + (0 .. n - 1));
    ensures \result == 1 ==> \forall integer k; 0 < k < n ==> a[k - 1] <= a[k];
    ensures \result == -1 ==> \forall integer k; 0 < k < n ==> a[k - 1] >= a[k]; */
int direction(const int *a, int n) {
    int rises = 0, falls = 0;
    /*@ loop invariant i >= 1;
        loop invariant !falls ==> \forall integer k; 0 < k < i ==> a[k - 1] <= a[k];
        loop invariant !rises ==> \forall integer k; 0 < k < i ==> a[k - 1] >= a[k]; */
    for (int i = 1; i < n; i++) {
        if (a[i - 1] < a[i]) rises = 1;
        else if (a[i - 1] > a[i]) falls = 1;
    }
    if (!falls) return 1;
    if (!rises) return -1;
    return 0;
}

/*@ requires 0 <= n <= capacity && \valid(a + (0 .. capacity - 1));
    ensures \result != 0 <==> n < capacity && 0 <= at <= n;
    ensures \result != 0 ==> a[at] == v; */
int insert(int *a, int n, int capacity, int at, int v) {
    if (n == capacity) return 0;
    if (at < 0) return 0;
    if (at > n) return 0;
    /*@ loop invariant at <= i <= n; */
    for (int i = n; i > at; i--) a[i] = a[i - 1];
    a[at] = v;
    return 1;
}

/*@ requires n >= 0 && \valid(a + (0 .. n - 1));
    ensures \forall integer k; 0 <= k < n ==> a[k] == \old(a[n - 1 - k]); */
void reverse(int *a, int n) {
    for (int low = 0, high = n - 1; low < high; low++, high--) {
        int kept = a[low];
        a[low] = a[high];
        a[high] = kept;
    }
}

/*@ requires n >= 0 && \valid_read(a + (0 .. n - 1)); */
int total(const int *a, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += a[i]; // seeded: total.overflow.2
    return sum;
}

/*@ requires n >= 0 && \valid_read(a + (0 .. n - 1));
    ensures 0 <= \result <= 9; */
int distinct_up_to_nine(const int *a, int n) {
    int seen[8], count = 0; // seeded: distinct_up_to_nine.pointer.3
    for (int i = 0; i < n && count < 9; i++) {
        int k = 0;
        while (k < count && seen[k] != a[i]) k++;
        if (k == count) seen[count++] = a[i];
    }
    return count;
}
