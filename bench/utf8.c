// Decoding the UTF-8 encoding of any code point gives it back.
// expect: proved
// unwind: 4
#include "inputs.h"

static int encode(unsigned point, unsigned char *bytes) {
    static const unsigned char lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    for (int i = more; i > 0; i--, point >>= 6)
        bytes[i] = 0x80 | (point & 0x3f);
    bytes[0] = lead[more] | point;
    return more + 1;
}

static unsigned decode(const unsigned char *bytes) {
    int more = (bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    unsigned point = more ? bytes[0] & 0x3f >> more : bytes[0];
    for (int i = 1; i <= more; i++)
        point = point << 6 | (bytes[i] & 0x3f);
    return point;
}

int main(void) {
    unsigned point = any_unsigned();
    unsigned char bytes[4];
    require(point <= 0x10ffff);
    assert(encode(point, bytes) <= 4);
    assert(decode(bytes) == point);
    return 0;
}
