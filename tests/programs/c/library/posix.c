// reproduce: yes
#include <assert.h>
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
int __VERIFIER_nondet_int(void);

static const char days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

static int calendar(int choice) {
    time_t now = time(NULL);
    struct tm parts, *shared = gmtime(&now);
    if (choice == 0 && shared) return days[shared->tm_mday]; // refuted: pointer
    if (!localtime_r(&now, &parts)) return 0;
    return days[parts.tm_mon]; // proved: pointer, uninit
}

static int files(int choice) {
    struct stat facts;
    int ends[2], one, descriptor = open("a", O_RDONLY);
    assert(descriptor >= -1); // proved: assert
    if (choice == 1) return pipe(&one); // refuted: pointer
    if (choice == 2 && pipe(ends) == 0) return close(ends[1]); // proved: uninit
    if (fstat(descriptor, &facts) == 0) assert(facts.st_size >= 0); // proved: assert
    char folder[8];
    if (choice == 3) return !getcwd(folder, 16); // refuted: pointer
    if (getcwd(folder, sizeof folder)) assert(folder[0] != '/'); // refuted: assert
    return 0;
}

static int folders(int choice) {
    DIR *folder = opendir(".");
    if (!folder) return 0;
    struct dirent *entry = readdir(folder);
    if (entry) assert(entry->d_name[255] == 0); // proved: assert
    closedir(folder);
    return choice == 4 && readdir(folder); // refuted: pointer
}

int main(void) {
    int choice = __VERIFIER_nondet_int();
    return calendar(choice) | files(choice) | folders(choice);
}
