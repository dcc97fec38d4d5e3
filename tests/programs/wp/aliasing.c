// options: --as-written --engine wp
// default: never-refuted
// Pointers of any types may point into one object.

/*@ requires \valid(p) && \valid(q) && p != q; assigns *p, *q; */
void apart(int *p, int *q) {
    *p = 1; // proved: pointer
    *q = 2;
    //@ check *p == 1; // proved: assert
}

/*@ requires \valid(p) && \valid(q); */
void maybe_same(int *p, int *q) {
    *p = 1;
    *q = 2;
    //@ check *p == 1; // never-proved: assert
}

/*@ requires \valid(p) && \valid(c); */
void through_bytes(int *p, char *c) {
    *p = 1;
    *c = 2;
    //@ check *p == 1; // never-proved: assert
}

/*@ requires \valid(p) && \valid(c) && \separated(p, c); */
void bytes_apart(int *p, char *c) {
    *p = 1;
    *c = 2;
    //@ check *p == 1; // proved: assert
}

/*@ requires \valid(p) && \valid(wide); */
void through_wider(short *p, long *wide) {
    *p = 1;
    *wide = 0;
    //@ check *p == 1; // never-proved: assert
}

/*@ requires \valid(p) && \valid(u); */
void through_other_sign(int *p, unsigned *u) {
    *p = 1;
    *u = 0xffffffffu;
    //@ check *p == 1 || *p == -1; // proved: assert
    //@ check *p >= 0; // never-proved: assert
}

int shared;

/*@ requires \valid(p); */
void through_global(int *p) {
    *p = 1;
    shared = 2;
    //@ check *p == 1; // never-proved: assert
}

struct flags { unsigned low : 3, high : 5; };

/*@ requires \valid(f) && \valid(c); */
void through_fields(struct flags *f, unsigned char *c) {
    f->low = 5;
    f->high = 1;
    //@ check f->low == 5; // proved: assert
    *c = 0;
    //@ check f->low == 5; // never-proved: assert
}

struct pair { int first, second; };

/*@ requires \valid_read(a + (0 .. 1));
    assigns \nothing;
    ensures \result.first == a[1] && \result.second == a[0]; // proved: ensures
    ensures \result.first == a[0]; // never-proved: ensures
*/
struct pair swapped(const int *a) {
    struct pair result = {a[1], a[0]};
    return result;
}
