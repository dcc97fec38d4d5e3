// Four chosen bytes can give a CRC-32 any value.
// expect: refuted
// unwind: 9
#include "inputs.h"

int main(void) {
    unsigned crc = ~0u;
    for (int i = 0; i < 4; i++) {
        crc ^= any_byte();
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (0xedb88320u & -(crc & 1));
    }
    assert(~crc != 0xdeadbeefu);
    return 0;
}
