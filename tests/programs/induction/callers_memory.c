// Loops over memory that the caller's pointers lead to rest only on the entry's assumption.
// options: --engine induction --checks pointer,division
#include <stddef.h>
struct node { int key; struct node *next; };
struct buffer { char *bytes; size_t size; };

void clear(struct buffer *buffer) {
    for (size_t i = 0; i < buffer->size; i++) // conditional: pointer
        buffer->bytes[i] = 0; // conditional: pointer
}

int contains(const struct node *list, int key) {
    for (; list; list = list->next) // conditional: pointer
        if (list->key == key) return 1; // conditional: pointer
    return 0;
}
