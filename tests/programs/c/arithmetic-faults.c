// Each kind of undefined arithmetic, beside the nearest operation that is defined.
#include <limits.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

int main(void) {
    int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
    switch (__VERIFIER_nondet_int()) {
    case 0: return -x; // refuted: overflow
    case 1: return x > INT_MIN ? -x : 0; // proved: overflow
    case 2: return abs(x); // refuted: overflow
    case 3: return x / y; // refuted: division, overflow
    case 4: return y > 0 ? x % y : 0; // proved: division, overflow
    case 5: return x--; // refuted: overflow
    case 6: return 1u << y; // refuted: shift
    case 7: return 1u << (y & 31); // proved: shift
    case 8: return 1 << (y & 31); // refuted: shift
    case 9: return (x | INT_MIN) << 0; // refuted: shift
    case 10: return x >> (y & 31); // proved: shift
    case 11: return __builtin_clz(x); // refuted: shift
    case 12: return INT_MAX + 1; // refuted: overflow
    case 13: return (short)x * (short)y; // proved: overflow
    default: return 1 >> (1LL << 32); // refuted: shift
    }
}
