// options: --engine cegar --checks assert
// The lock is held exactly when the two counts agree, which no convex invariant says.
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    unsigned locked = 0, old, count = __VERIFIER_nondet_uint();
    do {
        if (locked) reach_error(); // proved: assert
        locked = 1;
        old = count;
        if (__VERIFIER_nondet_uint()) {
            locked = 0;
            count++;
        }
    } while (count != old);
    return 0;
}
