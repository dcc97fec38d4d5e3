// Constructors, then `main`, then the `atexit` handlers in reverse, then destructors.
#include <assert.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

static int order;

__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }
static void fifth(void) { order = order * 10 + 5; }
static void fourth(void) { order = order * 10 + 4; }

__attribute__((destructor)) static void last(void) {
    assert(order == 12345); // proved: assert
    assert(order != 12345); // refuted: assert
}

int main(void) {
    atexit(fifth);
    atexit(fourth);
    if (__VERIFIER_nondet_int()) _Exit(0);
    order = order * 10 + 3;
    if (__VERIFIER_nondet_int()) exit(1);
}
