// A decimal parser whose guard forgets the last digit.
// expect: refuted
// unwind: 13
#include "inputs.h"
#include <limits.h>

#define N 12

int main(void) {
    int value = 0;
    for (int i = 0; i < N; i++) {
        unsigned char c = any_byte();
        if (c < '0' || c > '9' || value > INT_MAX / 10)
            break;
        value = value * 10 + (c - '0');
    }
    return value == 0;
}
