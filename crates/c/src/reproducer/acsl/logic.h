/* Evaluates annotations. Every value is a quod_int: a number, a truth value, an address, or the
   address of a copy of a structure. A value that cannot be told sets quod_doubt to the reason. */

#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 quod_int;
#else
__extension__ typedef long long quod_int;
#endif
typedef unsigned long quod_word;

/* Its bytes and shadows follow a segment. */
struct quod_segment { char *start; quod_word size; };
/* A copy of memory. A null state is the present. */
struct quod_state { quod_word capacity, used; };
/* What one call of a function remembers for later. */
struct quod_slot { quod_int value; const char *doubt; struct quod_state *state; int is_set; };

void *__asan_region_is_poisoned(void *, quod_word);
const char *__asan_locate_address(void *, char *, quod_word, void **, quod_word *);
void __asan_get_shadow_mapping(quod_word *, quod_word *);
int __sanitizer_install_malloc_and_free_hooks(void (*)(char *, quod_word), void (*)(char *));
extern char quod_data_start[] __asm__("__data_start"), quod_data_end[] __asm__("_end");
extern char *quod_stack_end __asm__("__libc_stack_end");

#define QUOD_UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#define QUOD_BITS (8 * (int)sizeof(quod_int))
#define QUOD_MAX ((((quod_int)1 << (QUOD_BITS - 2)) - 1) * 2 + 1)
#define QUOD_POINTER(value) ((char *)(quod_word)(value))
#define QUOD_ADDRESS(pointer) ((quod_int)(quod_word)(pointer))

static const char *quod_doubt;
static quod_word quod_steps, quod_depth;
static struct quod_slot *quod_frames, *quod_frame;
static struct quod_state quod_lost;
int quod_is_inner;

static quod_int quod_unknown(const char *quod_why) {
    if (!quod_doubt) quod_doubt = quod_why;
    return 0;
}

/* Truth values. A false operand decides a conjunction, whatever the other is. */

#define quod_and(a, b) ({ \
    const char *quod_outer = quod_doubt, *quod_first; \
    int quod_holds; \
    quod_doubt = 0; \
    quod_holds = (a) != 0; \
    if (quod_holds || quod_doubt) { \
        quod_first = quod_doubt; \
        quod_doubt = 0; \
        quod_holds = (b) != 0; \
        if (quod_holds && quod_first) quod_doubt = quod_first; \
    } \
    if (quod_outer) quod_doubt = quod_outer; \
    quod_holds; })
#define quod_or(a, b) (!quod_and(!(a), !(b)))
#define quod_implies(a, b) (!quod_and(a, !(b)))

static int quod_may_go_on(void) {
    if (++quod_steps > 20000000) quod_unknown("it takes too many steps");
    if (quod_depth > 5000) quod_unknown("a logic function recurses too deeply");
    return !quod_doubt;
}

/* Quantifiers. A range that is not bounded is searched near its end, or near zero. */

struct quod_range { quod_int low, high; int has_low, has_high; const char *outer, *open; };

#define quod_bound(range, side, tighter, bound) do { \
    quod_int quod_limit = (bound); \
    if (!quod_doubt && (!range.has_##side || quod_limit tighter range.side)) \
        range.side = quod_limit, range.has_##side = 1; \
    quod_doubt = 0; } while (0)

static struct quod_range quod_open_range(void) {
    struct quod_range quod_new = {0};
    quod_new.outer = quod_doubt;
    quod_doubt = 0;
    return quod_new;
}

/* `least` and `most` are those of the variable's type. */
static void quod_close_range(struct quod_range *quod_it, quod_int quod_least, quod_int quod_most) {
    const int quod_near = 128;
    int quod_is_small = quod_least > -65536 && quod_most < 65536;
    if (!quod_is_small && !(quod_it->has_high && (quod_it->has_low || quod_least == 0))) {
        quod_it->open = "a quantifier has no bounds";
        if (!quod_it->has_low)
            quod_it->low = (quod_it->has_high && quod_it->high < 0 ? quod_it->high : 0) - quod_near;
        if (!quod_it->has_high) quod_it->high = (quod_it->low > 0 ? quod_it->low : 0) + quod_near;
        quod_it->has_low = quod_it->has_high = 1;
    }
    if (!quod_it->has_low || quod_it->low < quod_least) quod_it->low = quod_least;
    if (!quod_it->has_high || quod_it->high > quod_most) quod_it->high = quod_most;
}

#define quod_forall(variable, range, least, most, body) ({ \
    quod_int variable; \
    int quod_all = 1; \
    quod_close_range(&range, least, most); \
    for (variable = range.low; quod_all && variable <= range.high; variable++) { \
        if (!quod_may_go_on() || variable == QUOD_MAX) { range.open = "it takes too many steps"; break; } \
        quod_all = (body) != 0 || quod_doubt; \
        if (quod_doubt) range.open = quod_doubt; \
        quod_doubt = 0; \
    } \
    quod_doubt = range.outer ? range.outer : quod_all ? range.open : 0; \
    quod_all; })

