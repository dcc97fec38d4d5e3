// default: never-refuted
/*@ requires n > 0 && \valid_read(s + (0 .. n-1)) && s[n-1] == 0;
    assigns \nothing;
    ensures 0 <= \result < n && s[\result] == 0; // refuted: ensures
    ensures \forall integer k; 0 <= k < \result ==> s[k] != 0; */
int length(const char *s, int n) {
    const char *p = s;
    while (*p > 0) p++;
    return p - s;
}
