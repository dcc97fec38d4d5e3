// options: --engine bmc
// default: never-refuted
int __VERIFIER_nondet_int(void);

static int next(int ticks) {
    return ticks + 7; // refuted: overflow
}

int main(void) {
    int ticks = 0;
    for (int left = __VERIFIER_nondet_int(); left > 0;) {
        ticks = next(ticks);
        left = (unsigned)left - 1;
    }
    return 0;
}
