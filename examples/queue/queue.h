/* A bounded queue. ../queue.while is its model. */
#include <stdbool.h>

enum { CAPACITY = 3 };

struct queue {
    int items[CAPACITY];
    int head, count;
};

bool queue_put(struct queue *queue, int item);
bool queue_get(struct queue *queue, int *item);
