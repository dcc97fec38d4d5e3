// options: --as-written --engine wp
// default: never-refuted
// Loops that the invariant rule does not fit, and claims that do not end an execution.

/*@ requires \true; */
int two_ways_in(int n) {
    int i = 0;
    if (n) { i = -5; goto inside; }
    while (i < 10) {
        i++;
    inside:
        //@ assert i >= 0; // never-proved: assert
        ;
    }
    return i;
}

/*@ requires \true; */
void after_a_false_invariant(int n) {
    int i = 0;
    //@ loop invariant i == 0; // never-proved: invariant
    while (i < n) i++;
    //@ check i == 0; // conditional: assert
}

/*@ requires \true; */
void after_a_false_check(int n) {
    //@ check n > 0; // never-proved: assert
    //@ check n >= 0; // never-proved: assert
}

/*@ requires d != 0; */
static int inverse(int d) {
    return 100 / d; // conditional: division
}

/*@ requires \true; */
int breaks_the_precondition(int d) {
    return inverse(d); // never-proved: requires
}

static int depth(int n) {
    if (n > 0) return depth(n - 1);
    return 1 / (n + 1); // never-proved: division
}

/*@ requires n == 3 || n == -1; */
int recurses(int n) { return depth(n); }

int cell[1];

/*@ ensures \true; */
void label_on_one_branch(void) {
    for (int i = 0; i < 2; i++) {
        cell[0] = i;
        if (i == 0) { first: ; } else { i += 0; }
        //@ check \at(cell[0], first) == cell[0]; // never-proved: assert
    }
}

/*@ requires n >= 0; terminates \true; */
static void counts_down(int n) {
    //@ loop invariant n >= 0; loop variant n;
    while (n != 0) n = n < 0 ? n : n - 1;
}

/*@ terminates \true; // never-proved: termination
*/
void never_returns(void) { counts_down(-1); }
