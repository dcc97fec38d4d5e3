#include <string.h>

struct pair { char tag; int value; };
struct nest { struct pair inner; char last; };

/*@ requires \valid(p);
    assigns p->tag, p->value; // proved: assigns
*/
void copies(struct pair *p) {
    struct pair fresh = {1, 2};
    *p = fresh;
}

/*@ requires \valid(p);
    assigns p->inner.tag, p->inner.value, p->last; // proved: assigns
*/
void clears(struct nest *p) { memset(p, 0, sizeof *p); }

/*@ requires \valid(p);
    assigns p->tag; // refuted: assigns
*/
void copies_too_much(struct pair *p) {
    struct pair fresh = {1, 2};
    *p = fresh;
}

/*@ requires \valid(p + (0 .. 1));
    assigns p->tag, p->value; // refuted: assigns
*/
void copies_next_door(struct pair *p) {
    struct pair fresh = {1, 2};
    p[1] = fresh;
}

//@ ensures \result.tag == 1;
struct pair returns_within(int early) {
    struct pair fresh = {1, 2};
    //@ assigns \nothing; // proved: assigns
    if (early) return fresh;
    return fresh;
}

//@ ensures \result.tag == 1;
struct pair writes_as_it_returns(int n) {
    struct pair fresh = {1, 2};
    //@ assigns \nothing; // refuted: assigns
    return n = 1, fresh;
}
