#include <assert.h>

int total;

//@ assigns \nothing;
void each(void (*visit)(int));

static void visit(int x) {
    assert(x > 0); // open: assert
}

int main(void) {
    each(visit);
    assert(total == 0); // proved: assert
    return 0;
}
