// A precondition that is not checked is not assumed either.
// options: --checks ensures

/*@ requires x > 0;
    ensures \result > 0; // refuted: ensures
*/
int identity(int x) { return x; }
