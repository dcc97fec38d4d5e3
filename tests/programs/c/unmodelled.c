// What a construct that is not modelled could affect stays open; nothing else does.
#include <assert.h>
#include <setjmp.h>

int __VERIFIER_nondet_int(void);
void call_later(void (*)(int));

static jmp_buf environment;

static void callback(int x) { assert(x != 1); } // open: assert

int main(void) {
    int x = 0;
    assert(x == 0); // proved: assert
    switch (__VERIFIER_nondet_int()) {
    case 0:
        __asm__("movl $1, %0" : "=r"(x));
        assert(x == 0); // open: assert
        break;
    case 1:
        if (setjmp(environment)) assert(0); // open: assert
        break;
    case 2:
        call_later(callback);
        break;
    case 3:
        assert(x == 0); // proved: assert
    }
}
