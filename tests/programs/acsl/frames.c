int total, other;
int table[4];

static void touch_other(void) { other = 1; }

//@ assigns total; // proved: assigns
void set_total(void) { total = 1; }

//@ assigns total; // refuted: assigns
void set_both(void) {
    total = 1;
    touch_other();
}

// A value that is put back has not changed.
//@ assigns \nothing; // proved: assigns
void restores(void) {
    int saved = other;
    other = 7;
    other = saved;
}

//@ requires 0 <= i < 3; assigns table[i .. i + 1]; // proved: assigns
void pair(int i) { table[i] = table[i + 1] = 5; }

//@ requires 0 <= i < 3; assigns table[i]; // refuted: assigns
void pair_broken(int i) { table[i] = table[i + 1] = 5; }

struct point { int x, y; };

//@ requires \valid(p); assigns p->x; // proved: assigns
void move(struct point *p) { p->x = 1; }

//@ requires \valid(p); assigns p->x; // refuted: assigns
void move_broken(struct point *p) { p->y = 1; }

// A location is the one that it was before the call.
//@ requires 0 <= total < 3; assigns total, table[total]; // refuted: assigns
void advance(void) { table[++total] = 9; }

// Locals and parameters are the function's own.
//@ assigns \nothing; // proved: assigns
int own(int x) {
    int cells[2] = {0}, *p = &x;
    *p = cells[1] = 3;
    return x;
}
