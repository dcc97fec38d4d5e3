// options: --engine run
#include <assert.h>
#include <stdlib.h>

unsigned char __VERIFIER_nondet_uchar(void);
_Bool __VERIFIER_nondet_bool(void);

int main(void) {
    unsigned char x = __VERIFIER_nondet_uchar();
    int *kept = malloc(sizeof *kept);
    int *lost = malloc(sizeof *lost); // refuted: leak
    if (kept) *kept = x * x;
    assert(!kept || *kept % 4 < 2);                            // proved: assert
    assert(x * 37 % 256 != 201 || !__VERIFIER_nondet_bool());  // refuted: assert
    free(kept);
    if (x != 255) free(lost);
}
