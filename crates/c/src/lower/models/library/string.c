/* <string.h>, <strings.h>, and a little of <wchar.h>. */

int
memcmp(const byte *a, const byte *b, size_t n) {
  __quod_require_readable(a, n);
  __quod_require_readable(b, n);
  for (size_t i = 0; i < n; i++) {
    byte x = a[i], y = b[i];
    if (x != y) return x - y;
  }
  return 0;
}

int
bcmp(const byte *a, const byte *b, size_t n) { return memcmp(a, b, n); }

const byte *
memchr(const byte *s, int c, size_t n) {
  for (size_t i = 0; i < n; i++)
    if (s[i] == (byte)c) return s + i;
  return 0;
}

const byte *
memrchr(const byte *s, int c, size_t n) {
  __quod_require_readable(s, n);
  while (n > 0)
    if (s[--n] == (byte)c) return s + n;
  return 0;
}

size_t
strlen(const byte *s) {
  size_t n = 0;
  while (s[n]) n++;
  return n;
}

size_t
strnlen(const byte *s, size_t most) {
  size_t n = 0;
  while (n < most && s[n]) n++;
  return n;
}

byte *
stpcpy(byte *to, const byte *from) {
  size_t n = strlen(from);
  memcpy(to, from, n + 1);
  return to + n;
}

byte *
strcpy(byte *to, const byte *from) {
  memcpy(to, from, strlen(from) + 1);
  return to;
}

byte *
stpncpy(byte *to, const byte *from, size_t size) {
  size_t n = strnlen(from, size);
  memcpy(to, from, n);
  memset(to + n, 0, size - n);
  return to + n;
}

byte *
strncpy(byte *to, const byte *from, size_t size) {
  stpncpy(to, from, size);
  return to;
}

byte *
strcat(byte *to, const byte *from) {
  strcpy(to + strlen(to), from);
  return to;
}

byte *
strncat(byte *to, const byte *from, size_t most) {
  byte *end = to + strlen(to);
  size_t n = strnlen(from, most);
  memcpy(end, from, n);
  end[n] = 0;
  return to;
}

size_t
strlcpy(byte *to, const byte *from, size_t size) {
  size_t length = strlen(from);
  if (size > 0) {
    size_t n = length < size ? length : size - 1;
    memcpy(to, from, n);
    to[n] = 0;
  }
  return length;
}

size_t
strlcat(byte *to, const byte *from, size_t size) {
  size_t n = strnlen(to, size);
  return n + strlcpy(to + n, from, size - n);
}

int
strcmp(const byte *a, const byte *b) {
  for (size_t i = 0;; i++) {
    byte x = a[i], y = b[i];
    if (x != y || !x) return x - y;
  }
}

int
strcoll(const byte *a, const byte *b) { return strcmp(a, b); }

int
strncmp(const byte *a, const byte *b, size_t n) {
  for (size_t i = 0; i < n; i++) {
    byte x = a[i], y = b[i];
    if (x != y || !x) return x - y;
  }
  return 0;
}

int
strncasecmp(const byte *a, const byte *b, size_t n) {
  for (size_t i = 0; i < n; i++) {
    byte x = tolower(a[i]), y = tolower(b[i]);
    if (x != y || !x) return x - y;
  }
  return 0;
}

int
strcasecmp(const byte *a, const byte *b) { return strncasecmp(a, b, -1); }

const byte *
strchrnul(const byte *s, int c) {
  for (size_t i = 0;; i++) {
    byte x = s[i];
    if (x == (byte)c || !x) return s + i;
  }
}

const byte *
strchr(const byte *s, int c) {
  for (size_t i = 0;; i++) {
    byte x = s[i];
    if (x == (byte)c) return s + i;
    if (!x) return 0;
  }
}

const byte *
strrchr(const byte *s, int c) {
  const byte *last = 0;
  for (size_t i = 0;; i++) {
    byte x = s[i];
    if (x == (byte)c) last = s + i;
    if (!x) return last;
  }
}

