#include <stdlib.h>

//@ exits \false; // proved: exits
int stays(int x) { return x; }

static void give_up(int status) { exit(status); }

/*@ behavior bad:
      assumes x < 0;
      exits \exit_status == 2; // proved: exits
      ensures \false; // proved: ensures
    behavior good:
      assumes x >= 0;
      exits \false; // proved: exits
*/
void validate(int x) {
    if (x < 0) give_up(2);
}

//@ exits x < 0; // refuted: exits
void validate_broken(int x) {
    if (x <= 0) exit(1);
}

//@ exits \false; // refuted: exits
void calls_it(int x) { validate(x); }

// An exit after a function has returned is not that function's.
/*@ requires x > 0;
    exits \false; // proved: exits
*/
void returns_first(int x) {
    if (x <= 0) exit(1);
}

void exits_later(void) {
    returns_first(1);
    exit(0);
}
