// No formula bounds this recursion, but a table of its results does.
// options: --engine infer --checks overflow
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

static int lucas(int n) {
    if (n < 2) return 2 - n;
    return lucas(n - 1) + lucas(n - 2); // proved: overflow
}

int main(void) {
    int n = __VERIFIER_nondet_int();
    return n >= 0 && n <= 44 && lucas(n) == 0;
}
