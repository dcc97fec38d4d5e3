/* Old, new and GNU forms that gcc accepts, some with a warning. */
old_style(a, b, p) char a; float b; int *p; { register i; return a + b + *p; }
int promoted(int, double);
int promoted(a, b) short a; float b; { return a; }
int exact(char);
int exact(c) char c; { return c; }
static counter;
int tentative[], twice, twice;
struct empty {};
struct tail { int n; char data[0]; };;
int digraphs<:2:> = <% 1, 2 %>;
extern int renamed(void) __asm__("other") __attribute__((__nothrow__, nonnull()));
int aliased(char) __attribute__((weak, alias("exact")));
__attribute__((constructor(200))) static void early(void) {}
asm("nop");
typedef union { int *i; long *l; } either __attribute__((transparent_union));
int accept_either(either);
union number { int i; double d; };
struct point { int x, y; } origin = (struct point){1, 2}, *shared = &(struct point){3, 4};
const int limit = 3;
int from_const = limit + "abc"[1], *inside = &origin.y;
long address = (long)&twice + 4;
double _Complex unit = 1.0 + 2.0i;
_Thread_local int local;
_Alignas(16) _Atomic(int) atomic;
inline int inlined(void) { return 1; }
void matrix(int n, int m[*][*]);
void matrix(int n, int m[static n][n + 1]) { m[0][1] = sizeof m[0]; }
static void release(int *p) {}
struct point make(void);
void nothing(void) { return nothing(); }
int année = 1;

int sum(int count, ...) {
    __builtin_va_list list, copy;
    __builtin_va_start(list, count);
    __builtin_va_copy(copy, list);
    count += __builtin_va_arg(copy, int);
    __builtin_va_end(list);
    return count;
}

int everything(int n, void *any, char *text) {
    __label__ done;
    static void *targets[] = {&&first, &&done};
    static int distance = &&done - &&first;
    __attribute__((cleanup(release))) int guarded = 0, plain[n][2], (*rows)[n] = (int (*)[n])any;
    typedef char line[n + 1];
    typeof(rows++) other;
    int pointer_as_int = text, *int_as_pointer = n, spread[6] = {[1 ... 3] = n++, [5] 2};
    struct point p = {y: 1, x: 2}, q = n ? p : make();
    typedef int pair __attribute__((vector_size(8)));
    pair v = {1, 2}, w = v + 1;
    goto *targets[n & 1];
first:
    any++, any += sizeof(line), (void)*any, w[0] = v[1];
    switch (n) {
        int skipped;
    case 1 ... 5: n = make().x; __attribute__((fallthrough));
    case 'a': { default: break; }
    case -1: int after_label = 1;
    }
    for (int i = 0, j = 1; i < j; i++) continue;
    do n = n ?: ({ int t = n; if (t) goto done; t + 1; }); while (text == 1);
    __asm__ volatile("" : [out] "=r"(n) : "0"(n) : "memory");
    asm goto("" :::: done);
    n += accept_either(&n) + ((union number)1.0).i + (***exact)(1) + __builtin_expect(n, 0);
    n += __builtin_add_overflow(n, 1L, text) + __builtin_isnan(1.0f) + __builtin_isless(1.0f, 2.0);
    n += __atomic_load_n(&n, 5) + __sync_fetch_and_add(&n, 1) + atomic++ + (unit == 0) + !unit;
    __real__ unit = __extension__ 1.0;
    defined_later(rand(1));
    [[maybe_unused]] int unused;
    if (n) return;
done:
}
void defined_later(int seed) {}
