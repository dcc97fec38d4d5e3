/* Formatted output. A string has `room` for so many characters, of which `at` were asked for. */

size_t
__quod_put_text(byte *to, size_t room, size_t at, const byte *from, size_t n) {
  if (at < room) memcpy(to + at, from, n < room - at ? n : room - at);
  return at + n;
}

/* Repeats `c` to make up for what `length` lacks of `width`. */
static size_t put_padding(byte *to, size_t room, size_t at, byte c, size_t length, size_t width) {
  if (width == 0 || width <= length) return at;
  size_t n = width - length;
  if (at < room) memset(to + at, c, n < room - at ? n : room - at);
  return at + n;
}

enum { MOST_DIGITS = 22 };

/* Writes digits that end at `end`, and counts those after the leading zeros. Its rounds do not
   depend on `value`, and the count needs no division. */
static size_t write_digits(byte *end, uintmax_t value, size_t size, unsigned base, byte ten) {
  size_t most = base == 16 ? size * 2 : base == 10 ? size * 5 / 2 : (size * 8 + 2) / 3, count = 0;
  if (most < 3) most = 3;
  uintmax_t rest = value, power = 1;
  for (size_t i = 0; i < most; i++) {
    byte digit = (size > 4 ? rest % base : (uint32_t)rest % base) & 15u;
    rest = size > 4 ? rest / base : (uint32_t)rest / base;
    *--end = base <= 10 || digit < 10 ? '0' | digit : ten + (digit - 10u);
    count += value >= power;
    power *= base;
  }
  return count;
}

enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16, GROUPED = 32 };

static unsigned flag_of(byte c) {
  return c == '-' ? LEFT : c == '+' ? PLUS : c == ' ' ? SPACE : c == '#' ? ALTERNATE
       : c == '0' ? ZEROS : c == '\'' ? GROUPED : 0;
}

/* The low `size` bytes of `value` count. A negative `precision` is none. */
size_t
__quod_put_integer(byte *to, size_t room, size_t at, uintmax_t value, size_t size, byte kind,
                          unsigned flags, size_t width, int precision) {
  byte digits[MOST_DIGITS], prefix[2] = {'0', kind};
  size_t prefix_length = 0;
  uintmax_t mask = size == 8 ? -1ull : size == 4 ? 0xffffffff : size == 2 ? 0xffff : 0xff;
  value &= mask;
  if (kind == 'd' || kind == 'i') {
    int is_negative = value > mask / 2;
    prefix[0] = is_negative ? '-' : flags & PLUS ? '+' : ' ';
    prefix_length = is_negative | !!(flags & (PLUS | SPACE));
    if (is_negative) value = -value & mask;
  }
  unsigned base = kind == 'o' ? 8 : (kind | 32) == 'x' ? 16 : 10;
  if (flags & ALTERNATE && base == 16 && value) prefix_length = 2;
  byte *end = digits + MOST_DIGITS;
  size_t count = write_digits(end, value, size, base, kind == 'X' ? 'A' : 'a');
  if (precision != 0) count += value == 0;
  size_t least = precision < 0 ? 0 : precision;
  if (flags & ALTERNATE && base == 8 && least <= count && (value || !count)) least = count + 1;
  if ((flags & (ZEROS | LEFT)) == ZEROS && precision < 0 && width > least + prefix_length)
    least = width - prefix_length;

  size_t length = prefix_length + (count < least ? least : count);
  if (!(flags & LEFT)) at = put_padding(to, room, at, ' ', length, width);
  if (prefix_length) at = __quod_put_text(to, room, at, prefix, prefix_length);
  at = put_padding(to, room, at, '0', count, least);
  at = __quod_put_text(to, room, at, end - count, count);
  return flags & LEFT ? put_padding(to, room, at, ' ', length, width) : at;
}

/* Ends a text of `at` characters and up to `more` unknown ones, of which none is known to be in
   its place. With no stated size, the unknown ones are trusted to fit. */
static size_t put_unknown(byte *to, size_t size, size_t at, size_t more) {
  if (size == (size_t)-1) {
    __quod_require_readable(to, at + 1);
    size_t spare = __quod_room(to) - at - 1;
    if (more > spare) more = spare;
  }
  at += __quod_any_up_to(more);
  if (size > 0) __quod_write_any(to, at < size ? at : size - 1);
  return at;
}

size_t
__quod_put_character(byte *to, size_t room, size_t at, byte c, unsigned flags, size_t width) {
  if (!(flags & LEFT)) at = put_padding(to, room, at, ' ', 1, width);
  at = put_padding(to, room, at, c, 0, 1);
  return flags & LEFT ? put_padding(to, room, at, ' ', 1, width) : at;
}

size_t
__quod_put_string(byte *to, size_t room, size_t at, const byte *text, unsigned flags, size_t width,
                  int precision) {
  size_t length = precision < 0 ? strlen(text) : strnlen(text, precision);
  if (!(flags & LEFT)) at = put_padding(to, room, at, ' ', length, width);
  at = __quod_put_text(to, room, at, text, length);
  return flags & LEFT ? put_padding(to, room, at, ' ', length, width) : at;
}

enum { INT_MAX = -1u >> 1, LONGEST_DOUBLE = 320, LONGEST_LONG_DOUBLE = 4944, LONGEST_OTHER = 64 };

