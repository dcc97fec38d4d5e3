struct pair { int first, second; };

/*@ assigns \nothing; // proved: assigns
    ensures \result.first == p.second && \result.second == p.first; // proved: ensures
*/
struct pair flip(struct pair p) {
    int saved = p.first;
    p.first = p.second;
    p.second = saved;
    return p;
}

//@ ensures \result == p; // refuted: ensures
struct pair flip_broken(struct pair p) {
    p.second = p.first;
    return p;
}
