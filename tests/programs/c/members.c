// reproduce: yes
// A system function that takes a member by its own type writes only that member.
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    struct { int id; pthread_mutex_t lock; struct timespec when; } job = {7};
    pthread_mutex_lock(&job.lock);
    clock_gettime(CLOCK_MONOTONIC, &job.when);
    assert(job.id == 7); // proved: assert
    assert(job.when.tv_sec != 5); // refuted: assert
}
