// The invariant speaks of the values with which the loop began, and needs the parity of a half.
// options: --engine infer --checks assert
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

static unsigned multiply(unsigned a, unsigned b) {
    unsigned product = 0;
    for (; b != 0; a *= 2, b /= 2)
        if (b % 2 == 1) product += a;
    return product;
}

int main(void) {
    unsigned x = __VERIFIER_nondet_uint(), y = __VERIFIER_nondet_uint();
    if (multiply(x, y) != x * y) reach_error(); // proved: assert
}
