// options: --timeout 2
// options: --engine bmc
// default: never-refuted

void over_a_label(int x) {
    goto after;
before:
    x = 1;
after:
    //@ check \at(x, before) == 0; // open: assert
    return;
}

void into_a_loop(void) {
    int i = 3, k = 7;
    goto inside;
    /*@ loop invariant \at(k, LoopEntry) == 0; // open: invariant
        loop assigns i;
        loop variant i;
    */
    while (i > 0) {
        if (i > 3) k = 0;
    inside:
        i--;
    }
}

void into_a_statement(int x) {
    goto inside;
    //@ ensures \old(x) == 0; // open: ensures
    {
    inside:
        x = 1;
    }
}

void past_a_label(int x) {
    if (x > 0) goto end;
before:
    x = 1;
    //@ check \at(x, before) <= 0;
end:
    return;
}
