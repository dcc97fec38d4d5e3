// options: --function visit
// options: --function visit --data-model ILP32
// default: never-refuted
// reproduce: yes
#include <assert.h>

typedef struct { float x; int y; } point;
struct node { int key; struct node *next; };
static int mode;
unsigned char seen[4];
static struct node *spare;

static int visit(struct node *list, point at) {
    static int calls;
    if (mode != 3 || calls != 2 || at.y == 0 || !seen[1] || !spare || !list || !list->next) return 0;
    assert(list->next->key == 0 || spare->key == 0); // refuted: assert
    return 1;
}

int main(void) { return visit(0, (point){0}); }
