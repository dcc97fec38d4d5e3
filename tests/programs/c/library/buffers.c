// reproduce: yes
#include <assert.h>
#include <dirent.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
int __VERIFIER_nondet_int(void);

static int shared(int choice) {
    time_t early = 0, late = 1000000000;
    struct tm *first = gmtime(&early);
    if (!first) return 0;
    int year = first->tm_year;
    if (choice == 0) gmtime(&late);
    assert(first->tm_year == year); // refuted: assert
    const char *date = ctime(&late);
    if (date) assert(date[25] == 0); // proved: assert
    return 0;
}

static int folder(int choice) {
    DIR *open = opendir(".");
    struct dirent *entry = open ? readdir(open) : 0;
    if (!entry) return 0;
    if (choice == 1) closedir(open);
    return entry->d_name[0]; // refuted: pointer
}

static int written(int choice) {
    static const char days[7] = "SMTWTFS";
    struct timeval now;
    struct timezone zone = {12345, 0};
    if (choice == 2 && gettimeofday(&now, &zone) == 0) assert(zone.tz_minuteswest == 12345); // refuted: assert
    struct tm parts = {0};
    if (choice == 3 && mktime(&parts) != -1) return days[parts.tm_wday]; // proved: pointer
    return 0;
}

int main(void) {
    int choice = __VERIFIER_nondet_int();
    return shared(choice) | folder(choice) | written(choice);
}
