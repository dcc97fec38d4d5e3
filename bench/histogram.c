// A histogram of 300 samples stays within its bins, and its counts saturate.
// expect: proved
// unwind: 301
#include "inputs.h"

#define BINS 16

int main(void) {
    unsigned char bins[BINS] = {0};
    for (int i = 0; i < 300; i++) {
        unsigned char *bin = &bins[any_byte() / (256 / BINS)];
        if (*bin < 255)
            ++*bin;
    }
    return bins[0] == 0;
}
