#include <assert.h>
#include <stdlib.h>
#include <string.h>

int __VERIFIER_nondet_int(void);

struct methods { int (*apply)(int); void (*release)(void *); size_t (*measure)(const char *); };

static int half(int x) { return x / 2; }
static int inverse(int x) { return 100 / x; } // refuted: division
static int old_style(c, f) char c; float f; { return c + (int)f; }

int main(void) {
    struct methods methods = {half, free, strlen};
    assert(methods.apply(9) == 4 && (*methods.measure)("four") == 4 && methods.apply != inverse);
    methods.release(malloc(1)); // proved: free, leak
    int (*unprototyped)() = old_style;
    assert(unprototyped(257, 2.5) == 3);

    int data = 0;
    switch (__VERIFIER_nondet_int()) {
    case 0: methods.apply = inverse; break;
    case 1: methods.apply = NULL; break;
    case 2: return ((int (*)(void))(void *)&data)(); // refuted: pointer
    }
    return methods.apply(0); // refuted: pointer
}
