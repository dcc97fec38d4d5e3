/*@ requires \valid(p) && \valid(q) && \separated(p, q);
    behavior left:
      assumes n > 0;
      assigns *p;      // proved: assigns
      ensures *p == n; // proved: ensures
    behavior right:
      assumes n <= 0;
      assigns *q;
      ensures *q == n;
    complete behaviors; // proved: behaviors
    disjoint behaviors; // proved: behaviors
*/
void store(int n, int *p, int *q) {
    if (n > 0) *p = n;
    else *q = n;
    //@ for left: assert *p > 0; // proved: assert
}

/*@ requires \valid(p) && \valid(q) && \separated(p, q);
    behavior left:
      assumes n > 0;
      assigns *p; // refuted: assigns
    behavior right:
      assumes n < 0 || n == 1;
      ensures *p == n; // refuted: ensures
    complete behaviors; // refuted: behaviors
    disjoint behaviors; // refuted: behaviors
*/
void store_broken(int n, int *p, int *q) {
    *q = n;
    //@ for right: check n < 0; // refuted: assert
}

// The assumptions are about the state before the call.
/*@ requires \valid(flag);
    behavior set:
      assumes *flag != 0;
      ensures \result == 1; // proved: ensures
    behavior clear:
      assumes *flag == 0;
      requires fallback >= 0;
      ensures \result == fallback;
*/
int take(int *flag, int fallback) {
    int was_set = *flag != 0;
    *flag = 0;
    return was_set ? 1 : fallback;
}

void callers(void) {
    int flag = 1;
    take(&flag, -1); // proved: requires
    int clear = 0;
    take(&clear, -1); // refuted: requires
}
