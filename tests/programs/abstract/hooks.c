// options: --engine abstract
#include <stdlib.h>

struct node { struct node *next; char *name; int count; };
static struct { void *(*allocate)(size_t); void (*release)(void *); } hooks = {malloc, free};
static void (*release)(void *) = free;

void use_hooks(void *(*allocate)(size_t)) { hooks.allocate = allocate; }

int rename_last(struct node *list) {
    while (list->next) list = list->next; // conditional: pointer, uninit
    char *name = hooks.allocate(1); // never-refuted: pointer, leak
    if (!name) return 0;
    name[0] = 0; // conditional: pointer
    release(list->name); // conditional: pointer, free, uninit
    list->name = name; // conditional: pointer
    return 1;
}
