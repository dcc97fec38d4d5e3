// A reset in the middle of a password change leaves the door unlocked.
// expect: refuted
// unwind: 11
#include "inputs.h"

enum state { IDLE, NAMED, SIGNED_IN, CHANGING };
enum event { NAME = 'u', PASSWORD = 'p', CHANGE = 'c', RESET = 'r', QUIT = 'q' };

int main(void) {
    enum state state = IDLE;
    int unlocked = 0;
    for (int step = 0; step < 10; step++) {
        unsigned char event = any_byte();
        switch (state) {
        case IDLE:
            if (event == NAME)
                state = NAMED;
            break;
        case NAMED:
            unlocked = event == PASSWORD;
            state = unlocked ? SIGNED_IN : IDLE;
            break;
        case SIGNED_IN:
            if (event == CHANGE)
                state = CHANGING;
            else if (event == QUIT || event == RESET)
                state = IDLE, unlocked = 0;
            break;
        case CHANGING:
            state = event == RESET ? IDLE : SIGNED_IN;
            break;
        }
        assert(state != IDLE || !unlocked);
    }
    return 0;
}
