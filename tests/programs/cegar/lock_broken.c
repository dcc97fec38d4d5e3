// options: --engine cegar --checks assert
// The lock is kept when the count moves.
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    unsigned locked = 0, old, count = __VERIFIER_nondet_uint();
    do {
        if (locked) reach_error(); // refuted: assert
        locked = 1;
        old = count;
        if (__VERIFIER_nondet_uint()) {
            count++;
        }
    } while (count != old);
    return 0;
}
