//! The objects of an entry's caller.

use quod_interpreter::{ObjectName, Placement};

use crate::support::{NONE, Script, c};

fn placed(inputs: &[(&'static str, i128)], placements: &[Placement]) -> Script {
    Script { placements: placements.to_vec(), ..Script::with(inputs) }
}

const FRESH: Placement = Placement::Fresh { offset: 0, size: 0 };

fn beside_first(distance: i64) -> Placement {
    Placement::Beside { other: ObjectName::Allocated(0), distance }
}

#[test]
fn an_object_is_as_large_as_the_precondition_demands() {
    let program =
        c(r"/*@ requires \valid(a + (0..n-1)); */ int f(int *a, int n, int i) { return a[i]; }");
    assert_eq!(Script::with(&[("n", 3), ("i", 2)]).refuted(&program, "f"), NONE);
    assert_eq!(Script::with(&[("n", 0)]).refuted(&program, "f"), ["pointer"]);
    assert_eq!(Script::with(&[("n", 0), ("a", 0)]).refuted(&program, "f"), ["pointer"]);
    assert_eq!(Script::with(&[("n", 1), ("a", 0)]).refuted(&program, "f"), NONE);
    let found = Script::with(&[("n", 3), ("i", 3)]).replay(&program, "f");
    let object = found[0].memory.objects.values().next().unwrap();
    assert_eq!((object.is_exact, object.size, object.is_read_only), (true, 12, false));
}

#[test]
fn so_is_one_that_is_reached_through_memory() {
    let program = c(r"struct s { int *data; };
        /*@ requires \valid(p) && \valid(p->data + (0..1)); */
        int f(struct s *p, int i) { return p->data[i]; }");
    assert_eq!(Script::with(&[("i", 1)]).refuted(&program, "f"), NONE);
    assert_eq!(Script::with(&[("i", 2)]).refuted(&program, "f"), ["pointer"]);
}

#[test]
fn bytes_before_a_pointer_need_an_offset() {
    let program = c(r"/*@ requires \valid(p - 1); */ int f(int *p, int i) { return p[i]; }");
    let inside = [Placement::Fresh { offset: 4, size: 0 }];
    assert_eq!(placed(&[("i", 0)], &[]).refuted(&program, "f"), NONE);
    assert_eq!(placed(&[("i", -1)], &inside).refuted(&program, "f"), NONE);
    assert_eq!(placed(&[("i", 0)], &inside).refuted(&program, "f"), ["pointer"]);
}

#[test]
fn a_later_demand_can_make_an_earlier_precondition_false() {
    let program = c(r"/*@ requires !\valid(p + 1); requires \valid(p + (0..n)); ensures \false; */
        void f(int *p, int n) {}");
    assert_eq!(Script::with(&[("n", 0)]).refuted(&program, "f"), ["ensures"]);
    assert_eq!(Script::with(&[("n", 1)]).refuted(&program, "f"), NONE);
}

#[test]
fn what_is_only_readable_cannot_be_written() {
    let program = c(r"/*@ requires \valid_read(p); */ void f(int *p) { *p = 1; }");
    let found = Script::default().replay(&program, "f");
    assert!(found[0].memory.objects.values().all(|object| object.is_read_only));
}

#[test]
fn pointers_alias_unless_they_are_separated() {
    let program = |more| {
        c(&format!(
            r"/*@ requires \valid(p) && \valid(q) {more}; ensures *p == 1; */
            void f(int *p, int *q) {{ *p = 1; *q = 2; }}"
        ))
    };
    let refuted = |more, second| placed(&[], &[FRESH, second]).refuted(&program(more), "f");
    assert_eq!(refuted("", FRESH), NONE);
    assert_eq!(refuted("", beside_first(0)), ["ensures"]);
    assert_eq!(refuted("", beside_first(4)), NONE);
    assert_eq!(refuted("", beside_first(7)), NONE);
    assert_eq!(refuted(r"&& \separated(p, q)", beside_first(0)), NONE);
}

#[test]
fn bytes_that_are_both_a_pointer_and_a_number_refute_nothing() {
    let program = c(r"/*@ requires \valid(p) && \valid(q); ensures \result; */
        int f(int **p, long *q) { return !*p || *q; }");
    assert_eq!(placed(&[], &[]).refuted(&program, "f"), ["ensures"]);
    assert_eq!(placed(&[], &[FRESH, beside_first(0)]).refuted(&program, "f"), NONE);
}

#[test]
fn without_a_precondition_a_bad_pointer_is_the_callers_fault() {
    let program = c(r"/*@ ensures \valid(p) && \valid(p - 1); */ void f(int *p) {}");
    assert_eq!(Script::with(&[("p", 0)]).refuted(&program, "f"), NONE);
    assert_eq!(Script::default().refuted(&program, "f"), NONE);
}

#[test]
fn a_false_lemma_gets_an_instance() {
    let program = c(r"/*@ lemma rises: \forall int *a; a[0] <= a[1]; */ void f(void) {}");
    let refuted = |words: [i32; 2]| {
        Script { words: words.into(), ..Script::default() }.refuted(&program, "(lemmas)")
    };
    assert_eq!(refuted([2, 1]), ["lemma"]);
    assert_eq!(refuted([1, 2]), NONE);
}
