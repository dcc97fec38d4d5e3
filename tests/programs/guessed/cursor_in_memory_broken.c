// options: --harness harness --engine infer --timeout 2
// default: never-refuted
#include <assert.h>
#include <stdlib.h>

static void step(size_t *at) { *at += *at == 123456 ? 2 : 1; }

void harness(void) {
    size_t size, at = 0, other = 0, *either = size % 2 ? &at : &other;
    while (at < size) step(&at);
    assert(at <= size); // never-proved: assert
    // The cell is written through another name.
    for (at = 0; at < size; at++) *either += at == 654321;
    assert(other == 0); // never-proved: assert
}
