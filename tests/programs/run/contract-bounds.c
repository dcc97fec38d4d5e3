// options: --engine run --checks pointer,requires
// Each object is just as large as its precondition demands, on both sides.

/*@ requires n >= 0 && \valid_read(a + (0..n-1)); */
int past_the_end(const int *a, int n) {
    return a[n]; // refuted: pointer
}

/*@ requires \valid_read(a + (-2..0)); */
int before_the_start(const int *a) {
    return a[-3]; // refuted: pointer
}

struct { int *data; unsigned size; } stack;

/*@ requires stack.size > 0 && \valid_read(stack.data + (0..stack.size-1)); */
int through_memory(void) {
    return stack.data[stack.size]; // refuted: pointer
}
