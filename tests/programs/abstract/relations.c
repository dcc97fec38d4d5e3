// options: --engine abstract
// options: --engine abstract --data-model ILP32
#include <assert.h>
#include <stdlib.h>
#include "_inputs.h"

int filled_then_read(int n) {
    require(n > 0 && n < 100000);
    int *a = malloc(n * sizeof *a), sum = 0;
    if (!a) return 0;
    for (int i = 0; i < n; i++) a[i] = i % 10; // proved: pointer
    for (int i = 0; i < n; i++) sum += a[i]; // proved: pointer, uninit, overflow
    free(a); // proved: free
    return sum;
}

int one_too_far(int n) {
    require(n > 0 && n < 100000);
    int a[n];
    for (int i = 0; i <= n; i++) a[i] = 0; // never-proved: pointer
    return 0;
}

int last_left_unwritten(int n) {
    require(n > 1 && n < 100000);
    int a[n];
    for (int i = 0; i < n - 1; i++) a[i] = 0;
    return a[n - 1]; // never-proved: uninit
}

int first_left_unwritten(int n) {
    require(n > 1 && n < 100000);
    int a[n];
    for (int i = 1; i < n; i++) a[i] = 0;
    return a[0]; // never-proved: uninit
}

void walk(size_t n) {
    long *a = calloc(n, sizeof *a);
    if (!a) return;
    for (long *p = a; p != a + n; p++) *p = 1; // proved: pointer
    free(a);
}

int search(int n, int key) {
    require(n > 0 && n < 100000000);
    int *a = calloc(n, sizeof *a), lo = 0, hi = n - 1;
    if (!a) return 0;
    while (lo <= hi) {
        int mid = lo + (hi - lo) / 2; // proved: overflow
        if (a[mid] < key) lo = mid + 1; // proved: pointer
        else hi = mid - 1;
    }
    free(a);
    return lo;
}

int search_broken(int n, int key) {
    require(n > 0 && n < 100000000);
    int *a = calloc(n, sizeof *a), lo = 0, hi = n;
    if (!a) return 0;
    while (lo <= hi) {
        int mid = lo + (hi - lo) / 2;
        if (a[mid] < key) lo = mid + 1; // never-proved: pointer
        else hi = mid - 1;
    }
    free(a);
    return lo;
}

void bucket(unsigned hash, unsigned n) {
    require(n > 0 && n < 100000);
    char table[n];
    table[hash % n] = 1; // proved: pointer
    table[hash % (n + 1)] = 1; // never-proved: pointer
}

void lockstep(int n) {
    int up = 0, down = n;
    require(n >= 0);
    while (down > 0) up++, down--; // proved: overflow
    assert(up == n); // proved: assert
}

void lockstep_broken(int n) {
    int up = 0, down = n;
    require(n >= 0);
    while (down > 0) up += 2, down--; // never-proved: overflow
    assert(up == n); // never-proved: assert
}

void wrapping_breaks_order(unsigned a, unsigned b) {
    require(a < b);
    assert(a + 1 <= b); // proved: assert
    assert(a + 1 < b + 1); // never-proved: assert
}

void size_of_an_object_that_may_not_exist(int n) {
    char *p = n > 10 ? malloc(n) : NULL;
    if (p) p[n - 1] = p[10] = 0; // proved: pointer
    free(p);
    assert(n > 10); // never-proved: assert
}

void starts_late(void) {
    int late = 0;
    for (int i = 0; i < 20; i++)
        if (i > 10) late++; // proved: overflow
    assert(late < 9); // never-proved: assert
}
