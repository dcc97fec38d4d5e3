// options: --checks -uninit
// options: --checks -uninit --data-model ILP32
// default: never-refuted
// reproduce: yes
#include <assert.h>
#include <stdlib.h>

#define DECLARE(name) register int name

static int peek(void) {
    short cells[3], (*rows)[3] = &cells;
    return (*rows)[1];
}

int main(void) {
    DECLARE(hidden);
    int *spare = malloc(4), *block = malloc(8), hits = 0;
    for (int i = 0, step; i < 2; i++) hits += step == 5;
    if (spare && block && hits == 2 && hidden == -2 && peek() == 1)
        assert(block[1] == 0); // refuted: assert
    free(spare), free(block);
}
