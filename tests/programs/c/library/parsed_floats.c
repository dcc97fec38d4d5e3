// reproduce: yes
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int reads(const char *text, double value, int length) {
    char *end;
    double read = strtod(text, &end);
    return (read == value || isnan(value) && isnan(read)) && end - text == length;
}

int main(void) {
    assert(reads(" -12.5e2x", -1250, 8) && reads("0.1", 0.1, 3) && reads(".5e", 0.5, 2)); // proved: assert
    assert(reads("1.2.3", 1.2, 3) && reads("-.", 0, 0) && reads("0x", 0, 1)); // proved: assert
    assert(reads("INFINITe", INFINITY, 3) && reads("nan(a_1)z", NAN, 8)); // proved: assert
    assert(strtof("0.1", 0) == 0.1f && atof("3e-2") == 0.03); // proved: assert
    double whole;
    assert(modf(-2.25, &whole) == -0.25 && whole == -2 && lround(2.5) == 3 && lrint(2.5) == 2); // proved: assert
    char copy[4];
    assert(memccpy(copy, "a:b", ':', 4) == copy + 2 && strxfrm(copy, "abc", 4) == 3); // proved: assert
    // Only here does the native run fail, so the C library agrees with all of the above.
    assert(reads("1e", 10, 2)); // refuted: assert
    return 0;
}
