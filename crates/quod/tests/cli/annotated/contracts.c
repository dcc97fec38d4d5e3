#include <stdlib.h>

struct pair { int first; unsigned char flag : 3; long second; };
static int counter;

/*@ requires 0 <= n < 9;
    ensures \result == n * n * n + 1; // fails
*/
long cube(int n) { n = n * n * n; return n; }

/*@ requires \valid(a) && \valid(b);
    ensures *a == \old(*b); // fails
*/
void swap_by_xor(int *a, int *b) { *a ^= *b; *b ^= *a; *a ^= *b; }

/*@ requires \valid_read(p) && p->flag == 5;
    ensures \result == *p; // fails
*/
struct pair copy(const struct pair *p) { struct pair q = *p; q.flag = 4; return q; }

/*@ requires 0 <= counter < 5 && 0 < n < 4 && \valid(a + (0..n));
    assigns counter, a[0..n-1]; // fails
    ensures counter == \old(counter); // fails
*/
void clear(int *a, int n) { counter++; for (int i = 0; i <= n; i++) a[i] = 7; }

/*@ behavior low: assumes n < 0; ensures \result == 0;
    behavior high: assumes n > 0; ensures \result == 2; // fails
    behavior huge: assumes n > 100;
    complete behaviors; // fails
    disjoint behaviors; // fails
*/
int sign(int n) { int was = n > 0; n = 0; return was; }

/*@ exits \exit_status == 1; // fails
*/
void quit(int n) { if (n == 3) exit(2); }

/*@ requires 0 < n < 4 && \valid(a + (0..n-1));
    ensures \valid(\result); // fails
*/
int *end(int *a, int n) { return a + n; }

/*@ requires \valid(a + (0..n-1)) && 0 <= n < 3; */
int first(int *a, int n) { return a[0]; } // faults

/*@ requires \valid_read(p); */
void scribble(int *p) { *p = 1; } // faults
