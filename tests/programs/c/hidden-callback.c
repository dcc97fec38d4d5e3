// A function that reaches code with no body in a `void *` may be called from there.
#include <assert.h>

struct task { void *run; };

void fill(int *);
void submit(struct task *);

static void handler(void) { assert(0); } // open: assert

int main(void) {
    int x, y = 1;
    struct task task = {(void *)handler};
    fill(&x);
    assert(y == 1); // proved: assert
    submit(&task);
}
