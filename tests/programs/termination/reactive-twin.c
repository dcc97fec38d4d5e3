// property: termination
// answer: TRUE
int __VERIFIER_nondet_int(void);

int main(void) {
    int state = 0;
    unsigned served = 0;
    while (served < 1000000) { // proved: termination
        int request = __VERIFIER_nondet_int();
        if (request != 4 + state) return 1;
        state = !state;
        served++;
    }
}
