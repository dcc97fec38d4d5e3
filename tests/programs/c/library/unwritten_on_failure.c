#include <sys/stat.h>

int main(void) {
    struct stat facts;
    stat("a", &facts);
    return facts.st_size > 0; // refuted: uninit
}
