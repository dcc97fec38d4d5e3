// The inner loop's frame is found while `row` can only be `first`. Once `x` is general, that loop is
// seen never to go round, and `cell` must still start wherever `row` points.
// options: --engine infer --checks pointer --timeout 1
// default: never-refuted
_Bool __VERIFIER_nondet_bool(void);
int __VERIFIER_nondet_int(void);

static int first[4], second[4], tiny[1];

int main(void) {
    _Bool flag = __VERIFIER_nondet_bool();
    int u = __VERIFIER_nondet_int(), v = __VERIFIER_nondet_int(), x = flag ? u : v;
    int *row = first;
    unsigned rounds = 0;
    while (__VERIFIER_nondet_bool()) {
        int *cell = row;
        for (;;) {
            cell[3] = 1; // never-proved: pointer
            if (x <= 5) break;
            if (!flag) break;
            if (x >= 3) break;
            cell = second;
        }
        x = __VERIFIER_nondet_int();
        if (++rounds == 100000) row = tiny;
    }
}
