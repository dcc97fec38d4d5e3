// Each fault needs a node that only a skipped round reaches to be the same as itself.
// options: --engine induction --checks assert --timeout 2
#include <assert.h>
struct node { int key; struct node *next; };

void meet(struct node *list) {
    struct node *a = list, *b = list;
    unsigned n = 0;
    for (; a->next; n++) a = a->next, b = b->next;
    assert(n < 1000 || a != b); // never-proved: assert
}

void overwrite(struct node *list) {
    struct node *a = list, *b = list;
    unsigned n = 0;
    for (; a->next; n++) a = a->next, b = b->next;
    int before = b->key;
    a->key = ~before;
    assert(n < 1000 || b->key == before); // never-proved: assert
}
