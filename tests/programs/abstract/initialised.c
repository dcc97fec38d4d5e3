#include "_inputs.h"

int a_passed_read_settles_later_ones(void) {
    int x, sum;
    if (any()) x = 1;
    sum = x; // refuted: uninit
    while (any()) sum ^= x; // proved: uninit
    return sum;
}

int a_read_on_one_path_does_not(void) {
    int x, sum = 0;
    if (any()) x = 1;
    if (any()) sum = x; // refuted: uninit
    return sum ^ x; // refuted: uninit
}

int each_round_declares_it_anew(void) {
    int sum = 0;
    for (int i = 0; i < 2; i++) {
        int x;
        if (i == 0) x = 1;
        sum ^= x; // refuted: uninit
    }
    return sum;
}