/* Integers never wrap. */

static quod_int quod_too_large(void) { return quod_unknown("an integer is too large to compute with"); }
static quod_int quod_add(quod_int quod_a, quod_int quod_b) {
    return __builtin_add_overflow(quod_a, quod_b, &quod_a) ? quod_too_large() : quod_a;
}
static quod_int quod_sub(quod_int quod_a, quod_int quod_b) {
    return __builtin_sub_overflow(quod_a, quod_b, &quod_a) ? quod_too_large() : quod_a;
}
static quod_int quod_mul(quod_int quod_a, quod_int quod_b) {
    return __builtin_mul_overflow(quod_a, quod_b, &quod_a) ? quod_too_large() : quod_a;
}
static quod_int quod_div(quod_int quod_a, quod_int quod_b) {
    if (quod_b == -1) return quod_sub(0, quod_a);
    return quod_b ? quod_a / quod_b : quod_unknown("it divides by zero");
}
static quod_int quod_rem(quod_int quod_a, quod_int quod_b) {
    if (quod_b == -1) return 0;
    return quod_b ? quod_a % quod_b : quod_unknown("it divides by zero");
}
static quod_int quod_shl(quod_int quod_a, quod_int quod_b) {
    if (quod_b < 0) return quod_unknown("it shifts by a negative count");
    if (quod_b > QUOD_BITS - 2) return quod_a ? quod_too_large() : 0;
    return quod_mul(quod_a, (quod_int)1 << quod_b);
}
static quod_int quod_shr(quod_int quod_a, quod_int quod_b) {
    if (quod_b < 0) return quod_unknown("it shifts by a negative count");
    return quod_a >> (quod_b < QUOD_BITS ? quod_b : QUOD_BITS - 1);
}
static quod_int quod_min(quod_int quod_a, quod_int quod_b) { return quod_a < quod_b ? quod_a : quod_b; }
static quod_int quod_max(quod_int quod_a, quod_int quod_b) { return quod_a > quod_b ? quod_a : quod_b; }

QUOD_UNCHECKED static quod_int quod_wrap(quod_int quod_a, int quod_width, int quod_is_signed) {
    int quod_unused = QUOD_BITS - quod_width;
    if (quod_unused <= 0) return quod_a < 0 && !quod_is_signed ? quod_too_large() : quod_a;
    if (quod_is_signed) return quod_a << quod_unused >> quod_unused;
    return quod_a & QUOD_MAX >> (quod_unused - 1);
}

static quod_int quod_advance(quod_int quod_pointer, quod_int quod_count, quod_int quod_stride) {
    return quod_add(quod_pointer, quod_mul(quod_count, quod_stride));
}

/* The heap's live blocks, which a copy of memory holds. */

static struct quod_segment *quod_blocks;
static quod_word quod_block_count;

static void quod_allocated(char *quod_start, quod_word quod_size) {
    quod_blocks[quod_block_count].start = quod_start;
    quod_blocks[quod_block_count++].size = quod_size;
}

static void quod_freed(char *quod_start) {
    quod_word quod_i = quod_block_count;
    while (quod_i--)
        if (quod_blocks[quod_i].start == quod_start) {
            quod_blocks[quod_i] = quod_blocks[--quod_block_count];
            return;
        }
}

__attribute__((constructor(100))) static void quod_start_logic(void) {
    quod_frame = quod_frames = quod_reserve(QUOD_SLOTS * sizeof *quod_frames << 16);
    if (!QUOD_COPIES_MEMORY) return;
    quod_blocks = quod_reserve(sizeof *quod_blocks << 23);
    __sanitizer_install_malloc_and_free_hooks(quod_allocated, quod_freed);
}

/* Copies of memory, each byte with the sanitizer's word on whether it is valid. */

static quod_word quod_segment_size(quod_word quod_size) {
    return sizeof(struct quod_segment) + quod_size + (quod_size / 8 + 7) / 8 * 8;
}

#define quod_each_segment(segment, state) \
    for (segment = (void *)(state + 1); (char *)segment < (char *)(state + 1) + state->used; \
         segment = (void *)((char *)segment + quod_segment_size(segment->size)))

