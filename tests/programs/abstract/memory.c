// options: --engine abstract
#include <assert.h>
#include <string.h>
#include "_inputs.h"

static const unsigned char days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

void table_bounds_what_is_loaded(unsigned month) {
    char calendar[32], shorter[31];
    calendar[days[month % 12]] = 1; // proved: pointer
    shorter[days[month % 12]] = 1; // never-proved: pointer
}

struct stack {
    int top, items[16];
};

static void push(struct stack *s, int item) {
    if (s->top < 16) s->items[s->top++] = item; // proved: pointer, overflow
}

void fields_stay_apart(void) {
    struct stack s = {0};
    while (any()) push(&s, any());
    assert(s.top >= 0 && s.top <= 16); // proved: assert
    assert(s.top < 16); // never-proved: assert
}

void aliases(int which) {
    int a = 1, b = 1, *p = which ? &a : &b;
    *p = 2;
    assert(*p == 2 && a <= 2); // proved: assert
    assert(a == 1); // never-proved: assert
}

void a_test_is_about_the_old_contents(int i, int j) {
    int a[4] = {0, 1, 2, 3};
    require(0 <= i && i < 4 && 0 <= j && j < 4 && a[i] < 2);
    assert(a[i] < 2); // proved: assert
    a[j] = 3;
    assert(a[i] < 2); // never-proved: assert
}

void part_of_a_word(int i) {
    unsigned word = 1;
    require(0 <= i && i < 4);
    ((char *)&word)[i] = 1;
    assert(word == 1); // never-proved: assert
}

int copies_keep_what_is_unwritten(void) {
    struct { int x, y; } a, b = {0, 0};
    a.x = 5;
    memcpy(&b, &a, sizeof a);
    assert(b.x == 5); // proved: assert, uninit
    return b.y; // never-proved: uninit
}

int fills(int n) {
    int a[100], b[100];
    require(0 <= n && n < 100);
    memset(a, 0, sizeof a);
    memset(b, 0, n * sizeof *b);
    assert(a[n] == 0); // proved: assert, uninit
    return b[n]; // never-proved: uninit
}

int out_of_scope(void) {
    int first = 0, *last = &first, seen = 0;
    while (any()) {
        int fresh = 1;
        seen = *last; // never-proved: pointer; never-refuted: uninit
        last = &fresh;
    }
    return seen;
}

int shared[2];

void unknown_pointers(int *p) {
    shared[1] = 1;
    *p = 2; // never-proved: pointer
    assert(shared[1] == 1); // never-proved: assert
}

void fixed_addresses(void) {
    *(int *)0x1000 = 1; // never-proved: pointer
}

void read_into(int *);

void unknown_functions_write(void) {
    int x = 0;
    read_into(&x);
    assert(x == 0); // never-proved: assert
}
