// options: --engine bmc
#include <assert.h>
#include <stdlib.h>
_Bool __VERIFIER_nondet_bool(void);
struct node { int value; struct node *next; };

static void release(struct node *list) {
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
}

int main(void) {
    struct node *list = 0;
    int length = 0;
    while (length < 4 && __VERIFIER_nondet_bool()) {
        struct node *node = malloc(sizeof *node); // proved: leak
        if (!node) break;
        *node = (struct node){length++, list};
        list = node;
    }
    assert(!list || list->value == length - 1); // proved: assert
    release(list);
}
