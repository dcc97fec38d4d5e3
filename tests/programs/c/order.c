// reproduce: yes
// Where C leaves the order of evaluation open, it is gcc's.
#include <assert.h>
#include <stdlib.h>

static int at, *pool;

static int advance(void) { return ++at; }
static void *advanced(void) { advance(); return &at; }
static int same(int x) { return x; }

static int grow(void) {
    int *larger = realloc(pool, 2 * sizeof *pool);
    if (!larger) exit(1);
    pool = larger;
    return 1;
}

int main(void) {
    int a[8] = {0}, *p[8] = {0};
    a[at] = advance();
    a[at] = same(advance());
    p[at] = advanced();
    a[at] = advance() + 1;
    assert(a[0] == 1 && a[2] == 2 && p[2] && a[4] == 5); // proved: assert
    assert(at + advance() == 10 && at - advance() == -1); // proved: assert

    pool = malloc(sizeof *pool);
    if (!pool) return 1;
    pool[0] = grow(); // refuted: pointer
    free(pool);
}
