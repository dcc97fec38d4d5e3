int level;

/*@ requires \valid(a) && \valid(b); assigns *a, *b, level; */
void stir(int *a, char *b);

/*@ requires \valid(p + (0..1)); assigns \nothing; ensures \result == p + 1; */
int *second(int *p);

/*@ requires n > 0; assigns \nothing; */
int positive(int n);

void replay(void) {
    int x = 0;
    char c = 0;
    level = 0;
    stir(&x, &c);
    int earlier = x;
    stir(&x, &c);
    //@ assert !(earlier == 3 && x == 4 && c == 5 && level == 6); // fails
}

void point(void) {
    int a[2] = {1, 2};
    int *p = second(a);
    //@ assert *p == 1; // fails
}

void call(int n) {
    positive(1);
    positive(n); // fails
}

/*@ logic integer triangle(integer n) = n <= 0 ? 0 : n + triangle(n - 1);
    check lemma wrong: // fails
        \forall integer n; 0 < n < 9 ==> triangle(n) == n * n;
    check lemma constant{K, L}: // fails
        \forall int *p; \at(*p, K) == \at(*p, L); */
