// Two equalities of degree 2, through both arms of a branch.
// options: --engine infer --checks assert
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
    if (x < 1 || y < 1) return 0;
    long long a = x, b = y, p = 1, q = 0, r = 0, s = 1;
    while (a != b) {
        if (a > b) a -= b, p -= q, r -= s;
        else b -= a, q -= p, s -= r;
    }
    if (q * x + s * y != a) reach_error(); // proved: assert
}
