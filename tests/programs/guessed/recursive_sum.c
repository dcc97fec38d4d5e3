// A summary with a product and a global, for any depth.
// options: --engine infer --checks assert
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

static unsigned calls;

static unsigned scale(unsigned by, unsigned n) {
    if (n == 0) return 0;
    calls++;
    return by + scale(by, n - 1);
}

int main(void) {
    unsigned x = __VERIFIER_nondet_uint(), y = __VERIFIER_nondet_uint();
    if (scale(x, y) != x * y || calls != y) reach_error(); // proved: assert
}
