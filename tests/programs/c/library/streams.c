// reproduce: yes
#include <stdio.h>
int __VERIFIER_nondet_int(void);

int main(void) {
    char name[2] = {'a', 'b'};
    int choice = __VERIFIER_nondet_int();
    if (choice == 0) return !fopen(name, "r"); // refuted: pointer
    FILE *file = fopen("log", "w");
    if (choice == 1) return fseek(file, 0, SEEK_END); // refuted: pointer
    if (!file) return 1;
    fprintf(file, "%d\n", choice); // proved: pointer
    long at = ftell(file) - 1; // proved: overflow
    fclose(file); // proved: pointer
    if (choice == 2) return fgetc(file); // refuted: pointer
    if (choice == 3) fclose(file); // refuted: pointer
    return at > 0;
}
