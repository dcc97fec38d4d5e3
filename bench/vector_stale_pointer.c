// A pointer into a vector is kept while the vector grows.
// expect: refuted
// unwind: 5
#include "inputs.h"
#include <stdlib.h>

struct vector {
    int *items;
    size_t length, capacity;
};

static int *push(struct vector *vector, int item) {
    if (vector->length == vector->capacity) {
        vector->capacity = vector->capacity ? 2 * vector->capacity : 2;
        vector->items = realloc(vector->items, vector->capacity * sizeof(int));
        if (!vector->items)
            abort();
    }
    vector->items[vector->length] = item;
    return &vector->items[vector->length++];
}

int main(void) {
    struct vector vector = {NULL, 0, 0};
    int *largest = push(&vector, any_int());
    for (int i = 0; i < 4; i++) {
        int *added = push(&vector, any_int());
        if (*added > *largest)
            largest = added;
    }
    free(vector.items);
    return 0;
}
