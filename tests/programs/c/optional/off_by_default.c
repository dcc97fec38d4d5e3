int main(void) {
    int a[2], *before = a - 1;
    unsigned wrapped = 0;
    char narrow = --wrapped;
    return narrow + 1 + (before == a); // proved: overflow
}
