/*@ requires \valid(to + (0 .. n-1)) && \valid_read(from + (0 .. n-1));
    requires \separated(to + (0 .. n-1), from + (0 .. n-1));
    assigns to[0 .. n-1];
    ensures \forall integer k; 0 <= k < n ==> to[k] == from[k]; */
void copy(unsigned char *to, const unsigned char *from, unsigned n) {
    while (n--) *to++ = *from++;
}
