// Loops, switches and jumps, and the order of side effects.
#include <assert.h>

static int calls, counter;
static int step(int digit) { return calls = calls * 10 + digit; }
static int bump(void) { return ++counter; }

static int minus(int a, int b) { return a - b; }

static int classify(long c) {
    switch (c) {
    case -100 ... -50: return 1;
    case -1: case 0: case 1: case 2: case 3: case 4: case 5: case 6: case 7: return 2;
    case 10: case 11: case 12: case 13: case 14: case 15: case 16: case 17: return 3;
    default: return 0;
    case 'a' ... 'z': c = 0; /* fall through */
    case 1000: return c ? 5 : 4;
    }
}

static int interpret(const unsigned char *code) {
    static void *const handlers[] = {&&add, &&twice, &&end};
    int value = 0;
    goto *handlers[*code++];
add:
    value += 3;
    goto *handlers[*code++];
twice:
    value *= 2;
    goto *handlers[*code++];
end:
    return value;
}

static void note(int *digit) { step(*digit); }

static int guarded(int leave) {
    int outer __attribute__((cleanup(note))) = 1;
    for (;;) {
        int inner __attribute__((cleanup(note))) = 2;
        if (leave) return calls;
        break;
    }
    return 7;
}

int main(void) {
    assert(classify(-75) == 1 && classify(-49) == 0 && classify(-1) == 2 && classify(8) == 0);
    assert(classify(17) == 3 && classify('q') == 4 && classify(1000) == 5);
    assert(interpret((const unsigned char[]){0, 1, 0, 2}) == 9);

    (void)(step(1) && !step(2) && step(3) || step(4) || step(5));
    assert(calls == 124);
    calls = 0;
    assert(guarded(1) == 0 && calls == 21 && guarded(0) == 7 && calls == 2121);
    assert((counter = 5) + (bump() > 0) == 6);
    assert((counter ? bump() : 0) == 7 && (!counter ? bump() : 1) == 1 && counter == 7);
    assert(minus(bump(), bump()) == 1 && bump() - bump() == -1); // The order is gcc's.

    int total = 0;
    for (int i = 0; i < 4; i++)
        for (int j = 0;; j++) {
            if (j == i) break;
            if (j == 1) continue;
            if (i == 3 && j == 2) goto done;
            total += ({ int square = i * i; square + j; });
        }
done:
    assert(total == 14);
    __asm__ volatile("" ::: "memory");
    assert(total == 15); // refuted: assert
}
