// An echo service trusts the length that the request claims.
// expect: refuted
// unwind: 17
#include "inputs.h"
#include <string.h>

#define N 16

int main(void) {
    unsigned char request[N], reply[64] = {0};
    for (int i = 0; i < N; i++)
        request[i] = any_byte();
    if (request[0] != 0x18 || request[1] != 0x03)
        return 0;
    unsigned claimed = request[2] << 8 | request[3];
    if (claimed > sizeof reply)
        return 0;
    memcpy(reply, request + 4, claimed);
    return reply[0];
}