QUOD_UNCHECKED static void quod_keep(struct quod_state *quod_to, char *quod_start, char *quod_end) {
    struct quod_segment *quod_it = (void *)((char *)(quod_to + 1) + quod_to->used);
    quod_word quod_i, quod_scale, quod_shadow;
    __asan_get_shadow_mapping(&quod_scale, &quod_shadow);
    quod_it->start = (char *)((quod_word)quod_start / 8 * 8);
    quod_it->size = (quod_word)(quod_end - quod_it->start + 7) / 8 * 8;
    quod_shadow += (quod_word)quod_it->start >> quod_scale;
    for (quod_i = 0; quod_i < quod_it->size / 8; quod_i++) {
        ((long long *)(quod_it + 1))[quod_i] = ((long long *)quod_it->start)[quod_i];
        ((char *)(quod_it + 1))[quod_it->size + quod_i] = ((char *)quod_shadow)[quod_i];
    }
    quod_to->used += quod_segment_size(quod_it->size);
}

static void quod_copy_memory(struct quod_slot *quod_to) {
    char *quod_stack = __builtin_frame_address(0);
    quod_word quod_i, quod_size = quod_segment_size(quod_data_end - quod_data_start + 32);
    quod_size += quod_segment_size(quod_stack_end - quod_stack + 32);
    for (quod_i = 0; quod_i < quod_block_count; quod_i++)
        quod_size += quod_segment_size(quod_blocks[quod_i].size + 16);
    if (!quod_to->state || quod_to->state->capacity < quod_size) {
        quod_to->state = quod_reserve(2 * quod_size);
        quod_to->state->capacity = 2 * quod_size - sizeof *quod_to->state;
    }
    quod_to->state->used = 0;
    quod_keep(quod_to->state, quod_data_start, quod_data_end);
    quod_keep(quod_to->state, quod_stack, quod_stack_end);
    for (quod_i = 0; quod_i < quod_block_count; quod_i++)
        quod_keep(quod_to->state, quod_blocks[quod_i].start, quod_blocks[quod_i].start + quod_blocks[quod_i].size);
    quod_to->is_set = 1;
}

static struct quod_segment *quod_segment_of(struct quod_state *quod_when, char *quod_at) {
    struct quod_segment *quod_it;
    quod_each_segment(quod_it, quod_when)
        if ((quod_word)quod_at - (quod_word)quod_it->start < quod_it->size) return quod_it;
    return 0;
}

static int quod_was_valid(struct quod_segment *quod_in, quod_word quod_offset) {
    signed char quod_shadow = ((signed char *)(quod_in + 1))[quod_in->size + quod_offset / 8];
    return quod_shadow == 0 || (int)(quod_offset % 8) < quod_shadow;
}

/* Objects. */

/* 1 if the byte can be read, and 2 if it can be written too. The kernel refuses without a fault. */
static int quod_access(char *quod_at) {
    static int quod_ends[2];
    char quod_byte;
    int quod_saved_errno = *quod_errno(), quod_level = 0;
    if (!quod_ends[1]) quod_pipe(quod_ends);
    if (quod_send(quod_ends[1], quod_at, 1) == 1) {
        quod_level = quod_receive(quod_ends[0], quod_at, 1) == 1 ? 2 : 1;
        if (quod_level == 1) quod_receive(quod_ends[0], &quod_byte, 1);
    }
    *quod_errno() = quod_saved_errno;
    return quod_level;
}

struct quod_object { void *start; quod_word size; char kind; };

static struct quod_object quod_object_of(quod_int quod_pointer) {
    struct quod_object quod_it = {0};
    const char *quod_kind = __asan_locate_address(QUOD_POINTER(quod_pointer), 0, 0, &quod_it.start, &quod_it.size);
    quod_it.kind = quod_it.start ? quod_kind[0] : 0;
    if (quod_it.kind == 'h' && quod_it.size == 1 && __asan_region_is_poisoned(quod_it.start, 1)) quod_it.size = 0;
    return quod_it;
}

static quod_int quod_base(quod_int quod_pointer) {
    struct quod_object quod_it = quod_object_of(quod_pointer);
    return quod_it.kind || !quod_pointer ? QUOD_ADDRESS(quod_it.start) : quod_unknown("a pointer's object is not known");
}

static quod_int quod_offset(quod_int quod_pointer) { return quod_pointer - quod_base(quod_pointer); }

static quod_int quod_block_length(quod_int quod_pointer) {
    quod_base(quod_pointer);
    return quod_object_of(quod_pointer).size;
}

