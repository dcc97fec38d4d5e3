// A table-driven CRC-8 agrees with the bitwise one on two bytes.
// expect: proved
// unwind: 257
#include "inputs.h"

static unsigned char table[256];

static unsigned char shift_out(unsigned char crc) {
    for (int bit = 0; bit < 8; bit++)
        crc = crc & 0x80 ? crc << 1 ^ 0x07 : crc << 1;
    return crc;
}

int main(void) {
    for (int i = 0; i < 256; i++)
        table[i] = shift_out(i);
    unsigned char slow = 0, fast = 0;
    for (int i = 0; i < 2; i++) {
        unsigned char byte = any_byte();
        slow = shift_out(slow ^ byte);
        fast = table[fast ^ byte];
    }
    assert(slow == fast);
    return 0;
}
