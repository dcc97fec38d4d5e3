// The twin of phases.c, with a fault that small inputs do not show.
// options: --engine infer --checks assert --timeout 0.5
// default: never-refuted
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    unsigned level = 0;
    while (level < 900000000) level += level < 40000001 ? 1 : 2;
    if (level != 900000000) reach_error(); // never-proved: assert
}
