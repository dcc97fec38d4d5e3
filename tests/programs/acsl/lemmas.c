/*@ logic integer triangle(integer n) = n <= 0 ? 0 : triangle(n - 1) + n;
    predicate positive(int *a, integer n) = \forall integer k; 0 <= k < n ==> a[k] > 0;
    predicate kept{K, L}(int *p) = \at(*p, K) == \at(*p, L);

    lemma shorter: \forall int *a, integer n; positive(a, n + 1) ==> positive(a, n); // proved: lemma
    lemma grows: \forall integer n; triangle(n) >= 0; // proved: lemma
    check lemma longer: \forall int *a, integer n; positive(a, n) ==> positive(a, n + 1); // refuted: lemma
    check lemma small: \forall integer n; triangle(n) < 10; // refuted: lemma
    check lemma frozen{K, L}: \forall int *p; kept{K, L}(p); // refuted: lemma
*/
