// A shortcut for leap years, checked against the rule for every year. It is wrong for a few.
#include <assert.h>
#include <stdbool.h>

static bool by_the_rule(unsigned short year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static bool by_the_shortcut(unsigned short year) {
    return (year & (year % 25 == 0 ? 7 : 3)) == 0; // With 15 for 7, it is proved.
}

void compare(unsigned short year) {
    assert(by_the_shortcut(year) == by_the_rule(year));
}
