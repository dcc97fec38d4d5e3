/* Turns each action of the model into a call. `quod test ../queue.while` writes the header. */
#include "queue.h"
#include "queue_adapter.h"

static struct queue queue;

void adapter_reset(void) { queue = (struct queue){0}; }

void action_put(long long in_item, long long *out_ok) { *out_ok = queue_put(&queue, (int)in_item); }

void action_get(long long *out_ok, long long *out_item) {
    int item = 0;
    *out_ok = queue_get(&queue, &item);
    *out_item = item;
}

void action_size(long long *out_count) { *out_count = queue.count; }
