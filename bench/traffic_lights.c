// Two lights that run for ever are never both open. No bound covers this.
// expect: proved
// unwind: 20
#include "inputs.h"

enum colour { RED, GREEN, AMBER };

int main(void) {
    enum colour north = GREEN, east = RED;
    int timer = 0;
    for (;;) {
        if (timer < 30 && !any_int()) {
            timer++;
            continue;
        }
        timer = 0;
        if (north == GREEN)
            north = AMBER;
        else if (north == AMBER)
            north = RED, east = GREEN;
        else if (east == GREEN)
            east = AMBER;
        else
            east = RED, north = GREEN;
        assert(north == RED || east == RED);
    }
}
