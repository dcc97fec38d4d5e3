// options: --as-written --engine wp
// default: never-refuted
// What a call or a loop leaves alone.

/*@ logic integer sum(int *a, integer n) = n <= 0 ? 0 : sum(a, n - 1) + a[n - 1]; */

/*@ requires \valid(a + (0 .. n)) && n >= 0;
    ensures sum(a, n) == \old(sum(a, n)); // proved: ensures
    ensures sum(a, n + 1) == \old(sum(a, n + 1)); // never-proved: ensures
*/
void beyond(int *a, int n) { a[n] = 0; }

/*@ requires \valid(a + (0 .. 1));
    assigns a[0]; // never-proved: assigns
*/
static void writes_more(int *a) { a[0] = a[1] = 0; }

/*@ requires \valid(a + (0 .. 1)); */
void trusts_the_frame(int *a) {
    a[1] = 5;
    writes_more(a);
    //@ check a[1] == 5; // conditional: assert
}

struct point { int x, y; };

/*@ requires \valid(p + (0 .. n - 1));
    assigns p[0 .. n - 1].x; // proved: assigns
    ensures \forall integer i; 0 <= i < n ==> p[i].y == \old(p[i].y); // proved: ensures
*/
void clears_x(struct point *p, int n) {
    /*@ loop invariant 0 <= i; loop assigns i, p[0 .. n - 1].x; */
    for (int i = 0; i < n; i++) p[i].x = 0;
}

/*@ requires \valid(p + (0 .. n - 1)); */
void clears_y(struct point *p, int n) {
    /*@ loop invariant 0 <= i;
        loop assigns i, p[0 .. n - 1].x; // never-proved: assigns
    */
    for (int i = 0; i < n; i++) p[i].y = 0;
}
