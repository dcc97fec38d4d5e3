//@ requires 0 <= x <= 9;
int contracts(int x, int y) {
    /*@ requires x >= 0; // proved: requires
        assigns x; // proved: assigns
        ensures x == \old(x) + 1; // proved: ensures
    */
    x++;
    /*@ assigns x; // refuted: assigns
        ensures x == \at(x, Pre) + 1; // refuted: ensures
    */
    {
        int local = 1;
        x += local;
        y = 0;
    }
    return y;
}

// A jump out of the statement escapes its postcondition, but not its frame.
int jumps(int c) {
    int x = 0;
    /*@ assigns \nothing; // refuted: assigns
        ensures x == 0; // proved: ensures
    */
    if (c) {
        x = 1;
        goto out;
    }
out:
    return x;
}

void usages(int x) {
    //@ check x != 1; // refuted: assert
    //@ check x != 1; // refuted: assert
    //@ assert x != 2; // refuted: assert
    //@ assert x != 2; // proved: assert
    //@ admit x != 3;
    //@ assert x != 3; // proved: assert
}
