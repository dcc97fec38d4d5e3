// options: --engine abstract
#include <stdlib.h>
#include "_inputs.h"

void freed_each_round(void) {
    while (any()) {
        int *p = malloc(sizeof *p); // proved: leak
        if (p) *p = 1; // proved: pointer
        free(p); // proved: free
    }
}

void kept_on_one_path(void) {
    int *p = malloc(sizeof *p); // never-proved: leak
    if (any()) free(p);
}

void only_the_last_is_freed(void) {
    int *p = NULL;
    while (any()) p = malloc(sizeof *p); // never-proved: leak
    free(p); // proved: free
}

void lost_in_an_endless_run(void) {
    int *p = malloc(sizeof *p); // never-proved: leak
    p = NULL;
    for (;;) {}
}

void unchecked(void) {
    int *p = malloc(sizeof *p);
    *p = 1; // never-proved: pointer
    free(p);
}

void used_after_free(void) {
    int *p = malloc(sizeof *p), *q = p; // never-refuted: leak
    if (!p) return;
    if (any()) free(p);
    *q = 1; // never-proved: pointer
    free(q); // never-refuted: free
}

void freed_twice(void) {
    int *p = malloc(sizeof *p);
    free(p);
    free(p); // never-proved: free
}

void freed_inside(void) {
    int *p = malloc(2 * sizeof *p);
    if (p) free(p + 1); // never-proved: free
}

static void *checked(size_t size) {
    void *p = malloc(size); // proved: leak
    if (!p) exit(1);
    return p;
}

struct buffer {
    char *bytes;
};

void one_site_two_objects(void) {
    struct buffer *b = checked(sizeof *b);
    b->bytes = checked(100);
    b->bytes[99] = 0; // proved: pointer
    free(b->bytes); // proved: free
    free(b);
}

void holder_freed_first(void) {
    struct buffer *b = malloc(sizeof *b);
    if (!b) return;
    b->bytes = malloc(100); // never-proved: leak
    free(b);
}

static void free_at_depth(int *p, int depth) {
    if (depth > 0) free_at_depth(p, depth - 1);
    else free(p);
}

void freed_by_a_recursion(int depth) {
    int *p = malloc(sizeof *p); // never-refuted: leak
    if (!p) return;
    free_at_depth(p, depth);
    *p = 1; // never-proved: pointer
}

struct node {
    struct node *next;
    int value;
};

int every_node_is_written(void) {
    struct node *list = NULL;
    while (any()) {
        struct node *n = malloc(sizeof *n); // never-proved: leak
        if (!n) break;
        n->next = list, n->value = 1;
        list = n;
    }
    int last = 0;
    for (struct node *n = list; n; n = n->next) last = n->value; // proved: pointer, uninit
    return last;
}
