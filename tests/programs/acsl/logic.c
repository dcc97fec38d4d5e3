/*@ logic integer triangle(integer n) = n <= 0 ? 0 : triangle(n - 1) + n;
    predicate positive(int *a, integer n) = \forall integer k; 0 <= k < n ==> a[k] > 0;
    predicate kept{K, L}(int *p) = \at(*p, K) == \at(*p, L);

    lemma shorter: \forall int *a, integer n; positive(a, n + 1) ==> positive(a, n); // proved: lemma
    lemma grows: \forall integer n; triangle(n) >= 0; // proved: lemma
    check lemma longer: \forall int *a, integer n; positive(a, n) ==> positive(a, n + 1); // refuted: lemma
    check lemma small: \forall integer n; triangle(n) < 10; // refuted: lemma
    check lemma frozen{K, L}: \forall int *p; kept{K, L}(p); // refuted: lemma
*/

int scale;
//@ logic integer scaled(integer x) = x * scale;

//@ ensures scaled(3) == 6; // proved: ensures
void double_it(void) { scale = 2; }

//@ ensures scaled(3) == \old(scaled(3)); // refuted: ensures
void double_it_broken(void) { scale = 2; }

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
