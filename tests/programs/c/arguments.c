// default: never-refuted
#include <assert.h>

int main(int argc, char **argv) {
    assert(argc >= 0); // proved: assert
    if (argc == 2) return argv[1][0]; // never-refuted: pointer
    if (argc == 0) return argv[0][0]; // never-refuted: pointer
    if (argc == 3) assert(!argv[3]);
    if (argc == 1) return argv[1][0]; // refuted: pointer
}
