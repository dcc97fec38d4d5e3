// Escaping quotes can double a string, but the buffer is only half as long again.
// expect: refuted
// unwind: 9
#include "inputs.h"

#define N 8

int main(void) {
    char escaped[N + N / 2 + 1];
    int length = 0;
    for (int i = 0; i < N; i++) {
        char c = any_byte();
        if (c == '"' || c == '\\')
            escaped[length++] = '\\';
        escaped[length++] = c;
    }
    escaped[length] = '\0';
    return escaped[0] == '\\';
}
