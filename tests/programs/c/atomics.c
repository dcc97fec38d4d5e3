// options: --data-model LP64
// options: --data-model ILP32
// With one thread, an atomic operation is a plain access.
#include <assert.h>
#include <limits.h>
#include <stdatomic.h>
#include <stddef.h>

int __VERIFIER_nondet_int(void);

int main(void) {
    atomic_int count = INT_MAX;
    atomic_flag flag = ATOMIC_FLAG_INIT;
    int expected = 1, n = 6, unwritten, a[2] = {0}, *p = a;
    assert(atomic_fetch_add(&count, 1) == INT_MAX && atomic_load(&count) == INT_MIN);
    atomic_store(&count, 2);
    assert(++count == 3 && atomic_exchange(&count, 4) == 3);
    assert(!atomic_compare_exchange_strong(&count, &expected, 9) && expected == 4);
    assert(atomic_compare_exchange_strong(&count, &expected, 9) && count == 9);
    assert(!atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag));
    atomic_flag_clear(&flag);
    atomic_thread_fence(memory_order_seq_cst);
    assert(!atomic_flag_test_and_set(&flag));

    assert(__sync_fetch_and_or(&n, 1) == 6 && __sync_sub_and_fetch(&n, 2) == 5);
    assert(__atomic_nand_fetch(&n, 4, __ATOMIC_RELAXED) == ~4);
    assert(__sync_val_compare_and_swap(&n, 0, 1) == ~4 && __sync_bool_compare_and_swap(&n, ~4, 1));
    assert(__sync_lock_test_and_set(&n, 8) == 1 && __atomic_load_n(&n, __ATOMIC_ACQUIRE) == 8);
    __sync_lock_release(&n);
    assert(n == 0 && __atomic_add_fetch(&p, sizeof *p, __ATOMIC_SEQ_CST) == a + 1);
    switch (__VERIFIER_nondet_int()) {
    case 0: return __sync_fetch_and_add(p + 1, 1); // refuted: pointer
    case 1: return __sync_fetch_and_add(&unwritten, 1); // refuted: uninit
    case 2: assert(atomic_fetch_sub(&count, 1) == 8); // refuted: assert
    }
}
