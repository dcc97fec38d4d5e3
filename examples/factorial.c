// For the interpreter: `quod run examples/factorial.c --input 12` prints a result; 13 overflows.
#include <stdio.h>

unsigned char read_number(void);

static int factorial(int n) {
    return n <= 1 ? 1 : n * factorial(n - 1);
}

int main(void) {
    int n = read_number();
    if (n > 20)
        return 1;
    printf("%d! = %d\n", n, factorial(n));
    return 0;
}
