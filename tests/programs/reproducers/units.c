// options: _counter.c --function report -DLIMIT=3
// default: never-refuted
// reproduce: yes
int next(void);
extern int scale;

int report(void) { return scale == LIMIT ? 100 / next() : 0; } // refuted: division
