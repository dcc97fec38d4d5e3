// The absolute value, for every `int` that has one.
#include <limits.h>

/*@ requires x > INT_MIN;
    ensures \result >= 0;
    ensures \result == x || \result == -x;
*/
int absolute(int x) {
    return x < 0 ? -x : x;
}
