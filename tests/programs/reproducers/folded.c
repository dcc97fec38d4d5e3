// default: never-refuted
// reproduce: yes
// A compiler simplifies each of these faults away, even without optimisation.
#include <limits.h>

int __VERIFIER_nondet_int(void);

int main(void) {
    int a = __VERIFIER_nondet_int(), b = __VERIFIER_nondet_int(), *nowhere = 0;
    switch (__VERIFIER_nondet_int()) {
    case 0: return INT_MAX + 1;      // refuted: overflow
    case 1: return (char)(a * b);    // refuted: overflow
    case 2: if (a - b) return 0; break; // refuted: overflow
    case 3: return a + 1 > a;        // refuted: overflow
    case 4: return a * 2 / 2;        // refuted: overflow
    case 5: a + b; break;            // refuted: overflow
    case 6: return (unsigned)-a & 1; // refuted: overflow
    case 7: (void)*nowhere;          // refuted: pointer
    }
}
