// options: --engine run --checks assert
#include <assert.h>

int __VERIFIER_nondet_int(void);

int main(void) {
    int state = 0;
    for (;;) {
        int key = __VERIFIER_nondet_int();
        if (state == 0 && key == 7) state = 1;
        else if (state == 1 && key == 1000) state = 2;
        else if (state == 2 && key == -4) state = 3;
        else if (state == 3 && key == 31337) state = 4;
        else if (state == 4 && key == 2) state = 5;
        else if (state == 5 && key == 7) state = 6;
        else return 0;
        assert(state != 6); // refuted: assert
    }
}
