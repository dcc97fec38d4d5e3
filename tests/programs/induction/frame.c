// What a loop does not change keeps its value: other fields, a pointer's object, a stride.
// options: --engine induction
#include <assert.h>
_Bool __VERIFIER_nondet_bool(void);
struct buffer { int capacity; unsigned char data[64]; };

int main(void) {
    struct buffer buffer = {64, {0}};
    unsigned odd = 1;
    while (__VERIFIER_nondet_bool()) {
        buffer.data[odd % 64] = 1;
        odd += 2;
    }
    assert(buffer.capacity == 64 && odd % 2 == 1); // proved: assert
}
