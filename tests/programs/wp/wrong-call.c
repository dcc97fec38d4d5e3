// options: --engine wp,induction,bmc --timeout 3
// default: never-refuted
// What holds only of right calls proves nothing after a wrong one.
void reach_error(void);

/*@ requires x > 0; assigns \nothing; ensures \result > 0; */
int same(int x) { return x; }

/*@ ensures \result > 0; // never-proved: ensures
*/
int zero(void) { return same(0); } // never-proved: requires

int main(void) {
    int result = zero();
    for (unsigned i = 0; i < 100000000; i++) {}
    if (result <= 0) reach_error(); // never-proved: assert
}
