// Insertion sort leaves five bytes in order.
// expect: proved
// unwind: 6
#include "inputs.h"

#define N 5

static void sort(unsigned char *items, int count) {
    for (int i = 1; i < count; i++) {
        unsigned char item = items[i];
        int j = i;
        for (; j > 0 && items[j - 1] > item; j--)
            items[j] = items[j - 1];
        items[j] = item;
    }
}

int main(void) {
    unsigned char items[N];
    for (int i = 0; i < N; i++)
        items[i] = any_byte();
    sort(items, N);
    for (int i = 1; i < N; i++)
        assert(items[i - 1] <= items[i]);
    return 0;
}
