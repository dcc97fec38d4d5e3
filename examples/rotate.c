// The usual way to write a rotation shifts by 32 when the distance is 0, which is undefined.
#include <stdint.h>

uint32_t rotate_left(uint32_t word, unsigned distance) {
    distance %= 32;
    return word << distance | word >> (32 - distance);
}
