// options: --harness harness --engine infer
#include <assert.h>
#include <stdlib.h>

static int skip_pair(const char *text, size_t *at, size_t size) {
    if (size - *at < 2 || text[*at] != text[*at + 1]) return 0;
    *at += 2;
    return 1;
}

void harness(void) {
    size_t size, start;
    char *text = malloc(size);
    if (!text) return;
    size_t at = start;
    while (at < size && skip_pair(text, &at, size)) {}
    assert(at >= start && (start < size ? at <= size : at == start)); // proved: assert
}
