// options: --checks termination
int any(void);

static unsigned ackermann(unsigned m, unsigned n) { // proved: termination
    if (m == 0) return n + 1;
    return ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

static unsigned ackermann_twin(unsigned m, unsigned n) { // refuted: termination
    if (m == 0) return n + 1;
    return n == 0 ? ackermann_twin(m, 1) : ackermann_twin(m - 1, ackermann_twin(m, n - 1));
}

static int ninety_one(int x) { // proved: termination
    return x > 100 ? x - 10 : ninety_one(ninety_one(x + 11));
}

static int ninety_one_twin(int x) { // refuted: termination
    return x > 100 ? x - 11 : ninety_one_twin(ninety_one_twin(x + 11));
}

static int is_odd(unsigned n);
static int is_even(unsigned n) { return n == 0 || is_odd(n - 1); } // proved: termination
static int is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

static int pong(unsigned n);
static int ping(unsigned n) { return n == 0 || pong(n - 1); } // refuted: termination
static int pong(unsigned n) { return n != 0 && ping(n + 1); }

static int fuel;
static void burn(void) { // proved: termination
    if (fuel > 0) fuel--, burn(), burn();
}

static void refill(int n) { // refuted: termination
    if (n == 0) fuel = 2;
    else if (fuel > 0) fuel--, refill(0), refill(1);
}

void start(int which, int m, int n) {
    if (m < 0 || n < 0) return;
    if (which == 0) ackermann(m, n), ninety_one(m), is_even(n), burn();
    if (which == 1) ackermann_twin(m, n);
    if (which == 2) ninety_one_twin(m);
    if (which == 3) ping(n);
    if (which == 4) refill(n);
}
