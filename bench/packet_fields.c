// A parser of type-length-value fields stays within the packet.
// expect: proved
// unwind: 17
#include "inputs.h"

#define N 16

static unsigned checksum_of_values(const unsigned char *packet, unsigned size) {
    unsigned at = 0, sum = 0;
    while (size - at >= 2) {
        unsigned type = packet[at], length = packet[at + 1];
        if (length > size - at - 2)
            break;
        at += 2;
        if (type == 1 && length >= 2)
            sum += packet[at] << 8 | packet[at + length - 1];
        at += length;
    }
    return sum;
}

int main(void) {
    unsigned char packet[N];
    for (int i = 0; i < N; i++)
        packet[i] = any_byte();
    return checksum_of_values(packet, N) == 0;
}
