// options: --engine abstract
#include <assert.h>
#include "_inputs.h"

static int twice(int x) { return 2 * x; } // proved: overflow
static int is_digit(int c) { return c >= '0' && c <= '9'; }

int each_call_has_its_context(void) {
    assert(twice(3) == 6 && twice(-500) == -1000); // proved: assert
    return 0;
}

int conditions_travel(int c, int n) {
    int counts[10] = {0};
    require(0 <= n && n < 10);
    if (is_digit(c)) counts[c - '0']++; // proved: pointer, overflow
    return counts[n]; // proved: pointer
}

int a_condition_is_about_the_old_value(int n) {
    int counts[10] = {0}, fits = 0 <= n && n < 10;
    n = n / 2 + 6;
    require(fits);
    return counts[n]; // never-proved: pointer
}

static int count(int n) { return n == 0 ? 0 : count(n - 1) + 1; } // proved: overflow
static int count_broken(int n) { return n == 0 ? 1 : count_broken(n - 1) + 1; } // never-proved: overflow

void recursion(int n) {
    require(n >= 0);
    assert(count(n) == n); // proved: assert
    assert(count_broken(n) == n); // never-proved: assert
}

static int is_odd(int n);
static int is_even(int n) { return n == 0 ? 1 : is_odd(n - 1); } // proved: overflow
static int is_odd(int n) { return n == 0 ? 0 : is_even(n - 1); }

void mutual_recursion(int n) {
    require(n >= 0);
    int even = is_even(n);
    assert(even == 0 || even == 1); // proved: assert
    assert(even == 1); // never-proved: assert
}

static int deepest;

static void descend(int depth) {
    int mine = depth;
    if (depth > deepest) deepest = depth;
    if (depth < 50) descend(depth + 1);
    assert(mine == depth); // proved: assert
}

void recursion_changes_globals(void) {
    deepest = 0;
    descend(0);
    assert(deepest < 50); // never-proved: assert
}

static int capped(unsigned n) {
    if (n == 0) return 0;
    int more = capped(n - 1) + 1; // proved: overflow
    if (more > 5) return 5;
    return more;
}

void a_result_stops_at_its_cap(unsigned n) {
    assert(capped(n) <= 5); // proved: assert
    assert(capped(n) < 5); // never-proved: assert
}
