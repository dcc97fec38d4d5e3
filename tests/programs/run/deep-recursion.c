// options: --engine run
#include <assert.h>

static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }

int main(void) {
    assert(depth(1000000) == 1000000); // proved: assert
    assert(depth(999999) == 1000000);  // refuted: assert
}
