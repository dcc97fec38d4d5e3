// The twin of cubes.c, with a fault that small inputs do not show.
// options: --engine infer --checks assert --timeout 0.5
// default: never-refuted
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    unsigned n = __VERIFIER_nondet_uint(), sum = 0, row = 0;
    for (unsigned i = 0; i < n;) {
        i++;
        row += i;
        sum += i * i * i + (i == 7919u * 13);
    }
    if (4 * sum != n * n * (n + 1) * (n + 1)) reach_error(); // never-proved: assert
    return row == 0;
}
