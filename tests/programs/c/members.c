// reproduce: yes
// A system function that takes a member by its own type writes only that member.
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(void) {
    struct { int id; pthread_mutex_t lock; struct timespec when; char text[8]; } job = {7};
    pthread_mutex_lock(&job.lock);
    clock_gettime(CLOCK_MONOTONIC, &job.when);
    gethostname(job.text, sizeof job.text);
    strftime(job.text, sizeof job.text, "%H", &(struct tm){0});
    puts(job.text); // proved: pointer
    assert(job.id == 7); // proved: assert
    assert(job.when.tv_sec != 5); // refuted: assert
}
