// options: --engine run --checks pointer,requires
// default: never-refuted
// Each object is just as large as its precondition demands, on both sides.

/*@ requires n >= 0 && \valid_read(a + (0..n-1)); */
int past_the_end(const int *a, int n) {
    return a[n]; // refuted: pointer
}

/*@ requires \valid_read(a + (-2..0)); */
int before_the_start(const int *a) {
    return a[-3]; // refuted: pointer
}

struct stack { int *data; unsigned size; };

/*@ requires \valid_read(s) && s->size > 0 && \valid_read(s->data + (0..s->size-1)); */
int through_memory(const struct stack *s) {
    return s->data[s->size]; // refuted: pointer
}
