// options: --harness check
// At a harness, globals have their initial values, unwritten memory is input, and leaks pass.
#include <assert.h>
#include <stdlib.h>

static int level = 1;

void check(void) {
    int input;
    assert(level == 1); // proved: assert
    malloc(1);
    assert(input != 5); // refuted: assert
}