/* Whether the bytes are all in objects. In a past state, `kept` is where they are now. */
static int quod_exists(struct quod_state *quod_when, quod_int quod_start, quod_int quod_size, char **quod_kept) {
    char *quod_at = *quod_kept = QUOD_POINTER(quod_start);
    struct quod_segment *quod_in;
    quod_word quod_i;
    if (quod_when == &quod_lost) return quod_unknown("a label has not been passed");
    if (quod_start < 4096 || quod_size > (quod_int)(~0UL >> 1) || quod_start > (quod_int)(~0UL >> 1) * 2 - quod_size) return 0;
    if (!quod_when) return !__asan_region_is_poisoned(quod_at, quod_size);
    if (!(quod_in = quod_segment_of(quod_when, quod_at))) {
        char quod_kind = quod_object_of(quod_start).kind;
        if (quod_kind == 'h' || quod_kind == 's' || __asan_region_is_poisoned(quod_at, quod_size)) return 0;
        return quod_access(quod_at) == 2 ? quod_unknown("some memory was not copied") : quod_access(quod_at);
    }
    quod_start = quod_at - quod_in->start;
    *quod_kept = (char *)(quod_in + 1) + quod_start;
    for (quod_i = quod_start; quod_i < quod_start + quod_size; quod_i++) {
        if (quod_i >= quod_in->size && !quod_object_of(QUOD_ADDRESS(quod_at)).kind)
            return quod_unknown("some memory was not copied");
        if (quod_i >= quod_in->size || !quod_was_valid(quod_in, quod_i)) return 0;
    }
    return 1;
}

/* `origin` is the pointer that `start` was computed from: another object must not be in between. */
static int quod_valid(struct quod_state *quod_when, int quod_level, quod_int quod_origin, quod_int quod_start, quod_int quod_size) {
    quod_int quod_end = quod_add(quod_start, quod_size);
    char *quod_kept;
    if (quod_size <= 0) return 1;
    if (!quod_origin) return 0;
    if (quod_exists(quod_when, quod_origin, 1, &quod_kept)) {
        quod_start = quod_min(quod_start, quod_origin);
        quod_end = quod_max(quod_end, quod_origin);
    }
    if (!quod_exists(quod_when, quod_start, quod_end - quod_start, &quod_kept)) return 0;
    return quod_access(quod_kept) >= quod_level && quod_access(quod_kept + (quod_end - quod_start - 1));
}

static int quod_freeable(struct quod_state *quod_when, quod_int quod_pointer) {
    struct quod_object quod_it = quod_object_of(quod_pointer);
    char *quod_kept;
    return quod_it.kind == 'h' && quod_it.start == QUOD_POINTER(quod_pointer) && quod_exists(quod_when, quod_pointer, 1, &quod_kept);
}

static int quod_apart(quod_int quod_a, quod_int quod_a_size, quod_int quod_b, quod_int quod_b_size) {
    return quod_a_size <= 0 || quod_b_size <= 0 || quod_add(quod_a, quod_a_size) <= quod_b || quod_add(quod_b, quod_b_size) <= quod_a;
}

/* Reading. */

/* `width` bits that start `shift` bits into a copy of a value, least significant first. */
QUOD_UNCHECKED static quod_int quod_bits(quod_int quod_from, int quod_shift, int quod_width, int quod_is_signed) {
    quod_int quod_value = 0;
    int quod_i = (quod_shift + quod_width + 7) / 8;
    if (quod_doubt) return 0;
    if (quod_i > QUOD_BITS / 8) return quod_too_large();
    while (quod_i--) quod_value = quod_value << 8 | (unsigned char)QUOD_POINTER(quod_from)[quod_i];
    return quod_wrap(quod_value >> quod_shift, quod_width, quod_is_signed);
}

/* Where the bytes of a state are to be read. */
static quod_int quod_bytes(struct quod_state *quod_when, quod_int quod_start, quod_int quod_size) {
    char *quod_kept;
    if (quod_doubt) return 0;
    return quod_exists(quod_when, quod_start, quod_size, &quod_kept) ? QUOD_ADDRESS(quod_kept) : quod_unknown("it reads memory that is not valid");
}

QUOD_UNCHECKED static quod_int quod_clone(quod_int quod_from, quod_word quod_size) {
    static char *quod_next;
    static quod_word quod_room;
    quod_word quod_i;
    if (quod_doubt) return 0;
    if (quod_room < quod_size) quod_next = quod_reserve(quod_room = quod_size + (1 << 20));
    for (quod_i = 0; quod_i < quod_size; quod_i++) quod_next[quod_i] = QUOD_POINTER(quod_from)[quod_i];
    quod_room -= quod_size;
    return QUOD_ADDRESS((quod_next += quod_size) - quod_size);
}

