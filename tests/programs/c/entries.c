// default: never-refuted
// With no `main`, each function that is not static starts from any state.
#include <assert.h>
#include <stdlib.h>

static int level = 1;
static const int limit = 10;

struct span { const char *start; int length; };

static int is_small(int x) { return x < limit; }

void constants(_Bool flag) { assert(flag <= 1 && is_small(9)); } // proved: assert
void globals(void) { assert(level == 1); } // refuted: assert
int element(const int *values, size_t i) { return values[i]; } // conditional: pointer
char first(struct span s) { return *s.start; } // conditional: pointer
int ratio(const int *p) { return 100 / *p; } // conditional: pointer; refuted: division
void *make(void) { return malloc(8); } // proved: leak
void lose(void) { malloc(8); } // refuted: leak
