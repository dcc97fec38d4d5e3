// Counting bits in parallel agrees with counting them one by one.
// expect: proved
// unwind: 33
#include "inputs.h"

static unsigned parallel(unsigned word) {
    word -= word >> 1 & 0x55555555u;
    word = (word & 0x33333333u) + (word >> 2 & 0x33333333u);
    word = (word + (word >> 4)) & 0x0f0f0f0fu;
    return word * 0x01010101u >> 24;
}

int main(void) {
    unsigned word = any_unsigned() & 0xfffff, count = 0;
    for (int bit = 0; bit < 32; bit++)
        count += word >> bit & 1;
    assert(parallel(word) == count);
    return 0;
}
