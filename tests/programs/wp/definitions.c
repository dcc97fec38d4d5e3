// options: --as-written --engine wp
// default: never-refuted
// A definition that no function satisfies proves nothing.

/*@ logic integer beyond(integer n) = beyond(n) + 1;
    check lemma by_a_circle: beyond(0) == beyond(0) + 1; // never-proved: lemma

    predicate liar(integer n) = !liar(n);
    check lemma by_a_liar: liar(0) && !liar(0); // never-proved: lemma

    inductive contrary(integer n) { case only: \forall integer n; !contrary(n) ==> contrary(n); }
    check lemma by_a_case: contrary(0) ==> \false; // never-proved: lemma

    logic integer up(integer n) = n == 0 ? 0 : n < 0 ? \abs(up(n - 1)) + 1 : up(n - 1) + 1;
    lemma where_it_ends: \forall integer n; n >= 0 ==> up(n) == n; // proved: lemma
    check lemma where_it_does_not: up(-1) > up(-2); // never-proved: lemma

    logic integer gcd(integer a, integer b) = b == 0 ? a : gcd(b, a % b);
    lemma euclid: \forall integer a, b; a >= 0 && b > 0 ==> gcd(a, b) == gcd(b, a % b); // proved: lemma

    logic integer ackermann(integer m, integer n) =
        m <= 0 ? n + 1 : n <= 0 ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
    lemma first_row: \forall integer n; n >= 0 ==> ackermann(1, n) == n + 2; // proved: lemma
*/

/*@ check lemma by_zero: \forall integer x; x > 0 ==> (-x) / 0 == -(x / 0); // never-proved: lemma
    logic integer factorial(integer n) = n <= 0 ? 1 : n * factorial(n - 1);
    lemma fits: \forall integer n; 0 <= n <= 12 ==> factorial(n) < 1 << 31; // proved: lemma
    check lemma fits_not: \forall integer n; 0 <= n <= 13 ==> factorial(n) < 1 << 31; // never-proved: lemma
*/
