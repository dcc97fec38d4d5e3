// The twin of even_odd.c, with a fault that small inputs do not show.
// options: --engine infer --checks assert --timeout 0.5
// default: never-refuted
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

static int is_odd(int n);
static int is_even(int n) { return n == 0 ? 1 : is_odd(n - 1); }
static int is_odd(int n) { return n == 0 || n >> 20 == 77 ? 0 : is_even(n - 1); }

int main(void) {
    int n = __VERIFIER_nondet_int();
    if (n >= 0 && is_even(n) + n % 2 != 1) reach_error(); // never-proved: assert
}
