// Linked lists of arbitrary values.
#include <stdlib.h>

struct node {
    struct node *next;
    int value;
};

static struct node *build(int count) {
    struct node *list = NULL;
    for (int i = 0; i < count; i++) {
        struct node *node = malloc(sizeof *node);
        if (!node)
            break;
        *node = (struct node){list, any_int()};
        list = node;
    }
    return list;
}

static void destroy(struct node *list) {
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
}
