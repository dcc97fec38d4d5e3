// options: --engine abstract
#include "_inputs.h"

static void scramble(char *text, int length) {
    for (int i = 0; i < length; i++) text[i] = __VERIFIER_nondet_char();
}

int terminated(int n) {
    require(n > 0);
    char text[n], *end = text;
    scramble(text, n);
    text[n - 1] = 0;
    while (*end) end++; // proved: pointer, uninit
    return end - text;
}

int terminator_overwritten(int n, int at) {
    require(n > 0 && 0 <= at && at < n);
    char text[n], *end = text;
    scramble(text, n);
    text[n - 1] = 0;
    text[at] = 'x';
    while (*end) end++; // never-proved: pointer; never-refuted: uninit
    return 0;
}

int steps_over_the_terminator(int n) {
    require(n > 0);
    char text[n], *end = text;
    scramble(text, n);
    text[n - 1] = 0;
    while (*end) end += 2; // never-proved: pointer; never-refuted: uninit
    return 0;
}

void copy_fits(void) {
    char buffer[6], *to = buffer;
    const char *from = "hello";
    while ((*to++ = *from++)) {} // proved: pointer
}

void copy_does_not_fit(void) {
    char buffer[5], *to = buffer;
    const char *from = "hello";
    while ((*to++ = *from++)) {} // never-proved: pointer
}
