// options: --engine run
#include <assert.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    size_t size = (size_t)1 << 60;
    char *a = malloc(size), *b = malloc(size), local = 5, *copied;
    if (a && b) {
        memset(a + 3, 7, size - 6);
        a[size / 2] = 9;
        memcpy(a + 509, &(char *){&local}, sizeof copied);
        memcpy(b, a + 1, size - 1);
        memmove(b + 100, b, size - 100);
        memcpy(&copied, b + 608, sizeof copied);
        assert(b[102] == 7 && b[size / 2 + 99] == 9 && b[size / 2] == 7); // proved: assert, uninit
        assert(*copied == 5); // proved: assert, pointer
        local = b[101];       // refuted: uninit
    }
    free(a);
    free(b);
}
