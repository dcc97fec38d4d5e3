static unsigned count;
int scale;

int next(void) { return count != LIMIT; }
