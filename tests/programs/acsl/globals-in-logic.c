// options: --engine bmc

int *first, *second;
_Alignas(8) char bytes[16];

//@ predicate apart = first != second || first == \null;

// The caller's pointers may alias, even if only a predicate names them.
//@ ensures apart; // never-proved: ensures
void by_contract(void) {}

void by_assertion(void) {
    //@ check apart; // never-proved: assert
}

void by_cast(void) {
    //@ check ((int **)bytes)[0] != ((int **)bytes)[1] || *(int **)bytes == \null; // never-proved: assert
}
