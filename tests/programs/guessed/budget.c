// An inequality of three variables, which Horn solving finds.
// options: --engine infer --checks assert
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    int limit = __VERIFIER_nondet_int(), used = 0, items = 0, spare = 0;
    if (limit < 0) return 0;
    while (items < limit) {
        int size = __VERIFIER_nondet_int();
        if (size < 0 || size > 5) return 0;
        if (__VERIFIER_nondet_int()) used += size;
        else spare += size;
        items++;
    }
    if (used + spare > 5 * limit) reach_error(); // proved: assert
}
