// A polynomial of degree 4, modulo 2^32.
// options: --engine infer --checks assert
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    unsigned n = __VERIFIER_nondet_uint(), sum = 0, row = 0;
    for (unsigned i = 0; i < n;) {
        i++;
        row += i;
        sum += i * i * i;
    }
    if (4 * sum != n * n * (n + 1) * (n + 1)) reach_error(); // proved: assert
    return row == 0;
}
