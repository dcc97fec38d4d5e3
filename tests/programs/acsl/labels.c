int limit = 3;

//@ requires \valid(p) && 0 <= *p <= 9 && 0 <= x <= 9;
void labels(int *p, int x) {
    x++, ++*p;
middle:
    x++, ++*p;
    //@ check x == \at(x, Pre) + 2 && *p == \at(*p, Pre) + 2; // proved: assert
    //@ check x == \at(x, middle) + 1 && *p == \at(*p, middle) + 1; // proved: assert
    //@ check x == \at(x, middle); // refuted: assert
    //@ check *p == \at(*p, middle); // refuted: assert
    //@ check \at(limit, Init) == 3; // proved: assert
    //@ check limit == 3; // refuted: assert
}

void rounds(void) {
    int x = 5;
    //@ loop invariant 0 <= i <= 3 && x == \at(x, LoopEntry) + 2 * i; // proved: invariant
    for (int i = 0; i < 3; i++) {
        x += 2;
        //@ check x == \at(x, LoopCurrent) + 2; // proved: assert
        //@ check x == \at(x, LoopEntry) + 2; // refuted: assert
    }
}

void ghosts(int x) {
    //@ ghost int before = x;
    x = x / 2;
    //@ check before >= 0 ==> x <= before; // proved: assert
    //@ check x <= before; // refuted: assert
}

void unwritten(void) {
    int x;
    //@ check x == 0; // never-proved: assert
}
