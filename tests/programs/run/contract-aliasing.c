// options: --engine run --checks requires,ensures

/*@ requires \valid(p) && \valid(q);
    ensures *p == 1; // refuted: ensures
*/
void same_cell(int *p, int *q) {
    *p = 1;
    *q = 2;
}

/*@ requires 0 <= n && \valid_read(a + (0..n-1)) && \valid(b + (0..n-1)) && a != b;
    ensures \forall integer i; 0 <= i < n ==> b[i] == \old(a[i]); // refuted: ensures
*/
void overlap(const int *a, int n, int *b) {
    for (int i = 0; i < n; i++) b[i] = a[i];
}
