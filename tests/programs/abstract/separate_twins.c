// options: --engine abstract
// default: never-refuted
void free(void *);
void touch(void *);
struct node { struct node *next; char *name; int count; };

int after_free(struct node *list, int n) {
    struct node *other = list;
    while (n-- > 0) other = other->next;
    free(other);
    return list->next->next->count; // open: pointer
}

int own_null(struct node *list, int n) {
    struct node *other = list;
    while (n-- > 0) other = other->next;
    other->name = 0;
    return *list->next->next->name; // open: pointer
}

int by_index(struct node **all, int i) {
    free(all[i]);
    return all[1]->count // open: pointer
        | all[100]->count; // open: pointer
}

int overwritten(struct node *list, int i) {
    ((char *)list->next)[i] = 1;
    return *list->next->name; // open: pointer
}

int clobbered(struct node *list) {
    touch(list);
    return list->next->next->count; // open: pointer
}

int copied(struct node *a, struct node *b) {
    *a = *b;
    free(a->name);
    return *b->name; // open: pointer
}

void twice(struct node *list) {
    free(list->name);
    free(list->name); // open: free
}
