// Binary search finds the key if it is there, changes nothing, and ends.

/*@ predicate sorted(int *table, integer n) =
      \forall integer i, j; 0 <= i <= j < n ==> table[i] <= table[j];
    predicate holds(int *table, integer n, int key) =
      \exists integer i; 0 <= i < n && table[i] == key;
*/

/*@ requires n >= 0 && \valid_read(table + (0 .. n - 1));
    requires sorted(table, n);
    terminates \true;
    assigns \nothing;

    behavior found:
      assumes holds(table, n, key);
      ensures 0 <= \result < n && table[\result] == key;
    behavior missing:
      assumes !holds(table, n, key);
      ensures \result == -1;
    complete behaviors;
    disjoint behaviors;
*/
int search(const int *table, int n, int key) {
    int low = 0, high = n;
    /*@ loop invariant 0 <= low <= high <= n;
        loop invariant \forall integer i; 0 <= i < low ==> table[i] < key;
        loop invariant \forall integer i; high <= i < n ==> table[i] > key;
        loop assigns low, high;
        loop variant high - low;
    */
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (table[middle] == key) return middle;
        if (table[middle] < key) low = middle + 1;
        else high = middle;
    }
    return -1;
}
