// options: --as-written --engine wp
// default: never-refuted
// Lemmas that need induction, each beside a false one that no proof may use.

/*@ logic integer count(int *a, integer n, int v) = n <= 0 ? 0 : count(a, n - 1, v) + (a[n - 1] == v ? 1 : 0);
    lemma bounded: \forall int *a, v, integer n; 0 <= n ==> 0 <= count(a, n, v) <= n; // proved: lemma
    check lemma below: \forall int *a, v, integer n; 0 < n ==> count(a, n, v) < n; // never-proved: lemma

    logic integer triangle(integer n) = n <= 0 ? 0 : n + triangle(n - 1);
    lemma gauss: \forall integer n; n >= 0 ==> 2 * triangle(n) == n * (n + 1); // proved: lemma
    check lemma any_sign: \forall integer n; 2 * triangle(n) == n * (n + 1); // never-proved: lemma

    logic integer adding(integer n, integer total) = n <= 0 ? total : adding(n - 1, total + n);
    lemma accumulates: \forall integer n, total; adding(n, total) == total + triangle(n); // proved: lemma

    predicate rising(int *a, integer n) = \forall integer i; 0 < i < n ==> a[i - 1] <= a[i];
    lemma sorted: \forall int *a, integer n, i, j; rising(a, n) && 0 <= i <= j < n ==> a[i] <= a[j]; // proved: lemma
    check lemma strictly: \forall int *a, integer n, i, j; rising(a, n) && 0 <= i < j < n ==> a[i] < a[j]; // never-proved: lemma

    inductive even(integer n) {
        case zero: even(0);
        case next: \forall integer n; even(n) ==> even(n + 2);
    }
    lemma four: even(4); // proved: lemma
    lemma halves: \forall integer n; even(n) ==> n >= 0 && n % 2 == 0; // proved: lemma
    check lemma quarters: \forall integer n; even(n) ==> n % 4 == 0; // never-proved: lemma
*/
