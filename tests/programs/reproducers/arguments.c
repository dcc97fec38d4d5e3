// options: --engine run,bmc,abstract --data-model LP64
// options: --engine run,bmc,abstract --data-model ILP32
// default: never-refuted
// reproduce: yes
int main(int argc, char **argv) {
    char word[2];
    if (argc != 3) return 0;
    if (argv[1][0] == '-') word[argv[2][0] & 2] = 0; // refuted: pointer
    return 0;
}
