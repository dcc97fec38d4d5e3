// Copying a structure copies its pointer, not the block, so two owners free it.
#include <stdlib.h>

struct text {
    char *bytes;
    size_t length;
};

int wants_backup(void);

static void release(struct text *text) {
    free(text->bytes);
    text->bytes = NULL;
}

int main(void) {
    struct text draft = {calloc(16, 1), 0}, backup = {NULL, 0};
    if (wants_backup())
        backup = draft;
    release(&draft);
    release(&backup);
    return 0;
}
