// options: --engine wp
// options: --engine bmc

int level = 1;

//@ global invariant positive: level > 0; // open: lemma

// The invariant is not modelled, and may be what rules out a counterexample.
//@ ensures \result > 0; // open: ensures
int current(void) { return level; }

//@ ensures \result == level; // proved: ensures
int same(void) { return level; }
