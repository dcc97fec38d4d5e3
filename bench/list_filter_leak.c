// A filter unlinks the negative nodes, but frees only the first.
// expect: refuted
// unwind: 5
#include "inputs.h"
#include "list.h"

int main(void) {
    struct node *list = build(4), *removed = NULL;
    for (struct node **link = &list; *link;) {
        struct node *node = *link;
        if (node->value >= 0) {
            link = &node->next;
            continue;
        }
        *link = node->next;
        if (!removed)
            removed = node;
    }
    free(removed);
    destroy(list);
    return 0;
}
