// options: _linking.c
#include <assert.h>

extern int shared, sizes[];
int tentative;
static int private = 1;
static int which(void) { return 1; }
__attribute__((weak)) int hook(void) { return 1; }
int renamed(void) __asm__("other_which");
int also_which(void) __attribute__((alias("which")));
int *address_of_shared(void);
inline int twice(int x) { return 2 * x; }

int main(void) {
    *address_of_shared() += 1;
    assert(shared == 8 && tentative == 3 && private == 1);
    assert(which() == 1 && also_which() == 1 && renamed() == 2 && hook() == 2 && twice(2) == 4);
    assert(sizes[1] == 5);
    return sizes[2]; // refuted: pointer
}
