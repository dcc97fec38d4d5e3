struct pair { int first, second; };
struct flags { unsigned low : 3; int high : 5; };

//@ logic integer gap(struct pair p) = p.second - p.first;

//@ requires \valid_read(p); ensures \result == gap(*p); // proved: ensures
long long width(const struct pair *p) { return (long long)p->second - p->first; }

//@ requires \valid_read(p); ensures \result == gap(*p); // refuted: ensures
long long width_broken(const struct pair *p) { return (long long)p->first - p->second; }

// The callee has its own copy, even if it then writes to the caller's.
//@ requires \valid(original); ensures \result == copy.first; // proved: ensures
int copies(struct pair copy, struct pair *original) {
    original->first = 0;
    return copy.first;
}

/*@ requires \valid(f);
    ensures f->low == 7 && f->high == -1; // proved: ensures
    ensures f->high == 31; // refuted: ensures
*/
void fields(struct flags *f) {
    f->low = 7;
    f->high = -1;
}
