// With no caller in sight, the accesses are conditional: safe if the pointers are valid.

void swap(int *a, int *b) {
    int old = *a;
    *a = *b;
    *b = old;
}
