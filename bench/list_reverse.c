// Reversing a list twice restores it, and loses no node.
// expect: proved
// unwind: 6
#include "inputs.h"
#include "list.h"

static struct node *reverse(struct node *list) {
    struct node *reversed = NULL;
    while (list) {
        struct node *next = list->next;
        list->next = reversed;
        reversed = list;
        list = next;
    }
    return reversed;
}

int main(void) {
    struct node *list = build(5);
    assert(reverse(reverse(list)) == list);
    destroy(list);
    return 0;
}
