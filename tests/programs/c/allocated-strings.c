// reproduce: yes
// `getline` and `asprintf` give blocks that must be freed.
#define _GNU_SOURCE
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

int main(void) {
    char *line = NULL, *first;
    size_t capacity = 0;
    switch (__VERIFIER_nondet_int()) {
    case 0: {
        ssize_t length = getline(&line, &capacity, stdin); // proved: leak
        if (length >= 0) assert(line[length] == 0 && capacity > length); // proved: assert, pointer
        if (length >= 0) assert(line[length - 1] != 'x'); // refuted: assert
        free(line); // proved: free
        break;
    }
    case 1:
        getline(&line, &capacity, stdin);
        first = line;
        if (getline(&line, &capacity, stdin) > 0) *first = 0; // refuted: pointer
        free(line);
        break;
    case 2:
        if (asprintf(&line, "%d", 1) >= 0) free(line); // proved: leak, free
        break;
    case 3:
        if (asprintf(&line, "%d", 1) >= 0) line = NULL; // refuted: leak
    }
}
