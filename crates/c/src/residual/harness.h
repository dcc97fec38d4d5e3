#ifndef QUOD_MAX_ELEMENTS
#define QUOD_MAX_ELEMENTS 8
#endif
#if defined __CPROVER__
#define quod_any_bytes(start, size) __CPROVER_havoc_object(start)
#elif defined QUOD_KLEE
void klee_make_symbolic(void *, __SIZE_TYPE__, const char *);
#define quod_any_bytes(start, size) klee_make_symbolic(start, size, "input")
#else
long quod_read(int, void *, __SIZE_TYPE__) __asm__("read");
#define quod_any_bytes(start, size) ((void)quod_read(0, __builtin_memset(start, 0, size), size))
#endif

static int quod_choose(void) {
    unsigned char quod_byte;
    quod_any_bytes(&quod_byte, 1);
    return quod_byte & 1;
}

static void *quod_any_array(long long quod_count, __SIZE_TYPE__ quod_size) {
    QUOD_ASSUME(quod_count <= QUOD_MAX_ELEMENTS);
    /* Every size is a case of its own, since KLEE allocates only sizes that it knows. */
    long long quod_known = 0;
    while (quod_known < quod_count && quod_known < QUOD_MAX_ELEMENTS) quod_known++;
    void *quod_start = __builtin_malloc(quod_known * quod_size);
    QUOD_ASSUME(quod_start != 0);
    if (quod_known > 0) quod_any_bytes(quod_start, quod_known * quod_size);
    return quod_start;
}
