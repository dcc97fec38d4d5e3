// `to` may start below `from` and overlap it, and the callee has only a contract.
/*@ requires \valid(p); assigns *p; ensures *p == v; */
void put(int *p, int v);

/*@ requires \valid(to + (0 .. n-1)) && \valid_read(from + (0 .. n-1));
    requires \separated(from + (0 .. n-1), to);
    assigns to[0 .. n-1];
    ensures \forall integer k; 0 <= k < n ==> to[k] == \old(from[k]); */
void copy(int *to, const int *from, unsigned n) {
    for (unsigned i = 0; i < n; i++) put(to + i, from[i]);
}
