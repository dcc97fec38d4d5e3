//! The definitions that plain formulas use. A file gets only those that it mentions.

/// Each uses only later ones. None needs a header, which could clash with the user's declarations.
const DEFINITIONS: [(&str, &str); 8] = [
    (
        "QUOD_FORALL",
        "#define QUOD_FORALL(k, low, high, holds) \\
    ({ int quod_all = 1; for (quod_int k = (low); quod_all && k <= (high); k++) quod_all = (holds); quod_all; })",
    ),
    (
        "QUOD_EXISTS",
        "#define QUOD_EXISTS(k, low, high, holds) \\
    ({ int quod_any = 0; for (quod_int k = (low); !quod_any && k <= (high); k++) quod_any = (holds); quod_any; })",
    ),
    (
        "QUOD_SUM",
        "#define QUOD_SUM(k, low, high, term) \\
    ({ quod_int quod_sum = 0; for (quod_int k = (low); k <= (high); k++) quod_sum += (term); quod_sum; })",
    ),
    (
        "QUOD_PRODUCT",
        "#define QUOD_PRODUCT(k, low, high, term) \\
    ({ quod_int quod_product = 1; for (quod_int k = (low); k <= (high); k++) quod_product *= (term); quod_product; })",
    ),
    (
        "quod_copy",
        "static void *quod_copy(const void *from, quod_int size) {
    return size > 0 ? __builtin_memcpy(__builtin_malloc(size), from, size) : 0;
}",
    ),
    (
        "quod_apart",
        "static int quod_apart(const void *a, quod_int m, const void *b, quod_int n) {
    return m <= 0 || n <= 0 || (unsigned long)a + m <= (unsigned long)b || (unsigned long)b + n <= (unsigned long)a;
}",
    ),
    (
        "quod_valid",
        "#if defined __CPROVER__
#define quod_valid(start, size) ((size) <= 0 || __CPROVER_r_ok(start, size))
#elif defined __SANITIZE_ADDRESS__
void *__asan_region_is_poisoned(void *, __SIZE_TYPE__);
#define quod_valid(start, size) ((size) <= 0 || ((start) != 0 && !__asan_region_is_poisoned((void *)(start), size)))
#else
#define quod_valid(start, size) ((size) <= 0 || (start) != 0)
#endif",
    ),
    (
        "quod_int",
        "#ifdef __SIZEOF_INT128__
typedef __int128 quod_int;
#else
typedef long long quod_int;
#endif",
    ),
];

/// What must come before `code`.
pub fn needed_by(code: &str) -> String {
    let mut needed = String::new();
    for (name, definition) in DEFINITIONS {
        if code.contains(name) || needed.contains(name) {
            needed = format!("{definition}\n\n{needed}");
        }
    }
    needed
}
