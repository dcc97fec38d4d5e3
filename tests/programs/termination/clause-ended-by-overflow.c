// options: --checks -overflow --engine wp --as-written
// options: --checks -overflow --engine wp --timeout 1
// default: never-refuted
// When n is INT_MAX only the overflow ends these loops, and switching it off does not hide that.

/*@ terminates \true; */ // never-proved: termination
void inferred(int n) {
    for (int i = 0; i <= n; i++) {}
}

/*@ terminates \true; */ // never-proved: termination
void written(int n) {
    //@ loop variant n - i;
    for (int i = 0; i <= n; i++) {}
}
