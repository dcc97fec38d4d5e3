// options: --engine cegar --checks assert
// The second loop stops one round early.
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);

int main(void) {
    unsigned total = __VERIFIER_nondet_uint(), left = total, moved = 0, even = 0;
    while (left > 0) {
        left--;
        moved++;
    }
    while (moved > 1) {
        moved--;
        left++;
        even += 2;
    }
    if (left != total || even % 2) reach_error(); // refuted: assert
    return 0;
}
