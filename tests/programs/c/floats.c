// Floating-point operations and models are exact.
#include <assert.h>
#include <limits.h>
#include <math.h>

static double id(double x) { return x; }

int main(void) {
    assert(id(0.1) + 0.2 != 0.3 && (float)id(0.1) == 0.1f);
    assert((int)id(-2.9) == -2 && (unsigned)id(-0.9) == 0);
    assert((int)id(-2147483648.9) == INT_MIN && (int)id(2147483647.9) == INT_MAX);
    assert((int)(float)id(-2147483648.0) == INT_MIN);
    assert(!id(-0.0) && signbit(-id(0.0)) && id(NAN) && !(id(NAN) >= 0) && id(NAN) != id(NAN));
    assert(floor(id(-1.5)) == -2 && ceil(id(-1.5)) == -1 && trunc(id(-1.5)) == -1);
    assert(round(id(2.5)) == 3 && rint(id(2.5)) == 2 && sqrt(id(2.25)) == 1.5);
    assert(fabsf(id(-2)) == 2 && copysign(id(2), -0.0) == -2);
    assert(fmin(id(NAN), 1) == 1 && fmax(id(1), NAN) == 1 && fmax(id(1), 2) == 2);
    assert(isinf(1 / id(0)) && isnan(id(0) / 0) && isfinite(id(1)) && !isnormal(id(1e-310)));
    assert(fpclassify(id(1e-310)) == FP_SUBNORMAL && fpclassify((long double)id(1)) == FP_NORMAL);

    long double stored[2] = {id(1), 3};
    assert(stored[0] / stored[1] != id(1) / 3 && !isinf(stored[0]) && isinf(stored[0] / 0));
    int whole = 7;
    whole *= 1.5;
    assert(whole == 10);
}
