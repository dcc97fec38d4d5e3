// Zero bytes that were never stored replace one byte of a stored word.
// options: --engine abstract
#include <assert.h>
#include <string.h>
unsigned words[2];
unsigned char zeros[8];

int main(void) {
    words[0] = 0x113;
    memcpy(words, zeros, 1);
    assert(words[0] != 0x100); // never-proved: assert
}
