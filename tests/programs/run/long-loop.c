// options: --engine run
#include <assert.h>

static unsigned char sieve[200000];

int main(void) {
    int primes = 0;
    for (int n = 2; n < 200000; n++) {
        if (sieve[n]) continue;
        primes++;
        for (int m = n + n; m < 200000; m += n) sieve[m] = 1; // proved: pointer, overflow
    }
    assert(primes == 17984); // proved: assert
    assert(sieve[199999]);   // refuted: assert
}
