// options: --checks termination
// Each loop that ends is followed by a twin that does not.
int any(void);

void linear(int i, int n, int step) {
    if (step > 0 && n < 1000 && step < 1000)
        while (i < n) i += step; // proved: termination
}

void linear_twin(int i, int n, int step) {
    if (step >= 0 && n < 1000 && step < 1000)
        while (i < n) i += step; // refuted: termination
}

void lexicographic(int x, int y) {
    while (x > 0 && y > 0) // proved: termination
        if (any()) x--, y = any(); else y--;
}

void lexicographic_twin(int x, int y) {
    while (x > 0 && y > 0) // refuted: termination
        if (any()) x--, y = any(); else y--, x = any();
}

void sum(int a, int b) {
    if (a > 0 && b > 0)
        while (a != b) // proved: termination
            if (a > b) a -= b; else b -= a;
}

void sum_twin(int a, int b) {
    if (a > 0 && b >= 0)
        while (a != b) // refuted: termination
            if (a > b) a -= b; else b -= a;
}

void nested(int x, int y) {
    while (x > 0 && y > 0) { // proved: termination
        int rest = x;
        while (rest >= y) rest -= y; // proved: termination
        x = y, y = rest;
    }
}

void nested_twin(int x, int y) {
    while (x > 0 && y > 0) { // refuted: termination
        int rest = x;
        while (rest > y) rest -= y; // proved: termination
        x = y, y = rest;
    }
}

void bounded_phases(int x, int y) {
    if (x < 1000 && y < 1000)
        while (x > 0 && x < 1000000 && y > -1000000) x += y, y--; // proved: termination
}

void either_way(int y, int z, _Bool up) {
    int step = up ? 1 : -1;
    while (y < 100 && z < 100) y += step, z -= step; // proved: termination
}

void either_way_twin(int y, int z, _Bool up) {
    int step = up ? 1 : 0;
    while (y < 100 && z < 100) y += step, z -= step; // refuted: termination
}

void wraps(unsigned n) {
    for (unsigned i = 0; i < n; i++) {} // proved: termination
}

void wraps_twin(unsigned n) {
    for (unsigned i = 0; i <= n; i++) {} // refuted: termination
}

void parity(unsigned half) {
    unsigned n = half % 1000 * 2;
    while (n != 0) n -= 2; // proved: termination
}

void parity_twin(unsigned n) {
    while (n != 0) n -= 2; // refuted: termination
}

void not_linear(unsigned a, unsigned b, unsigned bits) {
    while (b != 0) { // proved: termination
        unsigned rest = a % b;
        a = b, b = rest;
    }
    while (bits) bits &= bits - 1; // proved: termination
}

void not_linear_twin(unsigned a, unsigned base) {
    while (base > 0 && a > 0) a /= base; // refuted: termination
}

void irreducible(int x) {
    if (any()) goto inside;
    while (x > 0) { // proved: termination
        x--;
    inside:
        if (x > 7) x--;
    }
}

void irreducible_twin(int x) {
    int step = 1;
    if (any()) { step = 0; goto inside; }
    while (x > 0) { // refuted: termination
        x -= step;
    inside:
        if (x > 7) x--;
    }
}
