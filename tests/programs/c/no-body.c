// A function with no body may return anything, and write to what its non-const pointers reach.
#include <assert.h>
#include <errno.h>
#include <stdio.h>

struct holder { int *target; };

int sensor(void);
void fill(int *);
void look(const int *);
void take(struct holder);
_Noreturn void die(void);
extern int defined_elsewhere;
static volatile int flag;

int main(void) {
    int filled, seen = 1, held = 1;
    char text[] = "a";
    fill(&filled);
    look(&seen);
    take((struct holder){&held});
    printf("%s %p\n", text, (void *)&seen);
    fprintf(stderr, "%s\n", text);
    assert(seen == 1 && text[0] == 'a' && stdout);
    errno = 0;
    switch (sensor()) {
    case 0: assert(filled == 0); break; // refuted: assert
    case 1: assert(held == 1); break; // refuted: assert
    case 2: assert(errno == 0); break; // refuted: assert
    case 3: assert(defined_elsewhere == 0); break; // refuted: assert
    case 4: assert(flag == 0); break; // refuted: assert
    case 5: { volatile int *p = &flag; assert(*p == 0); break; } // refuted: assert
    case 6: { volatile int local = 0; assert(local == 0); break; } // proved: assert
    case 7: die(); assert(0); // proved: assert
    }
}
