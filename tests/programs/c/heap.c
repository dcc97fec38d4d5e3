#include <assert.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

static void *kept;

int main(void) {
    int *p = calloc(2, sizeof *p); // proved: leak
    if (!p) {
        assert(errno == ENOMEM);
        return 0;
    }
    assert(p[1] == 0 && !calloc(SIZE_MAX / 2 + 2, 2) && !malloc(SIZE_MAX));
    int *q = realloc(p, 3 * sizeof *p);
    if (!q) {
        free(p);
        return 0;
    }
    switch (__VERIFIER_nondet_int()) {
    case 0: return *p; // refuted: pointer
    case 1: return q[2]; // refuted: uninit
    case 2: q[3] = 0; break; // refuted: pointer
    case 3: assert(q[1] == 0 && !realloc(q, 0)); return 0;
    case 4: *(int *)(kept = malloc(4)) = 1; break; // refuted: pointer; proved: leak
    case 5: kept = realloc(q + 1, 8); break; // refuted: free
    case 6: free(&p); break; // refuted: free
    case 7:
        kept = aligned_alloc(64, 64);
        assert((uintptr_t)kept % 64 == 0);
        free(kept);
        break;
    case 8:
        assert(posix_memalign(&kept, 3, 8) == EINVAL && !kept);
        assert(posix_memalign(&kept, 32, 8) || kept);
        break;
    }
    free(q);
}
