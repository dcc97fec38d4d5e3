// property: no-overflow
// answer: FALSE(no-overflow)
// A signed left shift whose result does not fit is an overflow.
int __VERIFIER_nondet_int(void);

int main(void) {
    int x = __VERIFIER_nondet_int(), big = 40;
    if (x < 0) return x << 1;
    if (x == 1) return x << big;
    if (x == 2) return (int)1e30;
    return x < 1000 ? x << 22 : 0; // refuted: overflow
}
