// options: --engine run --checks leak
#include <stdlib.h>

int main(void) {
    char *block = malloc(1); // refuted: leak
    if (!block) return 0;
    block = 0;
    for (;;) {}
}
