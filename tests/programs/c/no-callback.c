// With no function's address taken, a structure that could hold one leads to no code.
#include <assert.h>

struct stream { void *(*allocate)(unsigned); int state; };

void start(struct stream *);

int main(int argc, char **argv) {
    struct stream stream = {0};
    int kept = argv != 0;
    start(&stream);
    assert(kept); // proved: assert
}
