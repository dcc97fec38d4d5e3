#include <alloca.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

struct record { int values[2]; int after; };
struct message { int length; char data[1]; };

static const int table[2] = {1, 2};

static int *escape(void) { int local = 1, *p = &local; return p; }
static char *scratch(void) { return alloca(1); }

int main(void) {
    struct record r = {0};
    int n = __VERIFIER_nondet_int(), two = 2, *p = r.values;
    switch (__VERIFIER_nondet_int()) {
    case 0: return r.values[two]; // refuted: pointer
    case 1: return &r.values[two] == &r.after;
    case 2: return *(r.values + two - 3); // refuted: pointer
    case 3: return p[(size_t)two << 61]; // refuted: pointer
    case 4: return ((struct message *)&r)->data[two]; // proved: pointer
    case 5: *(int *)table = 0; break; // refuted: pointer
    case 6: return *escape(); // refuted: pointer
    case 7: *scratch() = 0; break; // refuted: pointer
    case 8: { char any[n]; break; } // refuted: pointer
    case 9: { char two_long[two]; two_long[two] = 0; break; } // refuted: pointer
    case 10:
        for (int i = 0; i < 2; i++) {
            int fresh[two];
            fresh[0] = *p; // refuted: pointer
            p = fresh;
        }
        break;
    case 11: {
        { int inner = 1; p = &inner; goto out; }
    out:
        return *p; // refuted: pointer
    }
    case 12: {
        goto inside;
        { int entered[1]; inside: p = entered; *p = 1; return *p; } // proved: pointer
    }
    }
}
