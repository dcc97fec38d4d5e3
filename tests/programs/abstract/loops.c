// options: --engine abstract
// options: --engine abstract --data-model ILP32 --unwind 1
#include <assert.h>
#include "_inputs.h"

void narrowing(void) {
    int i = 0;
    while (i < 1000000) i++; // proved: overflow
    assert(i == 1000000); // proved: assert
}

void narrowing_broken(void) {
    int i = 0;
    while (i < 1000000) i += 3;
    assert(i == 1000000); // never-proved: assert
}

void ring(void) {
    int slots[40] = {0}, at = 0;
    while (any()) {
        slots[at] = 1; // proved: pointer
        if (++at == 40) at = 0;
    }
}

void ring_broken(void) {
    int slots[40] = {0}, at = 0;
    while (any()) {
        slots[at] = 1; // never-proved: pointer
        if (++at == 41) at = 0;
    }
}

void parity_survives_wrapping(void) {
    unsigned x = 1;
    while (any()) x += 2;
    assert(x % 2 == 1); // proved: assert
}

void thirds_do_not(void) {
    unsigned x = 0;
    while (any()) x += 3;
    assert(x % 3 == 0); // never-proved: assert
}

void an_overflow_ends_the_execution(int step) {
    int x = 1;
    require(step > 0);
    while (any()) x += step; // never-proved: overflow
    assert(x > 0); // proved: assert
}

void unsigned_sums_wrap(unsigned step) {
    unsigned x = 1;
    while (any()) x += step;
    assert(x > 0); // never-proved: assert
}

int irreducible(int start) {
    int i = 0, table[8] = {0};
    if (start) goto middle;
    while (i < 7) {
        i++;
    middle:
        table[i] = 1; // proved: pointer
    }
    return table[0];
}

int irreducible_broken(int start) {
    int i = 0, table[8] = {0};
    if (start) {
        i = 8;
        goto middle;
    }
    while (i < 7) {
        i++;
    middle:
        table[i] = 1; // never-proved: pointer
    }
    return table[0];
}

int nonzero(int a, int b) {
    if (b == 0 || a < 0) return 0;
    return a / b; // proved: division, overflow
}

int nonzero_broken(int a, int b) {
    if (b == 0) return 0;
    return a / b; // never-proved: overflow
}
