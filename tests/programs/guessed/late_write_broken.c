// The clause is judged before the body, whose write to the caller's memory is in no state.
// options: --engine infer --timeout 1
// default: never-refuted

/*@ requires \valid(p); */
void mark(int *p, unsigned n) {
    /*@ loop assigns i; */ // never-proved: assigns
    for (unsigned i = 0; i < n; i++)
        if (i == 100000) *p = 1;
}
