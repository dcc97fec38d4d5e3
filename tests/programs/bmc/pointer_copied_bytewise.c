// options: --engine bmc
#include <assert.h>
struct box { int *content; };
void open_box(struct box *);

int main(void) {
    int x = 0;
    struct box box = {&x}, copy;
    for (unsigned i = 0; i < sizeof box; i++) ((char *)&copy)[i] = ((char *)&box)[i];
    open_box(&copy);
    assert(x == 0); // never-proved: assert
}
