// reproduce: yes
// Input functions need, write and return only what their standards say.
#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int __VERIFIER_nondet_int(void);

int main(void) {
    struct { char name[8]; int age; } person = {"", 7};
    char line[8];
    int table[6] = {0}, x = 1, y = 2;
    ssize_t got;
    switch (__VERIFIER_nondet_int()) {
    case 0: return table[rand() % 6] + isalpha(getchar()); // proved: pointer
    case 1: return table[rand() % 7]; // refuted: pointer
    case 2:
        if (fgets(person.name, sizeof person.name, stdin)) puts(person.name); // proved: pointer
        assert(person.age == 7); // proved: assert
        assert(strcmp(person.name, "quit\n")); // refuted: assert
        break;
    case 3: return !fgets(line, 9, stdin); // refuted: pointer
    case 4:
        if (scanf("%d %d %7s", &x, &y, line) < 2) assert(y == 2); // proved: assert, pointer
        assert(x != 3 || y != 4); // refuted: assert
        break;
    case 5: return scanf("%s", line); // refuted: pointer
    case 6: return scanf("%lld", &x); // refuted: pointer
    case 7:
        if ((got = read(0, line, sizeof line - 1)) >= 0) line[got] = 0; // proved: pointer
        if ((got = read(0, line, sizeof line)) >= 0) line[got] = 0; // refuted: pointer
        break;
    case 8:
        if (fread(table, sizeof *table, 5, stdin) == 5) assert(table[4] != 9); // refuted: assert
        assert(table[5] == 0); // proved: assert
        break;
    case 9: return write(1, table, sizeof table + 1); // refuted: pointer
    case 10: return fclose(fopen("missing", "r")); // refuted: pointer
    case 11: {
        FILE *file = fopen("present", "r");
        if (file && fgetc(file) != EOF) fclose(file); // proved: pointer
    }
    }
}
