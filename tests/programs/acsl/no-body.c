// A function with only a contract does all that the contract allows, and nothing else.
int level, untouched;

/*@ requires \valid(p) && n > 0;
    assigns *p, level;
    ensures 0 <= *p < n && \result == \old(*p) && level > \old(level);
*/
int draw(int *p, int n);

//@ requires level == 0;
void uses_it(void) {
    int cells[2] = {4, 5}, before = untouched;
    int old = draw(&cells[0], 3); // proved: requires
    //@ check old == 4 && cells[0] < 3 && level > 0; // proved: assert
    //@ check cells[1] == 5 && untouched == before; // proved: assert
    //@ check cells[0] == 0; // never-proved: assert
    //@ check level == 1; // never-proved: assert
}

void misuses_it(void) {
    int cell = 0;
    draw(&cell, 0); // refuted: requires
}

/*@ requires \valid(p) && \valid(q);
    behavior left:  assumes n > 0;  assigns *p;
    behavior right: assumes n <= 0; assigns *q;
    complete behaviors;
*/
void either(int n, int *p, int *q);

void by_behavior(void) {
    int a = 1, b = 2;
    either(1, &a, &b);
    //@ check b == 2; // proved: assert
    //@ check a == 1; // never-proved: assert
}

// With no frame, a global that the contract names may have changed.
//@ ensures level == 9;
void reset(void);

void without_a_frame(void) {
    level = 0;
    reset();
    //@ check level == 9; // proved: assert
    //@ check \false; // never-proved: assert
}

//@ assigns \nothing; ensures \result == p;
int *same(int *p);

void pointer_result(void) {
    int x = 0, *p = same(&x);
    //@ check p == &x; // proved: assert
    //@ check \false; // never-proved: assert
}

struct range { int low, high; };

//@ assigns \nothing; ensures \result.low == r.low && \result.high > r.high;
struct range widen(struct range r);

void structure_result(void) {
    struct range r = widen((struct range){1, 2});
    //@ check r.low == 1 && r.high > 2; // proved: assert
    //@ check r.high == 3; // never-proved: assert
}

// The result may be a pointer that no argument is.
struct box { int *content; };

//@ assigns \nothing; ensures \result == b->content;
int *open_box(const struct box *b);

void stored_pointer(void) {
    int x = 0;
    struct box b = {&x};
    *open_box(&b) = 1;
    //@ check x == 1; // proved: assert
    //@ check x == 0; // never-proved: assert
}
