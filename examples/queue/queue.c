#include "queue.h"

bool queue_put(struct queue *queue, int item) {
    if (queue->count == CAPACITY)
        return false;
    queue->items[(queue->head + queue->count) % CAPACITY] = item;
    queue->count++;
    return true;
}

bool queue_get(struct queue *queue, int *item) {
    if (queue->count == 0)
        return false;
    *item = queue->items[queue->head];
    queue->head = (queue->head + 1) % CAPACITY;
    queue->count--;
    return true;
}
