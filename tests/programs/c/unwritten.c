#include <string.h>

int __VERIFIER_nondet_int(void);

struct pair { int set, unset; unsigned low : 4, high : 4; };

static int sometimes(int c) { if (c) return 1; }
static int second(struct pair p) { return p.unset; } // refuted: uninit

int main(void) {
    struct pair a, b;
    int maybe, never, *wild;
    a.set = a.low = 1;
    if (__VERIFIER_nondet_int()) maybe = 1;
    (void)never;
    switch (__VERIFIER_nondet_int()) {
    case 0: return maybe; // refuted: uninit
    case 1: b = a; return b.set + b.low; // proved: uninit
    case 2: memcpy(&b, &a, sizeof a); return b.high; // refuted: uninit
    case 3: return second(a);
    case 4: sometimes(0); return sometimes(1); // proved: uninit
    case 5: return sometimes(0); // refuted: uninit
    case 6: return *wild; // refuted: uninit
    case 7: { int self = self + 1; return self; } // refuted: uninit
    case 8:
        for (unsigned i = 0; i < sizeof a; i++) ((char *)&b)[i] = ((char *)&a)[i];
        return b.set; // proved: uninit
    case 9:
        for (int i = 0; i < 2; i++) {
            int each_round;
            if (i == 0) each_round = 1;
            maybe = each_round; // refuted: uninit
        }
        break;
    case 10: {
        goto skip;
        int skipped = 1;
    skip:
        return skipped; // refuted: uninit
    }
    }
}
