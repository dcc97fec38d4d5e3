// Binary search in a sorted array finds the first item that is not below the key.
// expect: proved
// unwind: 17
#include "inputs.h"

#define N 16

int main(void) {
    unsigned char items[N], key = any_byte();
    for (int i = 0; i < N; i++) {
        items[i] = any_byte();
        require(i == 0 || items[i - 1] <= items[i]);
    }
    int lo = 0, hi = N;
    while (lo < hi) {
        int mid = lo + (hi - lo) / 2;
        if (items[mid] < key)
            lo = mid + 1;
        else
            hi = mid;
    }
    assert(lo == N || items[lo] >= key);
    assert(lo == 0 || items[lo - 1] < key);
    return 0;
}
