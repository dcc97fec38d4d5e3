// options: --data-model LP64
// options: --data-model ILP32
// `sprintf` and its like write exactly what glibc does, and an unknown string for a float.
#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

int __VERIFIER_nondet_int(void);

#define GIVES(text, ...) (snprintf(b, sizeof b, __VA_ARGS__) == sizeof text - 1 && !strcmp(b, text))

int main(void) {
    char b[48], fits[12], tight[11];
    assert(GIVES("-2147483648 4294967295 0 100%", "%d %u %i 100%%", INT_MIN, -1, 0));
    assert(GIVES("[  -42|-0042|42   |+42| 042|]", "[%5d|%05d|%-5d|%+d|% .3d|%.0d]", -42, -42, 42, 42, 42, 0));
    assert(GIVES("ff 0XFF 0x00ff 017 0 0 -1 255", "%x %#X %#06x %#o %#o %#x %hhd %hhu", 255, 255, 255, 15, 0, 0, 255, -1));
    assert(GIVES("18446744073709551615 -9223372036854775808 7", "%llu %lld %zu", ULLONG_MAX, LLONG_MIN, (size_t)7));
    assert(GIVES("[ ab|c  |x| y]", "[%3.2s|%*s|%c|%2c]", "abc", -3, "c", 'x', 'y'));
    assert(snprintf(b, 3, "%s%d", "abc", 12) == 5 && !strcmp(b, "ab") && snprintf(NULL, 0, "%d", 123) == 3);

    int x = __VERIFIER_nondet_int();
    sprintf(fits, "%d", x); // proved: pointer
    snprintf(b, 8, "%.2f", 1.5); // proved: pointer
    assert(strlen(b) < 8); // proved: assert
    switch (__VERIFIER_nondet_int()) {
    case 0: sprintf(tight, "%d", x); break; // refuted: pointer
    case 1: snprintf(tight, sizeof b, "%s!", "0123456789"); break; // refuted: pointer
    case 2: assert(strcmp(fits, "-17")); break; // refuted: assert
    case 3: assert(b[0] != '1'); break; // refuted: assert
    }
}
