// Abstract interpretation starts from the precondition.
// options: --engine abstract
// default: never-refuted

/*@ requires 0 <= n <= 100;
    ensures \result == 2 * n; // proved: ensures
    ensures \result < 200; // never-proved: ensures
*/
int twice(int n) {
    int sum = 0;
    //@ loop invariant 0 <= i <= n; // proved: invariant
    for (int i = 0; i < n; i++) sum += 2; // proved: overflow
    return sum;
}
