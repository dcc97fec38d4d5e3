// Decoding the base64 encoding of three bytes gives them back.
// expect: proved
// unwind: 64
#include "inputs.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static unsigned digit_value(char digit) {
    unsigned value = 0;
    while (alphabet[value] != digit)
        value++;
    return value;
}

int main(void) {
    unsigned bits = any_unsigned() & 0xffffff, decoded = 0;
    char text[4];
    for (int i = 0; i < 4; i++)
        text[i] = alphabet[bits >> (18 - 6 * i) & 63];
    for (int i = 0; i < 4; i++)
        decoded = decoded << 6 | digit_value(text[i]);
    assert(decoded == bits);
    return 0;
}
