// options: --data-model LP64
// options: --data-model ILP32
// default: never-refuted
// reproduce: yes
int __VERIFIER_nondet_int(void);

int main(void) {
    int lo = __VERIFIER_nondet_int(), hi = __VERIFIER_nondet_int();
    if (lo < 0 || lo > hi) return 0;
    int mid = (lo + hi) / 2; // refuted: overflow
    return mid < lo;
}
