// A definition of the user's replaces that name alone.
#include <string.h>

//@ logic integer strlen(char *s) = 7;

int main(void) {
    char *s = "ab";
    //@ check strlen(s) == 7 && valid_read_string(s); // proved: assert
    //@ check strcmp(s, s) == 1; // open: assert
    return 0;
}
