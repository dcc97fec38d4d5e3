int __VERIFIER_nondet_int(void);
char __VERIFIER_nondet_char(void);
void abort(void);
#define any() __VERIFIER_nondet_int()

static inline void require(int condition) {
    if (!condition) abort();
}
