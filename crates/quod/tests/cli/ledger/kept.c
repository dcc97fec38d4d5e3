void count(int n) {
    for (int i = 0; i < n; i++) assert(i < 1000000);
}

/*@ requires \valid(a) && \valid(b);
    ensures *a == \old(*b); */
void swap(unsigned *a, unsigned *b) {
    *a ^= *b;
    *b ^= *a;
    *a ^= *b;
}
