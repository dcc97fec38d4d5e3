// The twin of lucas.c, with a fault that small inputs do not show.
// options: --engine infer --checks overflow --timeout 0.5
// default: never-refuted
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

static int lucas(int n) {
    if (n < 2) return 2 - n;
    return lucas(n - 1) + lucas(n - 2); // never-proved: overflow
}

int main(void) {
    int n = __VERIFIER_nondet_int();
    return n >= 0 && n <= 45 && lucas(n) == 0;
}
