#include <assert.h>
#include <math.h>
double __VERIFIER_nondet_double(void);

int main(void) {
    double x = __VERIFIER_nondet_double();
    if (isfinite(x)) assert(fabs(sin(x)) <= 1 && exp(x) >= 0 && fabs(fmod(x, 2)) < 2); // proved: assert
    if (x == 2) assert(!isnan(log(x))); // proved: assert
    if (x == -2) assert(!isnan(log(x))); // refuted: assert
    assert(!isnan(cos(x))); // refuted: assert
    return 0;
}
