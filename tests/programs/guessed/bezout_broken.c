// The twin of bezout.c, with a fault that small inputs do not show.
// options: --engine infer --checks assert --timeout 0.5
// default: never-refuted
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
    if (x < 1 || y < 1) return 0;
    long long a = x & 0xffffff, b = y, p = 1, q = 0, r = 0, s = 1;
    while (a != b) {
        if (a > b) a -= b, p -= q, r -= s;
        else b -= a, q -= p, s -= r;
    }
    if (q * x + s * y != a) reach_error(); // never-proved: assert
}