const byte *
strstr(const byte *text, const byte *word) {
  size_t n = strlen(word);
  for (size_t i = 0;; i++) {
    if (!strncmp(text + i, word, n)) return text + i;
    if (!text[i]) return 0;
  }
}

size_t
strspn(const byte *s, const byte *set) {
  size_t n = 0;
  while (s[n] && strchr(set, s[n])) n++;
  return n;
}

size_t
strcspn(const byte *s, const byte *set) {
  size_t n = 0;
  while (s[n] && !strchr(set, s[n])) n++;
  return n;
}

const byte *
strpbrk(const byte *s, const byte *set) {
  s += strcspn(s, set);
  return *s ? s : 0;
}

byte *
strtok_r(byte *s, const byte *separators, byte **rest) {
  if (!s) s = *rest;
  s += strspn(s, separators);
  byte *end = s + strcspn(s, separators), *token = *s ? s : 0;
  if (*end) *end++ = 0;
  *rest = end;
  return token;
}

static byte *strtok_rest;

byte *
strtok(byte *s, const byte *separators) {
  byte *rest = strtok_rest, *token = strtok_r(s, separators, &rest);
  strtok_rest = rest;
  return token;
}

byte *
strsep(byte **rest, const byte *separators) {
  byte *token = *rest;
  if (!token) return 0;
  byte *end = token + strcspn(token, separators);
  *rest = *end ? end + 1 : 0;
  if (*end) *end = 0;
  return token;
}

static byte *duplicate(const byte *s, size_t n) {
  byte *copy = malloc(n + 1);
  if (copy) {
    memcpy(copy, s, n);
    copy[n] = 0;
  }
  return copy;
}

byte *
strdup(const byte *s) { return duplicate(s, strlen(s)); }

byte *
strndup(const byte *s, size_t most) { return duplicate(s, strnlen(s, most)); }

const byte *
strcasestr(const byte *text, const byte *word) {
  size_t n = strlen(word);
  for (size_t i = 0;; i++) {
    if (!strncasecmp(text + i, word, n)) return text + i;
    if (!text[i]) return 0;
  }
}

const byte *
memmem(const byte *text, size_t size, const byte *word, size_t n) {
  if (n > size) return 0;
  __quod_require_readable(text, size);
  for (size_t i = 0; i <= size - n; i++)
    if (!memcmp(text + i, word, n)) return text + i;
  return 0;
}

byte *
memccpy(byte *to, const byte *from, int c, size_t n) {
  const byte *last = memchr(from, c, n);
  size_t count = last ? last - from + 1 : n;
  memcpy(to, from, count);
  return last ? to + count : 0;
}

size_t
strxfrm(byte *to, const byte *from, size_t size) {
  size_t length = strlen(from);
  if (length < size) memcpy(to, from, length + 1);
  else if (size > 0) __quod_write_any(to, size);
  return length;
}

size_t
wcslen(const wchar_t *s) {
  size_t n = 0;
  while (s[n]) n++;
  return n;
}

wchar_t *
wcscpy(wchar_t *to, const wchar_t *from) { return memcpy(to, from, (wcslen(from) + 1) * sizeof *to); }

int
wcscmp(const wchar_t *a, const wchar_t *b) {
  for (size_t i = 0;; i++) {
    wchar_t x = a[i], y = b[i];
    if (x != y || !x) return (x > y) - (x < y);
  }
}

int
wcsncmp(const wchar_t *a, const wchar_t *b, size_t n) {
  for (size_t i = 0; i < n; i++) {
    wchar_t x = a[i], y = b[i];
    if (x != y || !x) return (x > y) - (x < y);
  }
  return 0;
}

wchar_t *
wcscat(wchar_t *to, const wchar_t *from) {
  wcscpy(to + wcslen(to), from);
  return to;
}

const wchar_t *
wcschr(const wchar_t *s, wchar_t c) {
  for (size_t i = 0;; i++) {
    wchar_t x = s[i];
    if (x == c) return s + i;
    if (!x) return 0;
  }
}
