//@ requires x > 0;
int guarded(int x) { return x; }

void through_a_pointer(int x) {
    int (*call)(int) = guarded;
    if (x > 0) call(x); // proved: requires
    call(x); // refuted: requires
}

// A precondition says all that is known of a pointer.
//@ requires \valid_read(p);
int second(const int *p) {
    return p[1]; // refuted: pointer; never-refuted: uninit
}

//@ requires \valid_read(p + (0 .. 1));
int second_fixed(const int *p) {
    return p[1]; // proved: pointer
}

// Pointers into packed structures may overlap in part.
struct __attribute__((packed)) record { char tag; int value; };

//@ requires \valid(r); ensures r->tag == \old(r->tag) && r->value == 1; // proved: ensures
void packed(struct record *r) { r->value = 1; }
