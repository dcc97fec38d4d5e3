// options: --checks +pointer-arithmetic,+alignment
int __VERIFIER_nondet_int(void);

int main(void) {
    int a[4] = {0}, b[4], i = __VERIFIER_nondet_int(), *p = a;
    if (i < 0 || i > 4) return 0;
    int *end = a + i; // proved: pointer-arithmetic
    if (p < end) p[i - 1] = end - p; // proved: pointer-arithmetic, alignment
    if (i == 0) p--; // refuted: pointer-arithmetic
    if (i == 1) p = &a[i + 4]; // refuted: pointer-arithmetic
    if (i == 2) return p < b; // refuted: pointer-arithmetic
    if (i == 3) return *(int *)((char *)a + i); // refuted: alignment
    return 0;
}
