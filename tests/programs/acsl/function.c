// Under `--function`, another's contract is trusted, and its body has no checks.
// options: --function caller

//@ assigns \nothing; ensures \result > x;
int wrong(int x) { return x + x; }

//@ requires x != 0;
static int helper(int x) { return 1 / (x - 1); }

//@ requires 0 <= x <= 9;
int caller(int x) {
    if (x == 0) return helper(x); // refuted: requires
    int y = wrong(x);
    //@ assert y > x; // proved: assert
    return y;
}
