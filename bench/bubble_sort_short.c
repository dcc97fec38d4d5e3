// Bubble sort with one pass too few.
// expect: refuted
// unwind: 7
#include "inputs.h"

#define N 6

int main(void) {
    int items[N];
    for (int i = 0; i < N; i++)
        items[i] = any_int();
    for (int pass = 2; pass < N; pass++)
        for (int i = 0; i + 1 < N; i++)
            if (items[i] > items[i + 1]) {
                int larger = items[i];
                items[i] = items[i + 1];
                items[i + 1] = larger;
            }
    for (int i = 1; i < N; i++)
        assert(items[i - 1] <= items[i]);
    return 0;
}
