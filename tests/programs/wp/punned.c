// options: --as-written --engine wp
// default: never-refuted
// A pointer that is read from a union need not be aligned, and its executions count.

/*@ ensures \result == 2; // never-proved: ensures
*/
int punned(void) {
    char bytes[8];
    union { char *narrow; int *wide; } either = {bytes + 1};
    int *p = either.wide;
    return p != 0;
}
