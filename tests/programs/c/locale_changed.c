// options: --timeout 1
// default: never-refuted
#include <assert.h>
#include <locale.h>

int main(void) {
    setlocale(LC_ALL, "");
    assert(localeconv()->decimal_point[0] == '.'); // never-proved: assert
}
