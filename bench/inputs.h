// Inputs and assumptions, under the names that both Quod and CBMC know.
#include <assert.h>

int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
unsigned char __VERIFIER_nondet_uchar(void);
void __VERIFIER_assume(int condition);

#define any_int __VERIFIER_nondet_int
#define any_unsigned __VERIFIER_nondet_uint
#define any_byte __VERIFIER_nondet_uchar
#define require __VERIFIER_assume
