// Merging two sorted runs gives a sorted run.
// expect: proved
// unwind: 9
#include "inputs.h"

#define N 4

static void fill_sorted(unsigned char *run) {
    for (int i = 0; i < N; i++) {
        run[i] = any_byte();
        require(i == 0 || run[i - 1] <= run[i]);
    }
}

int main(void) {
    unsigned char left[N], right[N], merged[2 * N];
    fill_sorted(left);
    fill_sorted(right);
    for (int i = 0, j = 0, k = 0; k < 2 * N; k++)
        merged[k] = j == N || (i < N && left[i] <= right[j]) ? left[i++] : right[j++];
    for (int k = 1; k < 2 * N; k++)
        assert(merged[k - 1] <= merged[k]);
    return 0;
}
