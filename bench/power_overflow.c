// Recursive exponentiation by squaring overflows within the range that its caller allows.
// expect: refuted
// unwind: 4
#include "inputs.h"

static int power(int base, int exponent) {
    if (exponent == 0)
        return 1;
    int half = power(base, exponent / 2);
    return exponent % 2 ? half * half * base : half * half;
}

int main(void) {
    int base = any_int(), exponent = any_int();
    require(0 <= base && base <= 9 && 0 <= exponent && exponent <= 10);
    return power(base, exponent) == 0;
}
