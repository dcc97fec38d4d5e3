// options: --engine run
// options: --engine run --data-model ILP32
// default: never-refuted
// reproduce: yes
int main(int argc, char **argv) {
    char word[2];
    if (argc != 3) return 0;
    for (int i = 0; argv[1][i]; i++) word[i] = 0; // refuted: pointer
    return 0;
}
