// Every trace is short, so the guesses that would prove these survive until they are checked.
// options: --engine wp --timeout 3
// default: never-refuted

/*@ requires n >= 0 && \valid(a + (0 .. n - 1));
    ensures \forall integer k; 0 <= k < n ==> a[k] == 0; */ // never-proved: ensures
void not_preserved(int *a, int n) {
    for (int i = 0; i < n; i++) a[i] = i % 70001 == 70000;
}

/*@ requires n >= 0;
    ensures \result == n; */ // never-proved: ensures
int not_valid_at_first(int n) {
    int count = n % 70001 == 70000;
    for (int i = 0; i < n; i++) count++;
    return count;
}

/*@ requires n >= 0 && \valid(a + (0 .. n));
    assigns a[0 .. n - 1]; */ // never-proved: assigns
void past_the_frame(int *a, int n) {
    for (int i = 0; i < n; i++) a[i + (i % 70001 == 70000)] = 0;
}

/*@ requires n >= 0;
    terminates \true; */ // never-proved: termination
void stuck(int n) {
    for (int i = 0; i < n;)
        if (i % 70001 != 70000) i++;
}

/*@ requires n >= 0;
    terminates \true; */ // never-proved: termination
void stuck_in_recursion(int n) {
    if (n > 0) stuck_in_recursion(n % 70001 == 70000 ? n : n - 1);
}

unsigned count_to(unsigned n, unsigned from) {
    unsigned i = from;
    while (i < n) i++;
    return i;
}

//@ ensures \result == n; // never-proved: ensures
unsigned right_at_one_call_only(unsigned n) {
    return count_to(n, 0) & 0 | count_to(n, n % 70001 == 70000 ? n + 1 : 0);
}
