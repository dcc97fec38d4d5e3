// A name of exactly eight letters leaves no room for the terminator.
#include <stddef.h>

char next_char(void);

int main(void) {
    char name[8];
    size_t length = 0;
    while (length < sizeof name) {
        char c = next_char();
        if (c == '\n')
            break;
        name[length++] = c;
    }
    name[length] = '\0';
    return name[0] == '#';
}
