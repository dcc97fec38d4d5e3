// options: --engine abstract --domain intervals --widening plain --narrowing off
// options: --engine abstract --domain sets --order kleene
// default: never-refuted
#include <assert.h>

int main(void) {
    int x = 0;
    while (x < 5) x++;
    assert(x == 5); // open: assert
}
