// The loop that frees a list reads each node's link after freeing the node.
#include <stdlib.h>

struct node {
    struct node *next;
    int value;
};

static struct node *push(struct node *list, int value) {
    struct node *node = malloc(sizeof *node);
    if (!node)
        abort();
    *node = (struct node){list, value};
    return node;
}

static void destroy(struct node *list) {
    for (struct node *node = list; node; node = node->next)
        free(node);
}

int main(void) {
    destroy(push(NULL, 1));
    return 0;
}
