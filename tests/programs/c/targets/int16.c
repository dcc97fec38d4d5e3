// options: --target msp430
// options: --target avr
int __VERIFIER_nondet_int(void);
void assert(_Bool);

int scale(int reading) { return reading * 100; } // refuted: overflow
long widen(int reading) { return reading * 100L; } // proved: overflow

int main(void) {
    int reading = __VERIFIER_nondet_int();
    if (reading < 0 || reading > 1023) return 0;
    assert(sizeof(int) == 2 && sizeof(void *) == 2 && sizeof 40000 == 4); // proved: assert
    unsigned short all = 65535;
    assert(all + 1 == 0); // proved: assert
    assert(widen(reading) <= 102300); // proved: assert
    if (reading == 400) return scale(reading);
    char text[12];
    assert(sprintf(text, "%d %ld", -32768 + 1, 70000L) == 12); // refuted: pointer
    return 0;
}
