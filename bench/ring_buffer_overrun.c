// A log whose write index wraps one slot late.
// expect: refuted
// unwind: 13
#include "inputs.h"

#define CAPACITY 8

static int entries[CAPACITY];
static int next;

static void record(int value) {
    entries[next] = value;
    if (++next > CAPACITY)
        next = 0;
}

int main(void) {
    for (int step = 0; step < 12; step++) {
        int value = any_int();
        if (value % 7 == 3)
            record(value);
    }
    return entries[0] == 0;
}
