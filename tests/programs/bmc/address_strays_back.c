// The pointer starts outside every object, and arithmetic brings it into one.
// options: --engine bmc --checks assert
// options: --engine induction --checks assert
// options: --engine abstract --checks assert
#include <assert.h>
#include <stdint.h>

int main(void) {
    int cells[4] = {0};
    char *before = (char *)((uintptr_t)cells - 16);
    *(int *)(before + 16) = 1;
    assert(cells[0] == 0); // never-proved: assert
}
