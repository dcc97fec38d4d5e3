// options: --engine run
#include <stdlib.h>

struct node { struct node *next; };
static struct node *global;

// Each block is held only by a variable of an outer call when the program exits.
static void hold(int depth) {
    struct node *held = malloc(sizeof *held); // proved: leak
    if (!held || depth == 0) exit(0);
    hold(depth - 1);
}

int main(void) {
    if ((global = malloc(sizeof *global)))   // proved: leak
        global->next = malloc(sizeof *global); // proved: leak
    struct node *ring = malloc(sizeof *ring); // refuted: leak
    if (ring) ring->next = ring;
    ring = 0;
    hold(3);
}
