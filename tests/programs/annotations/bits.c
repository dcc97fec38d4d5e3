// Loop-free contracts about bits, which reasoning on integers seldom proves.
// options: --engine bmc --engine induction

/*@ requires x != 0;
    ensures (\result & (\result - 1)) == 0 && (x & \result) != 0; // proved: ensures
    ensures \result == x; // refuted: ensures
*/
unsigned lowest_bit(unsigned x) { return x & -x; }

/*@ ensures \result == (a + b) / 2; // proved: ensures
    ensures \result == (a + b + 1) / 2; // refuted: ensures
*/
unsigned long long average(unsigned long long a, unsigned long long b) {
    return (a & b) + ((a ^ b) >> 1);
}

/*@ requires 0 <= k < 32;
    ensures \forall integer j; 0 <= j < 32 && j != k ==> (\result >> j & 1) == (x >> j & 1); // proved: ensures
    ensures \forall integer j; 0 <= j < 32 ==> (\result >> j & 1) == (x >> j & 1); // refuted: ensures
*/
unsigned flip(unsigned x, int k) { return x ^ 1u << k; }
