// options: --engine cegar --checks assert
// Both processes give the turn to the same one.
int __VERIFIER_nondet_int(void);
void reach_error(void);

int wants_a, wants_b, turn, at_a, at_b;

void step_a(void) {
    switch (at_a) {
    case 0: wants_a = 1; at_a = 1; break;
    case 1: turn = 1; at_a = 2; break;
    case 2: if (!wants_b || turn == 0) at_a = 3; break;
    default: wants_a = 0; at_a = 0;
    }
}

void step_b(void) {
    switch (at_b) {
    case 0: wants_b = 1; at_b = 1; break;
    case 1: turn = 1; at_b = 2; break;
    case 2: if (!wants_a || turn == 1) at_b = 3; break;
    default: wants_b = 0; at_b = 0;
    }
}

int main(void) {
    for (;;) {
        if (__VERIFIER_nondet_int()) step_a(); else step_b();
        if (at_a == 3 && at_b == 3) reach_error(); // refuted: assert
    }
}
