// A caller in another file can pass the address of any global that is not `static`.
#include <assert.h>

int shared;
static int hidden;

void store(int *p) {
    shared = hidden = 0;
    *p = 1; // conditional: pointer
    assert(hidden == 0); // proved: assert
    assert(shared == 0); // conditional: assert
}
