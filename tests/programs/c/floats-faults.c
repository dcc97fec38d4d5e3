// A float must fit the integer that it is converted to.
int __VERIFIER_nondet_int(void);

static double id(double x) { return x; }

int main(void) {
    switch (__VERIFIER_nondet_int()) {
    case 0: return id(2147483648.0); // refuted: overflow
    case 1: return id(-2147483649.0); // refuted: overflow
    case 2: return (unsigned)id(-1); // refuted: overflow
    case 3: return id(0) / 0; // refuted: overflow
    case 4: return (unsigned char)id(256); // refuted: overflow
    default: return (unsigned char)id(255.5); // proved: overflow
    }
}