/* Frames. The first is for what belongs to no call. */

char quod_enter(void) {
    int quod_i;
    if ((quod_frame += QUOD_SLOTS) == quod_frames + (QUOD_SLOTS << 16)) quod_leave("calls are nested too deeply");
    for (quod_i = 0; quod_i < QUOD_SLOTS; quod_i++) quod_frame[quod_i].is_set = 0;
    return 0;
}

void quod_return(char *quod_unused) { quod_frame -= QUOD_SLOTS; }

static void quod_save(int quod_slot, quod_int quod_value) {
    quod_frame[quod_slot].value = quod_value;
    quod_frame[quod_slot].doubt = quod_doubt;
    quod_frame[quod_slot].is_set = 1;
    quod_doubt = 0;
}

static quod_int quod_saved(int quod_slot) {
    if (!quod_frame[quod_slot].is_set) return quod_unknown("a label has not been passed");
    return quod_frame[quod_slot].doubt ? quod_unknown(quod_frame[quod_slot].doubt) : quod_frame[quod_slot].value;
}

static struct quod_state *quod_state_in(struct quod_slot *quod_slot) {
    return quod_slot->is_set ? quod_slot->state : &quod_lost;
}

/* Whether a loop's head is reached for the first time since `is_entry` was last true. */
int quod_round(int quod_slot, int quod_is_entry) {
    int quod_is_first = !quod_frame[quod_slot].is_set;
    quod_frame[quod_slot].is_set = !quod_is_entry;
    return quod_is_first;
}

static void quod_judge(quod_int quod_holds, const char *quod_failure) {
    static const char *quod_said;
    if (!quod_holds && !quod_doubt) quod_fail(quod_failure);
    if (quod_doubt && quod_doubt != quod_said)
        quod_dprintf(2, "%s: cannot tell whether the check holds: %s\n", quod_check, quod_said = quod_doubt);
    quod_doubt = 0;
    quod_steps = 0;
}

/* The locations of an `assigns` clause. */

static struct quod_segment *quod_listed;
static quod_word quod_listed_count;

static int quod_list(quod_int quod_start, quod_int quod_size) {
    if (!quod_listed) quod_listed = quod_reserve(sizeof *quod_listed << 20);
    if (quod_listed_count == 1 << 20) return quod_unknown("there are too many locations");
    if (quod_size <= 0 || quod_doubt) return 1;
    quod_listed[quod_listed_count].start = QUOD_POINTER(quod_start);
    quod_listed[quod_listed_count++].size = quod_min(quod_size, ~0UL >> 1);
    return 1;
}

/* Whether each byte that is not listed, and has been valid since that state, is as it was. */
QUOD_UNCHECKED static int quod_unchanged(struct quod_state *quod_since, char *quod_start, quod_word quod_size) {
    struct quod_segment *quod_in = quod_since == &quod_lost ? 0 : quod_segment_of(quod_since, quod_start);
    quod_word quod_i, quod_j;
    for (quod_i = quod_in ? quod_start - quod_in->start : 0; quod_in && quod_size-- && quod_i < quod_in->size; quod_i++) {
        char *quod_at = quod_in->start + quod_i;
        if (!quod_was_valid(quod_in, quod_i) || *quod_at == ((char *)(quod_in + 1))[quod_i]) continue;
        for (quod_j = 0; quod_j < quod_listed_count; quod_j++)
            if ((quod_word)quod_at - (quod_word)quod_listed[quod_j].start < quod_listed[quod_j].size) break;
        if (quod_j == quod_listed_count && !__asan_region_is_poisoned(quod_at, 1)) return 0;
    }
    return 1;
}

static int quod_heap_unchanged(struct quod_state *quod_since) {
    quod_word quod_i;
    for (quod_i = 0; quod_i < quod_block_count; quod_i++)
        if (!quod_unchanged(quod_since, quod_blocks[quod_i].start, quod_blocks[quod_i].size)) return 0;
    return 1;
}

/* Stores what a function with no body wrote to the next listed location that it could write. */
static void quod_overwrite(quod_word *quod_next, const char *quod_from, quod_word quod_size) {
    while (*quod_next < quod_listed_count) {
        quod_int quod_at = QUOD_ADDRESS(quod_listed[*quod_next].start);
        quod_int quod_end = quod_at + quod_listed[(*quod_next)++].size;
        if (quod_at + quod_size <= quod_end && quod_valid(0, 2, quod_at, quod_at, quod_size))
            return quod_put(QUOD_POINTER(quod_at), 0, quod_from, quod_size);
    }
}
