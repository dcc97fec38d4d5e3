// Euclid's algorithm by recursion: it computes the logic function, and its measure falls.

//@ logic integer euclid(integer a, integer b) = b <= 0 ? a : euclid(b, a % b);

/*@ requires a >= 0 && b >= 0;
    terminates \true;
    decreases b;
    assigns \nothing;
    ensures \result == euclid(a, b);
*/
int gcd(int a, int b) {
    return b == 0 ? a : gcd(b, a % b);
}
