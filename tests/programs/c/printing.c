// What the output functions read is checked.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int __VERIFIER_nondet_int(void);

static void log_well(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vfprintf(stderr, format, list); // proved: pointer, uninit
    va_end(list);
}

static void log_badly(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list); // refuted: pointer
    va_end(list);
}

int main(void) {
    char unended[3] = "abc", unwritten[4], *freed = strdup("x");
    const char *format = "%d %s\n";
    int count;
    if (!freed) return 1;
    printf("%s %.3s %*.*s %%s %f\n", freed, unended, 9, 2, unended, 1.0); // proved: pointer
    printf(format, 1, freed); // proved: pointer
    printf("%s\n", strerror(2)); // proved: pointer
    log_well("%lld %5.1f %s %.3s\n", 1LL, 2.0, freed, unended);
    printf("ab%n", &count);
    perror(NULL);
    free(freed);
    printf("%p %d\n", (void *)freed, count);
    switch (__VERIFIER_nondet_int()) {
    case 0: printf("%d %s\n", 1, freed); break; // refuted: pointer
    case 1: puts(unended); break; // refuted: pointer
    case 2: fputs(unwritten, stdout); break; // refuted: uninit; never-refuted: pointer
    case 3: fprintf(stderr, "%.4s", unended); break; // refuted: pointer
    case 4: printf("%s %d\n", "one"); break; // refuted: pointer
    case 5: printf("%s\n", count); break; // refuted: pointer
    case 6: printf(format, 1, freed); break; // refuted: pointer
    case 7: log_badly("%d %s\n", 1, freed); break;
    case 8: perror(freed); break; // refuted: pointer
    }
}
