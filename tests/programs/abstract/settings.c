// options: --engine abstract --domain intervals --widening plain
// options: --engine abstract --domain intervals --narrowing off --order worklist
// options: --engine abstract --domain sets --set-size 6 --order round-robin
#include <assert.h>

int main(void) {
    int x = 0;
    while (x < 5) x++; // proved: overflow
    assert(x == 5); // proved: assert
}
