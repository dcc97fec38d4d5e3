// A round that changes nothing ends the search; a block lost before it is still found.
// options: --engine bmc
#include <assert.h>
#include <stdlib.h>

int main(void) {
    int *kept = malloc(sizeof *kept); // proved: leak
    int *lost = malloc(sizeof *lost); // refuted: leak
    lost = kept;
    for (;;) assert(lost == kept); // proved: assert
}
