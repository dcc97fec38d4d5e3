// A decimal parser that refuses numbers too large for an int.
// expect: proved
// unwind: 12
#include "inputs.h"
#include <limits.h>

#define N 12

static int parse(const unsigned char *text, int *result) {
    int value = 0;
    for (; *text >= '0' && *text <= '9'; text++) {
        int digit = *text - '0';
        if (value > INT_MAX / 10 || (value == INT_MAX / 10 && digit > INT_MAX % 10))
            return 0;
        value = value * 10 + digit;
    }
    *result = value;
    return *text == '\0';
}

int main(void) {
    unsigned char text[N] = {0};
    for (int i = 0; i < N - 1; i++)
        text[i] = any_byte();
    int value;
    if (parse(text, &value))
        assert(value >= 0);
    return 0;
}
