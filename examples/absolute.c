// The absolute value, which is right over the integers. In C, `INT_MIN` has none.

/*@ ensures \result >= 0;
    ensures \result == x || \result == -x;
*/
int absolute(int x) {
    return x < 0 ? -x : x;
}
