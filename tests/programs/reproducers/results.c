// options: --data-model LP64
// options: --data-model ILP32
// default: never-refuted
// reproduce: yes
#include <assert.h>
#include <stdlib.h>

struct pair { float weight; short count; double rest; };
_Bool __VERIFIER_nondet_bool(void);
void __VERIFIER_assume(int);
signed char level(void);
long long ticks(void);
double ratio(void);
struct pair measure(void);
void never_called(void);
extern int limit, table[];

int main(void) {
    __VERIFIER_assume(__VERIFIER_nondet_bool());
    if (level() != -3 || ticks() >= -5000000000 || !(ratio() > 2) || rand() != 7) return 0;
    if (measure().count != 1 || limit != 4) return 0;
    assert(0); // refuted: assert
}

void unused(void) { never_called(); }
