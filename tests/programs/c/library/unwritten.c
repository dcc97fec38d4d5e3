#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
int __VERIFIER_nondet_int(void);

// A variable that avr-libc has in place of glibc's macro.
extern int errno;
long strtol(const char *, char **, int);

int main(void) {
    struct timespec pause = {0, 1}, left;
    int status;
    char name[8];
    switch (__VERIFIER_nondet_int()) {
    case 0:
        return nanosleep(&pause, &left) == 0 && left.tv_nsec; // refuted: uninit
    case 1:
        return nanosleep(&pause, &left) < 0 && left.tv_nsec; // proved: uninit
    case 2:
        return waitpid(-1, &status, WNOHANG) >= 0 && status; // refuted: uninit
    case 3:
        return waitpid(-1, &status, WNOHANG) > 0 && status; // proved: uninit
    case 4:
        return gethostname(name, 8) == 0 && name[7]; // refuted: uninit
    case 5:
        return clock_gettime(CLOCK_REALTIME, 0); // refuted: pointer
    default:
        errno = 0;
        strtol("99999999999999999999", 0, 10);
        return 1 / (errno == 0); // refuted: division
    }
}
