// An open-addressing set finds every key that was added.
// expect: proved
// unwind: 5
#include "inputs.h"

#define SLOTS 8
#define KEYS 4

static unsigned char slots[SLOTS];

static unsigned char *find(unsigned char key) {
    unsigned at = (key ^ key >> 3) % SLOTS;
    while (slots[at] != 0 && slots[at] != key)
        at = (at + 1) % SLOTS;
    return &slots[at];
}

int main(void) {
    unsigned char keys[KEYS];
    for (int i = 0; i < KEYS; i++) {
        keys[i] = any_byte();
        require(keys[i] != 0);
        *find(keys[i]) = keys[i];
    }
    for (int i = 0; i < KEYS; i++)
        assert(*find(keys[i]) == keys[i]);
    return 0;
}
