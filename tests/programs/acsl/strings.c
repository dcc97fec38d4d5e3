// reproduce: yes
#include <string.h>

/*@ requires valid_read_string(s); assigns \nothing;
    ensures \result == strlen(s); */ // proved: ensures
size_t my_strlen(const char *s) {
    size_t i = 0;
    /*@ loop invariant 0 <= i <= strlen(s); loop assigns i; loop variant strlen(s) - i; */
    while (s[i]) i++;
    return i;
}

/*@ requires valid_read_string(s); assigns \nothing;
    ensures \result == strlen(s); */ // refuted: ensures
size_t stops_early(const char *s) {
    size_t i = 0;
    /*@ loop invariant 0 <= i <= strlen(s); loop assigns i; loop variant strlen(s) - i; */
    while (s[i] && s[i] != 'a') i++;
    return i;
}

/*@ requires 0 <= n < 1000 && \valid(s + (0 .. n)); assigns s[n];
    ensures valid_string(s) && strlen(s) <= n; */ // proved: ensures
void cut(char *s, int n) { s[n] = 0; }

int main(void) {
    char text[8] = "abc";
    //@ assert valid_string_or_null(&text[0]) && valid_string_or_null(\null);
    size_t n = my_strlen(text);
    //@ assert n == 3;
    return 0;
}
