/* An execution that QUOD_ASSUME rules out needs no more looking at. For KLEE, define QUOD_KLEE. */
static void quod_fail(const char *quod_check) __attribute__((unused));
#if defined __CPROVER__
void *malloc(__SIZE_TYPE__), *memcpy(void *, const void *, __SIZE_TYPE__);
#define __builtin_malloc(size) ({ void *quod_new = malloc(size); __CPROVER_assume(quod_new != 0); quod_new; })
#define __builtin_memcpy memcpy
#define QUOD_ASSUME(holds) __CPROVER_assume(holds)
#define QUOD_ASSERT(check, holds) __CPROVER_assert(holds, check)
#define QUOD_DIFFERENT_OBJECTS(a, b) (!(a) || !(b) || !__CPROVER_same_object(a, b))
#else
/* C cannot tell objects apart, so the assumption counts as broken unless one is null. */
#define QUOD_DIFFERENT_OBJECTS(a, b) (!(a) || !(b))
#if defined QUOD_KLEE
void klee_silent_exit(int);
#define QUOD_ASSUME(holds) ((holds) ? (void)0 : klee_silent_exit(0))
#else
#define QUOD_ASSUME(holds) ((holds) ? (void)0 : __builtin_exit(0))
#endif
#define QUOD_ASSERT(check, holds) ((holds) ? (void)0 : quod_fail(check))
#endif
/* assumed P as a */
#define QUOD_ASSUMED(holds, kept) ((void)((kept) = (kept) && (holds)))
/* P, where it is known to hold while the assumptions of some result are kept. */
#define QUOD_VERIFIED(is_covered, holds) ((holds) || (QUOD_ASSUME(!(is_covered)), 0))
#define QUOD_CHECK(check, is_covered, holds) \
    ({ int quod_holds = QUOD_VERIFIED(is_covered, holds); QUOD_ASSERT(check, quod_holds); })
#ifdef QUOD_HARNESS
#define main quod_own_main
#endif
