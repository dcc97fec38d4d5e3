// Addition that sticks at the ends of `int`, proved against wider arithmetic for all 2^64 inputs.
#include <assert.h>
#include <limits.h>

static int saturating_add(int a, int b) {
    if (b > 0 && a > INT_MAX - b)
        return INT_MAX;
    if (b < 0 && a < INT_MIN - b)
        return INT_MIN;
    return a + b;
}

void specification(int a, int b) {
    long long exact = (long long)a + b;
    assert(saturating_add(a, b) == (exact > INT_MAX ? INT_MAX : exact < INT_MIN ? INT_MIN : exact));
}
