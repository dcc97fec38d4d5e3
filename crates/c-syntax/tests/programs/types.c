/* Facts about types and constants. gcc and the parser must both accept this file. */
#define CHECK(...) _Static_assert(__VA_ARGS__, #__VA_ARGS__)
#define HAS(type, ...) CHECK(__builtin_types_compatible_p(type, __typeof__(__VA_ARGS__)))
#define WIDE (sizeof(long) == 8)

char c; unsigned short us; unsigned u; long l; unsigned long ul; long long ll; float f; _Bool b;
const int *cp; volatile int *vp; void *any; int row[3], grid[2][3];
struct { unsigned narrow : 31, full : 32; long long small : 5; unsigned long long wide : 40; } bits;

HAS(int, c + c); HAS(int, -us); HAS(int, +b); HAS(unsigned, u + c); HAS(int, c << ll);
HAS(float, f + ll); HAS(double, f + 1.0); HAS(long double, 1.0L * f); HAS(int, f < 1);
HAS(char, c++); HAS(char, c += 1.5); HAS(char, (0, c)); HAS(int, 1 ? c : c); HAS(int *, (0, row));
CHECK(_Generic(u + l, long: WIDE, unsigned long: !WIDE));
CHECK(_Generic(ul + ll, unsigned long long: WIDE, long long: !WIDE));
HAS(int, bits.narrow + 0); HAS(unsigned, bits.full + 0); HAS(int, bits.small + 0);
HAS(int, (bits.narrow = 1) + 0); HAS(int, bits.narrow++ + 0); HAS(unsigned, (unsigned)bits.narrow + 0);
HAS(long long, bits.wide + ll); CHECK(sizeof(bits.wide + 1) == 8);
HAS(const volatile int *, 1 ? cp : vp); HAS(const void *, 1 ? cp : any);
HAS(const int *, 1 ? cp : (void *)0); HAS(const int *, 1 ? 0 : cp); HAS(void, 1 ? (void)0 : 1);
HAS(__PTRDIFF_TYPE__, cp - vp); HAS(__SIZE_TYPE__, sizeof c); HAS(int (*)[3], grid + 1); HAS(int, 1[row]);
HAS(double _Complex, 1.0if + 1.0); HAS(float, __real__ 1.0if);

HAS(int, 2147483647); HAS(unsigned, 0x80000000); HAS(unsigned long long, 1ull); HAS(int, 'a');
CHECK(_Generic(2147483648, long: WIDE, long long: !WIDE));
HAS(__WCHAR_TYPE__, L'a'); HAS(unsigned short, u'a'); HAS(float, 0x1.8p1f); HAS(_Float128, 1.0f128);
CHECK('\377' == -1 && 'ab' == 0x6162 && '\x41' == 65 && L'é' == 0xe9 && 0b101 == 5 && 017 == 15);
CHECK(sizeof "a" "bc" == 4 && sizeof L"a" "é" == 12 && sizeof u"😀" == 6 && sizeof u8"\u00e9" == 3);
CHECK(-7 / 2 == -3 && -7 % 2 == -1 && -1 >> 1 == -1 && -1 > 0u && (unsigned char)300 == 44);
CHECK((_Bool)0.5 && (int)0x1.8p1 == 3 && (int)-2.9 == -2 && 0.1f != 0.1 && 1e400 == __builtin_inf());
CHECK((1 || 1 / 0) && (0 ? 1 / 0 : 2) == 2 && (0 ?: 5) == 5 && __builtin_nan("") != __builtin_nan(""));
CHECK(__builtin_popcount(7) == 3 && __builtin_clzll(1) == 63 && __builtin_bswap16(0x1234) == 0x3412);
CHECK(__builtin_constant_p(1 + 2) && !__builtin_constant_p(c) && __builtin_choose_expr(0, c, 7) == 7);

enum natural { A, B = 5, C }; enum negative { D = -1 }; enum big { E = 1ll << 40, F };
enum __attribute__((packed)) tiny { G = 200 };
HAS(int, C); HAS(unsigned, (enum natural)0 + 0); HAS(int, (enum negative)0 + 0);
CHECK(C == 6 && sizeof E == 8 && F == E + 1 && sizeof(enum tiny) == 1);

struct outer { char tag; struct { short x; union { int y; char z[6]; }; }; long tail[]; };
CHECK(__builtin_offsetof(struct outer, z[3]) == 11 && (long)&((struct outer *)0)->y == 8);
CHECK(_Alignof(long long) == sizeof(long) && __alignof__(long long) == 8 && sizeof(void) == 1);
typedef int __attribute__((mode(QI))) byte; typedef float quad __attribute__((vector_size(16)));
HAS(signed char, (byte)0); CHECK(sizeof(quad) == 16 && sizeof(__builtin_va_list) == (WIDE ? 24 : 4));

extern int later[]; int later[4]; CHECK(sizeof later == 16);
int (*(*table[2])(void))[3]; CHECK(sizeof *table[0]() == 12);
typedef int T;
int shadow(T T) { return T * 2; }
int takes_function(int (T)); HAS(int (int (*)(int)), takes_function);
void scopes(void) {
    struct outer;
    struct outer { char only; };
    CHECK(sizeof(struct outer) == 1 && sizeof __func__ == 7);
    long T = sizeof(T);
    HAS(long, T);
    __auto_type inferred = row;
    HAS(int *, inferred); HAS(char, ({ int x = 1; c; }));
    HAS(void *, malloc(1)); HAS(int, never_declared(1.0));
}
