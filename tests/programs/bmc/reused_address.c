// options: --engine bmc --checks assert
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>

int main(void) {
    int *first = malloc(4), *second = malloc(4);
    if (!first || !second) return 0;
    uintptr_t address = (uintptr_t)first;
    assert(address != (uintptr_t)second && address % 4 == 0); // proved: assert
    free(first);
    assert(address != (uintptr_t)malloc(4)); // refuted: assert
}