/* For a directive whose text is not worked out. */
size_t
__quod_longest_text(byte kind, int is_long_double, size_t width, int precision) {
  size_t most = kind == 'p' ? 3 + 2 * sizeof(void *)
              : (kind | 32) != 'f' ? LONGEST_OTHER
              : is_long_double ? LONGEST_LONG_DOUBLE : LONGEST_DOUBLE;
  return most + width + (precision < 0 ? 0 : precision);
}

int
__quod_end_text(byte *to, size_t size, size_t at, size_t unknown) {
  if (unknown && __quod_is_run()) __quod_unmodelled();
  if (unknown) at = put_unknown(to, size, at, unknown);
  if (size > 0) to[at < size - 1 ? at : size - 1] = 0;
  return at > INT_MAX ? -1 : at;
}

/* `vsnprintf`. If it `only_reads`, it takes the arguments and makes no text. */
static int format(byte *to, size_t size, const byte *f, va_list arguments, int only_reads) {
  size_t room = size > 0 ? size - 1 : 0, at = 0, unknown = 0;
  for (byte c; (c = *f); f++) {
    if (c != '%' || f[1] == '%') {
      if (at < room) to[at] = c;
      at++;
      f += c == '%';
      continue;
    }
    unsigned flags = 0, precision = -1;
    size_t width = 0;
    while (flag_of(*++f)) flags |= flag_of(*f);
    if (*f == '*') {
      int given = __builtin_va_arg(arguments, int);
      if (given < 0) flags |= LEFT;
      width = given < 0 ? -(unsigned)given : given;
      f++;
    }
    for (; *f - 48u < 10u; f++) width = width * 10 + (*f - 48u);
    if (*f == '.' && *++f == '*') {
      precision = __builtin_va_arg(arguments, int);
      f++;
    } else if (f[-1] == '.') {
      for (precision = 0; *f - 48u < 10u; f++) precision = precision * 10 + (*f - 48u);
    }
    size_t bytes = sizeof(int);
    byte modifier = *f;
    switch (modifier) {
    case 'h': bytes = *++f == 'h' ? (f++, 1) : 2; break;
    case 'l': bytes = *++f == 'l' ? (f++, 8) : sizeof(long); break;
    case 'j': case 'q': case 'L': bytes = 8, f++; break;
    case 'z': case 't': bytes = sizeof(size_t), f++; break;
    default: modifier = 0;
    }

    switch (c = *f) {
    case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': {
      uintmax_t value = bytes == 8 ? __builtin_va_arg(arguments, uintmax_t)
                      : bytes == 4 ? __builtin_va_arg(arguments, uint32_t)
                                   : __builtin_va_arg(arguments, unsigned);
      if (!only_reads) at = __quod_put_integer(to, room, at, value, bytes, c, flags, width, precision);
      continue;
    }
    case 'c':
      if (modifier) break;
      at = __quod_put_character(to, room, at, __builtin_va_arg(arguments, int), flags, width);
      continue;
    case 's':
      if (modifier) break;
      at = __quod_put_string(to, room, at, __builtin_va_arg(arguments, const byte *), flags, width, precision);
      continue;
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G': case 'p':
      if (c == 'p') __builtin_va_arg(arguments, void *);
      else if (modifier == 'L') __builtin_va_arg(arguments, long double);
      else __builtin_va_arg(arguments, double);
      unknown += __quod_longest_text(c, modifier == 'L', width, precision);
      continue;
    case 'm': unknown += __quod_longest_text(c, 0, width, -1); continue;
    case 'n': {
      uintmax_t count = only_reads || unknown ? __quod_any_up_to(INT_MAX) : at;
      byte *low = (byte *)&count + (__quod_is_big_endian() ? sizeof count - bytes : 0);
      memcpy(__builtin_va_arg(arguments, void *), low, bytes);
      continue;
    }
    }
    /* Wide characters, numbered arguments, or no directive at all. */
    unknown = INT_MAX;
    break;
  }
  return only_reads ? 0 : __quod_end_text(to, size, at, unknown);
}

int
vsnprintf(byte *to, size_t size, const byte *f, va_list arguments) {
  return format(to, size, f, arguments, 0);
}

int
vsprintf(byte *to, const byte *f, va_list arguments) { return format(to, -1, f, arguments, 0); }

int
snprintf(byte *to, size_t size, const byte *f, ...) {
  va_list arguments;
  __builtin_va_start(arguments, f);
  return format(to, size, f, arguments, 0);
}

int
sprintf(byte *to, const byte *f, ...) {
  va_list arguments;
  __builtin_va_start(arguments, f);
  return format(to, -1, f, arguments, 0);
}

void
__quod_read_list(const byte *f, va_list arguments) { format(0, 0, f, arguments, 1); }

void
__quod_read_arguments(const byte *f, ...) {
  va_list arguments;
  __builtin_va_start(arguments, f);
  format(0, 0, f, arguments, 1);
}

/* `fwrite` and `vfprintf`, for a program that is being run. */

size_t
__quod_print_items(const byte *from, size_t size, size_t n, void *file) {
  for (size_t i = 0; i < size * n; i++) fputc(from[i], file);
  return size ? n : 0;
}

int
__quod_print_list(void *file, const byte *f, va_list arguments) {
  va_list again;
  __builtin_va_copy(again, arguments);
  size_t length = format(0, 0, f, again, 0);
  byte *text = alloca(length + 1);
  format(text, length + 1, f, arguments, 0);
  return __quod_print_items(text, 1, length, file);
}
