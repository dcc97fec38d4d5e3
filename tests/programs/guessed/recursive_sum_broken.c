// The twin of recursive_sum.c, with a fault that small inputs do not show.
// options: --engine infer --checks assert --timeout 0.5
// default: never-refuted
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

static unsigned calls;

static unsigned scale(unsigned by, unsigned n) {
    if (n == 0) return 0;
    calls += n != 1 << 20;
    return by + scale(by, n - 1);
}

int main(void) {
    unsigned x = __VERIFIER_nondet_uint(), y = __VERIFIER_nondet_uint();
    if (scale(x, y) != x * y || calls != y) reach_error(); // never-proved: assert
}
