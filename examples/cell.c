// The running example of "Collaborative Verification and Testing", by Peter Müller, with Maria
// Christakis and Valentin Wüstholtz. It fails if c and d are one cell, and if a product overflows.
// `--compromise unbounded-ints,no-aliasing` proves it of all other calls, and `quod test` finds those.
struct cell {
    int v;
};

static int sign(int x) {
    return x > 0 ? 1 : x < 0 ? -1 : 0;
}

/*@ requires \valid(c) && \valid(d);
    requires c->v != 0 && d->v != 0;
    ensures \result < 0; */
int opposite(struct cell *c, struct cell *d) {
    if (sign(c->v) == sign(d->v))
        c->v = -1 * c->v;
    return c->v * d->v;
}
