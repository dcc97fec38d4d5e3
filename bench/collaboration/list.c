// A singly linked list, for the experiment on tests guided by proofs. As in the talk, `equals`,
// `contains` and `reverse` have no invariants. A line `seeded: CHECK` names an error that was put in.
#include <stddef.h>

struct node {
    int value;
    struct node *next;
};

struct list {
    struct node *head;
    int size;
};

/*@ predicate chain(struct node *p, integer n) =
        n <= 0 ? p == \null : \valid(p) && chain(p->next, n - 1);
    predicate is_list(struct list *l) = \valid(l) && l->size >= 0 && chain(l->head, l->size);
    predicate has(struct node *p, integer n, integer v) =
        n > 0 && (p->value == v || has(p->next, n - 1, v));
    predicate same(struct node *p, struct node *q, integer n) =
        n <= 0 || (p->value == q->value && same(p->next, q->next, n - 1));
    predicate ascends(struct node *p, integer n) =
        n <= 1 || (p->value <= p->next->value && ascends(p->next, n - 1));
    predicate at_most(struct node *p, integer n, integer v) =
        n <= 0 || (p->value <= v && at_most(p->next, n - 1, v));
    logic integer within(struct node *p, integer n, integer low, integer high) =
        n <= 0 ? 0 : (low <= p->value <= high ? 1 : 0) + within(p->next, n - 1, low, high);
    logic integer element(struct node *p, integer k) = k <= 0 ? p->value : element(p->next, k - 1); */

/*@ requires is_list(l);
    ensures \result == l->size; */
int length(struct list *l) {
    int count = 0;
    /*@ loop invariant 0 <= count <= l->size && chain(p, l->size - count); */
    for (struct node *p = l->head; p != NULL; p = p->next) count++;
    return count;
}

/*@ requires is_list(l);
    ensures \result == (0 <= index < l->size ? element(l->head, index) : otherwise); */
int get(struct list *l, int index, int otherwise) {
    if (index < 0) return otherwise;
    if (index >= l->size) return otherwise;
    struct node *p = l->head;
    /*@ loop invariant 0 <= i <= index && chain(p, l->size - i);
        loop invariant element(p, index - i) == element(l->head, index); */
    for (int i = 0; i < index; i++) p = p->next;
    return p->value;
}

/*@ requires is_list(l);
    ensures \result == within(l->head, l->size, low, high); */
int count_within(struct list *l, int low, int high) {
    int count = 0;
    struct node *p = l->head;
    /*@ loop invariant 0 <= count <= i <= l->size && chain(p, l->size - i);
        loop invariant count + within(p, l->size - i, low, high) == within(l->head, l->size, low, high); */
    for (int i = 0; i < l->size; i++, p = p->next) {
        if (p->value < low) continue;
        if (p->value <= high) count++;
    }
    return count;
}

/*@ requires is_list(l);
    ensures \result != 0 <==> ascends(l->head, l->size); */
int is_sorted(struct list *l) {
    struct node *p = l->head;
    if (p == NULL) return 1;
    /*@ loop invariant 1 <= left <= l->size && chain(p, left);
        loop invariant ascends(p, left) <==> ascends(l->head, l->size); */
    for (int left = l->size; left > 1; left--, p = p->next)
        if (p->value > p->next->value) return 0;
    return 1;
}

/*@ requires is_list(l);
    ensures \result != 0 <==> at_most(l->head, l->size, limit); */
int all_at_most(struct list *l, int limit) {
    struct node *p = l->head;
    /*@ loop invariant 0 <= left <= l->size && chain(p, left);
        loop invariant at_most(p, left, limit) <==> at_most(l->head, l->size, limit); */
    for (int left = l->size; left > 0; left--, p = p->next)
        if (p->value > limit) return 0;
    return 1;
}

/*@ requires is_list(l);
    ensures \result != \null ==> \result->value == v;
    ensures \result == \null ==> !has(l->head, l->size, v); */
struct node *find(struct list *l, int v) {
    struct node *p = l->head;
    /*@ loop invariant 0 <= left <= l->size && chain(p, left);
        loop invariant has(l->head, l->size, v) ==> has(p, left, v); */
    for (int left = l->size; left > 0; left--, p = p->next)
        if (p->value == v) return p;
    return NULL;
}

/*@ requires is_list(a) && is_list(b);
    ensures -1 <= \result <= 1;
    ensures \result == 0 ==> a->size == b->size && same(a->head, b->head, a->size); */
int compare(struct list *a, struct list *b) {
    if (a->size < b->size) return -1;
    if (a->size > b->size) return 1;
    struct node *p = a->head, *q = b->head;
    /*@ loop invariant 0 <= left <= a->size && chain(p, left) && chain(q, left);
        loop invariant same(p, q, left) ==> same(a->head, b->head, a->size); */
    for (int left = a->size; left > 0; left--, p = p->next, q = q->next) {
        if (p->value < q->value) return -1;
        if (p->value > q->value) return 1;
    }
    return 0;
}

/*@ requires is_list(a) && is_list(b);
    ensures \result != 0 <==> a->size == b->size && same(a->head, b->head, a->size); */
int equals(struct list *a, struct list *b) {
    struct node *p = a->head, *q = b->head;
    for (; p != NULL && q != NULL; p = p->next, q = q->next)
        if (p->value != q->value) return 0;
    return p == NULL; // seeded: equals.ensures.1
}

/*@ requires is_list(l);
    ensures \result != 0 <==> has(l->head, l->size, v); */
int contains(struct list *l, int v) {
    for (struct node *p = l->head; p != NULL; p = p->next)
        if (p->value == v) return 1;
    return 0;
}

/*@ requires is_list(l);
    ensures is_list(l) && l->size == \old(l->size);
    ensures l->size > 0 ==> element(l->head, l->size - 1) == \old(l->head->value); */
void reverse(struct list *l) {
    struct node *done = NULL, *p = l->head;
    while (p != NULL) {
        struct node *next = p->next;
        p->next = done;
        done = p;
        p = next;
    }
    l->head = done;
}
