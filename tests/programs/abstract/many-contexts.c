// options: --engine abstract
// There are too many chains of calls to follow, so the larger functions are summarised.
#include <assert.h>
#include "_inputs.h"

int fits[8], too_short[7], called;

static void leaf(int x) {
    fits[x] = 1; // proved: pointer
    if (any()) too_short[x] = 1; // never-proved: pointer
    called = 1;
}

#define TENFOLD(name, callee) \
    static void name(int x) { \
        callee(x), callee(x), callee(x), callee(x), callee(x); \
        callee(x), callee(x), callee(x), callee(x), callee(x); \
    }

TENFOLD(a, leaf)
TENFOLD(b, a)
TENFOLD(c, b)
TENFOLD(d, c)
TENFOLD(e, d)
TENFOLD(f, e)
TENFOLD(g, f)

int main(void) {
    int x = any() & 7;
    g(x);
    assert(x < 8); // proved: assert
    assert(!called); // never-proved: assert
}
