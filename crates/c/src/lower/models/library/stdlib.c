/* <stdlib.h>, and the byte order of networks. */

enum { MOST_HANDLERS = 32 };
static void (*exit_handlers[MOST_HANDLERS])(void);
static unsigned exit_handler_count;

int
atexit(void (*handler)(void)) {
  if (exit_handler_count >= MOST_HANDLERS) __quod_unmodelled();
  exit_handlers[exit_handler_count++] = handler;
  return 0;
}

void
__quod_run_handlers(void) {
  while (exit_handler_count > 0) exit_handlers[--exit_handler_count]();
}

enum { EINVAL = 22, ERANGE = 34 };

/* 36 for what is a digit in no base. */
static unsigned digit_value(unsigned c) {
  unsigned decimal = c - 48u, letter = (c | 32u) - 97u;
  return decimal < 10u ? decimal : letter < 26u ? letter + 10u : 36u;
}

/* The number at `s`, for a type whose greatest value is `most`. */
static uintmax_t parse_integer(const byte *s, const byte **end, unsigned base, uintmax_t most,
                               int is_signed) {
  if (base == 1 || base > 36) {
    *__errno_location() = EINVAL;
    return 0;
  }
  size_t i = 0;
  byte c;
  while (c = s[i], (c == ' ') | (c - 9u < 5u)) i++;
  int is_negative = c == '-';
  if (is_negative | (c == '+')) i++;
  if ((base == 0 || base == 16) && s[i] == '0' && (s[i + 1] | 32) == 'x' &&
      digit_value(s[i + 2]) < 16) {
    i += 2;
    base = 16;
  }
  if (base == 0) base = s[i] == '0' ? 8 : 10;

  size_t first = i;
  uintmax_t value = 0, limit = most + (is_signed & is_negative);
  int is_too_large = 0;
  for (unsigned digit; (digit = digit_value(s[i])) < base; i++) {
    uintmax_t next = value * base + digit;
    is_too_large |= (value > -1ull / base) | (next < digit) | (next > limit);
    value = next;
  }
  if (end) *end = i > first ? s + i : s;
  if (!is_too_large) return is_negative ? -value : value;
  *__errno_location() = ERANGE;
  return is_signed & is_negative ? -limit : limit;
}

long
strtol(const byte *s, const byte **end, int base) {
  return parse_integer(s, end, base, -1ul >> 1, 1);
}

long long
strtoll(const byte *s, const byte **end, int base) {
  return parse_integer(s, end, base, -1ull >> 1, 1);
}

unsigned long
strtoul(const byte *s, const byte **end, int base) { return parse_integer(s, end, base, -1ul, 0); }

uintmax_t
strtoull(const byte *s, const byte **end, int base) { return parse_integer(s, end, base, -1ull, 0); }

long long
strtoimax(const byte *s, const byte **end, int base) { return strtoll(s, end, base); }

uintmax_t
strtoumax(const byte *s, const byte **end, int base) { return strtoull(s, end, base); }

int
atoi(const byte *s) { return strtol(s, 0, 10); }

long
atol(const byte *s) { return strtol(s, 0, 10); }

long long
atoll(const byte *s) { return strtoll(s, 0, 10); }

struct { int quotient, remainder; }
div(int a, int b) { return (__typeof__(div(a, b))){a / b, a % b}; }

struct { long quotient, remainder; }
ldiv(long a, long b) { return (__typeof__(ldiv(a, b))){a / b, a % b}; }

struct { long long quotient, remainder; }
lldiv(long long a, long long b) { return (__typeof__(lldiv(a, b))){a / b, a % b}; }

typedef int comparison(const void *, const void *);

/* glibc's merge sort, so that a native run compares the same pairs. */
static void merge_sort(byte *base, size_t n, size_t size, comparison *compare, byte *scratch) {
  if (n < 2) return;
  size_t half = n / 2, left = 0, right = half;
  merge_sort(base, half, size, compare, scratch);
  merge_sort(base + half * size, n - half, size, compare, scratch);
  for (size_t i = 0; i < n; i++) {
    int takes_left =
        right == n || left < half && compare(base + left * size, base + right * size) <= 0;
    memcpy(scratch + i * size, base + (takes_left ? left : right) * size, size);
    left += takes_left;
    right += !takes_left;
  }
  memcpy(base, scratch, n * size);
}

void
qsort(byte *base, size_t n, size_t size, comparison *compare) {
  if (n < 2) return;
  __quod_require_readable(base, __builtin_mul_overflow_p(n, size, n) ? -1 : n * size);
  merge_sort(base, n, size, compare, alloca(n * size));
}

const byte *
bsearch(const void *key, const byte *base, size_t n, size_t size, comparison *compare) {
  for (size_t low = 0, high = n; low < high;) {
    size_t middle = (low + high) / 2;
    int order = compare(key, base + middle * size);
    if (order == 0) return base + middle * size;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return 0;
}

unsigned short
htons(unsigned short x) { return __quod_is_big_endian() ? x : __builtin_bswap16(x); }

unsigned short
ntohs(unsigned short x) { return __quod_is_big_endian() ? x : __builtin_bswap16(x); }

uint32_t
htonl(uint32_t x) { return __quod_is_big_endian() ? x : __builtin_bswap32(x); }

uint32_t
ntohl(uint32_t x) { return __quod_is_big_endian() ? x : __builtin_bswap32(x); }
