// The code compares neighbours, and the contract speaks of all pairs. A lemma joins the two, and
// Quod proves it by induction.

/*@ predicate ascends(int *a, integer n) = \forall integer i; 0 < i < n ==> a[i - 1] <= a[i];
    predicate sorted(int *a, integer n) = \forall integer i, j; 0 <= i <= j < n ==> a[i] <= a[j];

    lemma ascending_is_sorted: \forall int *a, integer n; ascends(a, n) ==> sorted(a, n);
*/

/*@ requires n >= 0 && \valid_read(a + (0 .. n - 1));
    terminates \true;
    assigns \nothing;
    ensures \result != 0 <==> sorted(a, n);
*/
int is_sorted(const int *a, int n) {
    /*@ loop invariant 1 <= i && (i <= n || i == 1);
        loop invariant ascends(a, i);
        loop assigns i;
        loop variant n - i;
    */
    for (int i = 1; i < n; i++)
        if (a[i - 1] > a[i]) return 0;
    return 1;
}
