// After five insertions, the root of a binary heap is its least item.
// expect: proved
// unwind: 6
#include "inputs.h"

#define N 5

static unsigned char heap[N];
static int size;

static void insert(unsigned char item) {
    int at = size++;
    for (; at > 0 && heap[(at - 1) / 2] > item; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
}

int main(void) {
    for (int i = 0; i < N; i++)
        insert(any_byte());
    for (int i = 0; i < N; i++)
        assert(heap[0] <= heap[i]);
    return 0;
}
