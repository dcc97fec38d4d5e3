// A byte queue gives back what was put in, in order, over eight operations.
// expect: proved
// unwind: 9
#include "inputs.h"

#define CAPACITY 4

struct ring {
    unsigned char slots[CAPACITY];
    unsigned head, tail;
};

static int put(struct ring *ring, unsigned char byte) {
    if (ring->tail - ring->head == CAPACITY)
        return 0;
    ring->slots[ring->tail++ % CAPACITY] = byte;
    return 1;
}

static int get(struct ring *ring, unsigned char *byte) {
    if (ring->tail == ring->head)
        return 0;
    *byte = ring->slots[ring->head++ % CAPACITY];
    return 1;
}

int main(void) {
    unsigned start = any_unsigned();
    struct ring ring = {{0}, start, start};
    unsigned char sent = 0, received = 0, byte;
    for (int step = 0; step < 8; step++) {
        if (any_int())
            sent += put(&ring, sent);
        else if (get(&ring, &byte)) {
            assert(byte == received);
            received++;
        }
    }
    return 0;
}
