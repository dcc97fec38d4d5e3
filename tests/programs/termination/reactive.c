// property: termination
// answer: FALSE(termination)
int __VERIFIER_nondet_int(void);

int main(void) {
    int state = 0;
    unsigned served = 0;
    if (__VERIFIER_nondet_int() * 3u != 370371) return 0;
    while (1) { // refuted: termination
        int request = __VERIFIER_nondet_int();
        if (request != 4 + state) return 1;
        state = !state;
        served++;
    }
}
