int shared = 7, tentative = 3, sizes[2] = {4, 5};
static int private = 2;
static int which(void) { return private; }
int other_which(void) { return which(); }
int hook(void) { return 2; }
int *address_of_shared(void) { return &shared; }
int twice(int x) { return x + x; }
