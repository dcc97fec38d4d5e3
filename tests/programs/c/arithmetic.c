// Conversions, promotions and operators, on values that the compiler does not know.
#include <assert.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

static int id(int x) { return x; }

struct wide { unsigned long long bits : 40; int small : 3; _Bool flag : 1; };

int main(void) {
    assert(id(-7) / 2 == -3 && id(-7) % 2 == -1 && id(7) % -2 == 1);
    assert(id(-8) >> 1 == -4 && (unsigned)id(-8) >> 28 == 15);
    assert((signed char)id(200) == -56 && (uint16_t)id(-1) == 65535);
    assert((long long)id(-1) == -1 && (long long)(unsigned)id(-1) == 4294967295LL);
    assert(!(id(-1) < 1u) && id(-1) < 1LL);

    signed char narrow = SCHAR_MAX;
    narrow++; // proved: overflow
    assert(narrow == SCHAR_MIN);
    unsigned char byte = 200;
    byte += 100, byte <<= 3;
    assert(byte == 96);

    int i = 5, j = i++, k = --i;
    assert(j == 5 && k == 5 && (i += 2) == 7 && (id(0) ?: i) == 7);

    struct wide w = {0xffffffffff, 3, id(4)};
    assert(w.bits + 1 == 0 && w.flag == 1);
    assert((w.small = id(5)) == -3 && w.small-- == -3 && --w.small == 3);

    assert(abs(id(-3)) == 3 && llabs(id(INT_MIN)) == 2147483648LL);
    assert(__builtin_popcount(id(0xf0f)) == 8 && __builtin_parityll(id(7)) == 1);
    assert(__builtin_clz(id(1)) == 31 && __builtin_ctzll(id(48)) == 4);
    assert(__builtin_ffs(id(0)) == 0 && __builtin_ffs(id(12)) == 3 && __builtin_clrsb(id(-2)) == 30);
    assert(__builtin_bswap32(id(0x01020304)) == 0x04030201);

    unsigned sum;
    short product;
    assert(__builtin_add_overflow(id(-2), 1, &sum) && sum == UINT_MAX);
    assert(!__builtin_add_overflow(id(-2), 3u, &sum) && sum == 1);
    assert(__builtin_mul_overflow(id(256), 128, &product) && product == SHRT_MIN);
    assert(!__builtin_mul_overflow(id(-256), 128, &product));
    assert(__builtin_sub_overflow(1u, (unsigned)id(2), &sum));
    assert(__builtin_add_overflow_p(id(INT_MAX), 1, 0));
}
