// A loop that never ends, proved safe for every sequence of events, with no bound.
#include <assert.h>

#define CAPACITY 10

int next_event(void);
void deliver(int event);

static int slots[CAPACITY];
static unsigned head, count;

int main(void) {
    for (;;) {
        int event = next_event();
        if (event != 0 && count < CAPACITY) {
            slots[(head + count) % CAPACITY] = event;
            count++;
        } else if (event == 0 && count > 0) {
            deliver(slots[head]);
            head = (head + 1) % CAPACITY;
            count--;
        }
        assert(count <= CAPACITY);
    }
}
