// options: --data-model LP64
// options: --data-model ILP32
// reproduce: yes
#include <assert.h>
#include <limits.h>
#include <locale.h>

int main(void) {
    struct lconv conventions = *localeconv();
    assert(conventions.decimal_point[0] == '.' && !conventions.decimal_point[1]); // proved: assert
    assert(!*conventions.negative_sign && conventions.int_n_sign_posn == CHAR_MAX); // proved: assert
    return 1 / *conventions.thousands_sep; // refuted: division
}
