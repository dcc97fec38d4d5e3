// options: --data-model LP64
// options: --data-model ILP32
// default: never-refuted
// reproduce: yes
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *name = strdup("name"), *first = malloc(8);
    if (!name || !first) return free(name), free(first), 0;
    int *second = malloc(sizeof *second);
    *second = 1; // refuted: pointer
    free(second), free(first), free(name);
}
