// A fault inside a library function is reported at the call.
#include <stdlib.h>
#include <string.h>

int __VERIFIER_nondet_int(void);

int main(void) {
    char small[4], open[3] = {'a', 'b', 'c'}, text[8] = "abcdef";
    switch (__VERIFIER_nondet_int()) {
    case 0: strcpy(small, "four"); break; // refuted: pointer
    case 1: strcpy(small, "two"); break; // proved: pointer
    case 2: return strlen(open); // refuted: pointer
    case 3: return strnlen(open, 3); // proved: pointer
    case 4: return strlen(small); // refuted: uninit
    case 5: strcat(text, "gh"); break; // refuted: pointer
    case 6: memcpy(text + 1, text, 2); break; // refuted: pointer
    case 7: memcpy(text + 2, text, 2); break; // proved: pointer
    case 8: memset(small, 0, sizeof text); break; // refuted: pointer
    case 9: return memcmp(open, text, 4); // refuted: pointer
    case 10: strtok("a b", " "); break; // refuted: pointer
    case 11: return !strdup(text); // refuted: leak
    case 12: strcpy(text + 1, text); break; // refuted: pointer
    }
}
