// options: --engine run --checks -uninit --timeout 1
// default: never-refuted
#include <assert.h>
#include <stdint.h>

int __VERIFIER_nondet_int(void);
_Bool __VERIFIER_nondet_bool(void);

// Each function fails only on a choice that is too wide to enumerate.
void input(void) {
    assert(__VERIFIER_nondet_int() * 2654435761u != 12345); // never-proved: assert
}

void unwritten_variable(void) {
    unsigned x;
    assert(x * 2654435761u != 12345); // never-proved: assert
}

void unwritten_memory(void) {
    unsigned x[1];
    assert(x[0] * 2654435761u != 12345); // never-proved: assert
}

void address(void) {
    char x;
    assert((uintptr_t)&x * 2654435761u != 12345); // never-proved: assert
}

void fixed_address(void) {
    assert(*(int *)0x4000 == 0); // never-proved: assert, pointer
}

void many_booleans(void) {
    unsigned x = 0;
    for (int i = 0; i < 32; i++) x = x * 2 + __VERIFIER_nondet_bool();
    assert(x != 0x9e3779b9); // never-proved: assert
}
