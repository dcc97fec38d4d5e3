// options: --data-model LP64
// options: --data-model ILP32
#include <assert.h>
#include <stdarg.h>

int __VERIFIER_nondet_int(void);

struct pair { char a; long b; };

static long long sum_list(const char *format, va_list list) {
    long long sum = 0;
    for (; *format; format++) {
        if (*format == 'i') sum += va_arg(list, int);
        if (*format == 'q') sum += va_arg(list, long long);
        if (*format == 'd') sum += (int)va_arg(list, double);
        if (*format == 'p') sum += *va_arg(list, int *);
        if (*format == 's') sum += va_arg(list, struct pair).b;
    }
    return sum;
}

static long long twice(const char *format, ...) {
    va_list list, again;
    va_start(list, format);
    va_copy(again, list);
    long long sum = sum_list(format, list) + sum_list(format, again);
    va_end(again);
    va_end(list);
    return sum;
}

static int last(int count, ...) {
    va_list list;
    va_start(list, count);
    int value = 0;
    while (count-- > 0) value = va_arg(list, int); // refuted: pointer
    va_end(list);
    return value;
}

int main(void) {
    int five = 5;
    assert(twice("iqdps", (char)1, 20LL, 300.5f, &five, (struct pair){0, 4000}) == 8652);
    assert(twice("") == 0);
    return last(__VERIFIER_nondet_int() ? 2 : 3, 1, 2);
}
