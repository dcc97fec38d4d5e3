// options: --engine run --checks assert
// Every state runs the same blocks, so only the value of the global shows progress.
#include <assert.h>

int __VERIFIER_nondet_int(void);

static const char code[] = {3, 1, 4, 1, 5, 2, 6};
static int matched;

int main(void) {
    for (;;) {
        int key = __VERIFIER_nondet_int();
        if (key < 1 || key > 6) return 0;
        matched = (matched + 1) * (key == code[matched]);
        assert(matched < 7); // refuted: assert
    }
}
