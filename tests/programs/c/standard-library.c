// options: --data-model LP64
// options: --data-model ILP32
// Numbers in text, sorting and searching.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

int __VERIFIER_nondet_int(void);

static int by_value(const void *a, const void *b) {
    int x = *(const int *)a, y = *(const int *)b;
    return (x > y) - (x < y);
}

static int by_difference(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b; // refuted: overflow
}

int main(void) {
    const char *text = " -0x1fz";
    char *end, unended[2] = "12";
    assert(atoi(" \t-42x") == -42 && atol("+7") == 7 && atoi("") == 0);
    assert(strtol(text, &end, 0) == -31 && end == text + 6 && strtol("017", NULL, 0) == 15);
    assert(strtol(text + 6, &end, 10) == 0 && end == text + 6 && strtol("z", NULL, 36) == 35);
    assert(strtoul("-1", NULL, 10) == ULONG_MAX);
    assert(strtoll("-9223372036854775808", NULL, 10) == LLONG_MIN && errno == 0);
    assert(strtoll("9223372036854775808", NULL, 10) == LLONG_MAX && errno == ERANGE);
    assert(strtoull("18446744073709551616", NULL, 10) == ULLONG_MAX);
    assert(htons(0x1234) == 0x3412 && ntohl(1) == 1 << 24);
    assert(strcasestr(text, "X1F") == text + 3 && memmem(text, 7, "fz", 2) == text + 5);
    assert(wcslen(L"ab") == 2 && !wcscmp(wcscpy((wchar_t[3]){0}, L"ab"), L"ab"));
    assert(div(-7, 2).quot == -3 && lldiv(-7, 2).rem == -1);

    int a[3] = {__VERIFIER_nondet_int(), 5, __VERIFIER_nondet_int()}, key = 5;
    qsort(a, 3, sizeof *a, by_value); // proved: pointer
    assert(a[0] <= a[1] && a[1] <= a[2]); // proved: assert
    assert(bsearch(&key, a, 3, sizeof *a, by_value)); // proved: assert
    switch (__VERIFIER_nondet_int()) {
    case 0: assert(a[1] == 5); break; // refuted: assert
    case 1: qsort(a, 3, sizeof *a, by_difference); break;
    case 2: qsort(a, sizeof a, sizeof *a, by_value); break; // refuted: pointer
    case 3: return div(1, a[0]).quot; // refuted: division
    case 4: { int empty[a[0] > 0]; return sizeof empty; } // refuted: pointer
    case 5: return atoi(unended); // refuted: pointer
    }
}
