// What has no exact translation is neither proved nor assumed, and no claim is assumed.
// options: --engine bmc --unwind 3
// options: --engine induction --timeout 2
// options: --engine abstract
// default: never-refuted

/*@ axiomatic Hidden { predicate good(integer x); } */

void unknown(int x, int zero) {
    //@ check good(x); // never-proved: assert
    //@ check !good(x); // never-proved: assert
    //@ check zero != 0 || x / zero == 0; // never-proved: assert
    //@ check \forall integer k; k < 1000 || k < x; // never-proved: assert
}

//@ requires \forall integer k; 0 <= k < n ==> k < 50;
void partly_assumed(int n) {
    //@ check n < 40; // never-proved: assert
}

int claims(int x) {
    //@ check x != 0; // never-proved: assert
    /*@ loop invariant x != 0; */ // never-proved: invariant
    for (int i = 0; i < 2; i++) {}
    return 1 / x; // never-proved: division
}
