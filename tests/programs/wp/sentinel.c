// options: --as-written --engine wp
// A pointer that is made from an integer need not be aligned, and its executions count.

/*@ ensures \result == 1; // proved: ensures
    ensures \result == 2; // never-proved: ensures
*/
int sentinel(void) {
    int *p = (int *)-1;
    (void)p;
    return 1;
}
