
/* What <math.h> builds from rounding, and the parsing of floats. */

double trunc(double);
double round(double);
double rint(double);
double fabs(double);
double copysign(double, double);

/* The result is unspecified where it does not fit. */
static long long to_integer(double whole, double limit) {
  if (-limit <= whole && whole < limit) return whole;
  long long any;
  __quod_write_any(&any, sizeof any);
  return any;
}

long
lround(double x) { return to_integer(round(x), (-1ul >> 1) + 1.0); }

long
lroundf(float x) { return lround(x); }

long long
llround(double x) { return to_integer(round(x), 0x1p63); }

long long
llroundf(float x) { return llround(x); }

long
lrint(double x) { return to_integer(rint(x), (-1ul >> 1) + 1.0); }

long
lrintf(float x) { return lrint(x); }

long long
llrint(double x) { return to_integer(rint(x), 0x1p63); }

long long
llrintf(float x) { return llrint(x); }

double
modf(double x, double *whole) {
  *whole = trunc(x);
  return copysign(__builtin_isinf(x) ? 0 : x - trunc(x), x);
}

float
modff(float x, float *whole) {
  double wide, fraction = modf(x, &wide);
  *whole = wide;
  return fraction;
}

double
fdim(double x, double y) { return x <= y ? 0 : x - y; }

float
fdimf(float x, float y) { return x <= y ? 0 : x - y; }

/* A number's text: `digits` times ten to the `exponent`, if it `is_short`. */
struct numeral {
  uintmax_t digits;
  int exponent, is_negative, is_short, is_infinite, is_nan;
};

/* How many characters at `s` spell a float, in the C locale. */
static size_t scan_float(const byte *s, struct numeral *n) {
  size_t i = 0;
  byte c;
  while (c = s[i], (c == ' ') | (c - 9u < 5u)) i++;
  *n = (struct numeral){.is_negative = c == '-', .is_short = 1};
  if (c == '-' || c == '+') i++;
  if (!strncasecmp(s + i, "inf", 3)) {
    n->is_infinite = 1;
    return i + (strncasecmp(s + i, "infinity", 8) ? 3 : 8);
  }
  if (!strncasecmp(s + i, "nan", 3)) {
    n->is_nan = 1;
    size_t end = i += 3;
    if (s[i] != '(') return i;
    do end++;
    while (digit_value(s[end]) < 36 || s[end] == '_');
    return s[end] == ')' ? end + 1 : i;
  }
  unsigned base = 10, has_point = 0, has_digit = 0;
  if (s[i] == '0' && (s[i + 1] | 32) == 'x' && digit_value(s[i + 2 + (s[i + 2] == '.')]) < 16) {
    i += 2;
    base = 16;
    n->is_short = 0;
  }
  for (; (c = s[i]) == '.' ? !has_point++ : digit_value(c) < base; i++) {
    if (c == '.') continue;
    has_digit = 1;
    if (n->digits >> 56 || n->exponent < -99) n->is_short = 0;
    if (!n->is_short) continue;
    n->digits = n->digits * 10 + digit_value(c);
    n->exponent -= has_point;
  }
  if (!has_digit) return *n = (struct numeral){.is_short = 1}, 0;
  if ((c | 32) != (base == 10 ? 'e' : 'p')) return i;
  size_t first = i + 1 + (s[i + 1] == '-' || s[i + 1] == '+'), end = first;
  int power = 0;
  for (; s[end] - 48u < 10u; end++) power = power < 999 ? power * 10 + (s[end] - 48) : power;
  n->exponent += s[i + 1] == '-' ? -power : power;
  return end > first ? end : i;
}

/* Exact where the digits and the power of ten both fit `bits`, so that one operation gives the
   result (Clinger, 1990). Any other numeral gives any number of its sign. */
static double parse_float(const byte *s, const byte **end, int bits, int most_power, int is_single) {
  struct numeral n;
  size_t length = scan_float(s, &n);
  if (end) *end = s + length;
  double value = n.digits, power = 1;
  if (n.is_infinite || n.is_nan) {
    value = n.is_nan ? __builtin_nan("") : __builtin_inf();
  } else if (n.is_short && !(n.digits >> bits) && -most_power <= n.exponent && n.exponent <= most_power) {
    for (int i = n.exponent < 0 ? -n.exponent : n.exponent; i > 0; i--) power *= 10;
    if (is_single) value = n.exponent < 0 ? (float)value / (float)power : (float)value * (float)power;
    else value = n.exponent < 0 ? value / power : value * power;
  } else {
    __quod_unmodelled();
    __quod_write_any(&value, sizeof value);
    if (__builtin_isnan(value)) value = 0;
    if (__quod_any_up_to(1)) *__errno_location() = ERANGE;
  }
  return copysign(value, n.is_negative ? -1 : 1);
}

float
strtof(const byte *s, const byte **end) { return parse_float(s, end, 24, 10, 1); }

double
strtod(const byte *s, const byte **end) {
  return sizeof(double) == sizeof(float) ? strtof(s, end) : parse_float(s, end, 53, 22, 0);
}

double
atof(const byte *s) { return strtod(s, 0); }
