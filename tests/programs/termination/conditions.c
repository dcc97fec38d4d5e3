// options: --checks +termination --engine wp
// A callee that ends only on a condition leaves that condition to its callers.
/*@ terminates n >= 0;
    assigns \nothing; */
void wait_for(int n);

void meets_it(void) {
    wait_for(1); // proved: termination
}

void breaks_it(void) {
    wait_for(-1); // never-proved: termination
}
