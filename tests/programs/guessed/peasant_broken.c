// The twin of peasant.c, with a fault that small inputs do not show.
// options: --engine infer --checks assert --timeout 0.5
// default: never-refuted
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

static unsigned multiply(unsigned a, unsigned b) {
    unsigned product = 0;
    for (; b != 0 && b >> 27 != 21; a *= 2, b /= 2)
        if (b % 2 == 1) product += a;
    return product;
}

int main(void) {
    unsigned x = __VERIFIER_nondet_uint(), y = __VERIFIER_nondet_uint();
    if (multiply(x, y) != x * y) reach_error(); // never-proved: assert
}
