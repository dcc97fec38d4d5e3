// The recursive greatest common divisor of two small numbers divides both.
// expect: proved
// unwind: 7
#include "inputs.h"

static unsigned char gcd(unsigned char a, unsigned char b) {
    return b == 0 ? a : gcd(b, a % b);
}

int main(void) {
    unsigned char a = any_byte() % 32 + 1, b = any_byte() % 32;
    unsigned char divisor = gcd(a, b);
    assert(a % divisor == 0 && b % divisor == 0);
    return 0;
}
