// options: --engine abstract
// options: --engine abstract --data-model ILP32
// default: never-refuted
#include <assert.h>
#include "_inputs.h"

void weighted_sum(void) {
    int n = any(), x = n, y = 0;
    require(n >= 0);
    while (x >= 2) x -= 2, y++; // proved: overflow
    assert(x + 2 * y == n); // proved: assert, overflow
    assert(x + 3 * y == n); // never-proved: assert
}

void an_equation_survives_wrapping(void) {
    unsigned n = any(), x = n, y = 0, z = 0;
    while (any()) {
        if (any()) x -= 2, y++;
        else x -= 5, z++;
    }
    assert(x + 2 * y + 5 * z == n); // proved: assert
    assert(x + 2ull * y + 5ull * z == n); // never-proved: assert
}

void many_counters(void) {
    unsigned a = 0, b = 0, c = 0, d = 0, e = 0, all = 0;
    while (any()) {
        switch (any()) {
        case 0: a++; break;
        case 1: b++; break;
        case 2: c++; break;
        case 3: d++; break;
        default: e++;
        }
        all++;
    }
    assert(a + b + c + d + e == all); // proved: assert
    assert(a <= all); // never-proved: assert
}

void a_loop_may_have_no_round(void) {
    int n = any(), i = 0;
    while (i < n) i++; // proved: overflow
    assert(i == n || n < 0); // proved: assert
    assert(i == n); // never-proved: assert
}

void moving_together(void) {
    int n = any(), budget = any(), spent = 0;
    require(n >= 1 && budget >= n);
    while (spent < n) spent++, budget--; // proved: overflow
    assert(budget >= 0); // proved: assert
    assert(budget >= 1); // never-proved: assert
}

void a_few_values(void) {
    int state = 1;
    while (any()) state = state == 1 ? 10 : state == 10 ? 14 : 1;
    assert(state != 5); // proved: assert
    assert(state != 14); // never-proved: assert
}

void either_exit(void) {
    int x = any(), y = any();
    while (x < 100 && y > 0) {
        if (any()) x++;
        else y--;
    }
    assert(x >= 100 || y <= 0); // proved: assert
    assert(x >= 100); // never-proved: assert
}

void every_other_round(void) {
    int k = any(), n = 0;
    require(k >= 0 && k <= 1000000);
    for (int i = 0; i < 2 * k; i++)
        if (i % 2 == 0) n++; // proved: overflow
    assert(n == k); // proved: assert
    assert(n < k); // never-proved: assert
}

static int depth;

static void descend(int n) {
    if (n > 0) depth = 1, descend(n - 1);
}

void recursion_may_write_globals(void) {
    depth = 0;
    while (any()) descend(any());
    assert(depth == 0); // never-proved: assert
}
