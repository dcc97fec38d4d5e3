//! Formulas about memory, now and in earlier states.

use crate::support::{NONE, Script, c, verdict};

fn judge(body: &str) -> Option<bool> {
    verdict(&c(&format!(
        "void *malloc(unsigned long); void free(void *); void *memset(void *, int, unsigned long);
         void touch(int *); int main(void) {{ {body}\n return 0; }}"
    )))
}

#[test]
fn a_label_keeps_what_later_writes_replace() {
    let code = "int a[3] = {1, 2, 3}; A: a[0] = 5; B: a[0] = 6; memset(a + 1, 0, 8); C: touch(a);";
    let at = |formula| judge(&format!("{code} //@ assert {formula};"));
    assert_eq!(at(r"\at(a[0], A) == 1 && \at(a[0], B) == 5 && \at(a[0], C) == 6"), Some(true));
    assert_eq!(at(r"\at(a[2], A) == 3 && \at(a[2], C) == 0"), Some(true));
    assert_eq!(at(r"\at(a[1], B) == \at(a[1], C)"), Some(false));
}

#[test]
fn a_freed_block_is_still_there_at_an_earlier_label() {
    let code = "int *p = malloc(4); *p = 3; L: free(p);";
    assert_eq!(
        judge(&format!(r"{code} //@ assert \at(*p, L) == 3 && \at(\valid(p), L);")),
        Some(true)
    );
    assert_eq!(judge(&format!(r"{code} //@ assert \valid(p);")), Some(false));
    assert_eq!(judge(&format!("{code} //@ assert *p == 3;")), None);
}

#[test]
fn loads_that_are_invalid_or_unwritten_are_unknown() {
    assert_eq!(judge("int a[2] = {0}; //@ assert a[2] == 1;"), None);
    assert_eq!(judge("int a[2]; a[0] = 1; //@ assert a[1] == 1;"), None);
    assert_eq!(judge(r"int a[2]; a[0] = 1; //@ assert \initialized(a + (0..1));"), Some(false));
    assert_eq!(
        judge(r"int a[2]; //@ assert \valid(a + (0..1)) && !\valid(a + (0..2));"),
        Some(true)
    );
}

#[test]
fn each_recursive_call_has_its_own_old_state() {
    let program = |change| {
        c(&format!(
            r"/*@ ensures *p == \old(*p) + n; assigns *p; */
            void add(int *p, int n) {{ if (n > 0) {{ ++*p; add(p, n - 1); {change} }} }}
            int main(void) {{ int x = 4; add(&x, 50); return 0; }}"
        ))
    };
    assert_eq!(verdict(&program("")), Some(true));
    assert_eq!(verdict(&program("if (n == 30) --*p;")), Some(false));
}

#[test]
fn a_frame_is_broken_by_a_change_and_names_it() {
    let program = c(r"/*@ requires \valid(a + (0..2)); assigns a[0..1]; */
        void f(int *a, int v) { a[0] = 9; a[2] = v; }");
    let script = |v| Script { words: vec![1, 2, 3], ..Script::with(&[("v", v)]) };
    assert_eq!(script(3).refuted(&program, "f"), NONE);
    let found = script(4).replay(&program, "f");
    assert!(
        found[0].detail.as_ref().unwrap().starts_with("byte 8 of the block that `a` points to")
    );
}

#[test]
fn a_first_write_is_a_change() {
    let code = "int t[2];\n//@ loop assigns i;\nfor (int i = 0; i < 1; i++) t[1] = 1;";
    assert_eq!(judge(code), Some(false));
}

#[test]
fn a_frame_names_the_variable_that_changed() {
    let program = c("int g, h; /*@ assigns g; */ void f(void) { g = h = 1; }");
    let found = Script::default().replay(&program, "f");
    assert!(
        found[0].detail.as_ref().unwrap().starts_with("`h` has changed"),
        "{:?}",
        found[0].detail
    );
}

#[test]
fn a_function_with_no_body_overwrites_just_its_frame() {
    let program = c(r"/*@ assigns a[1]; */ void g(int *a);
        int main(void) { int a[2] = {1, 2}; g(a); //@ assert a[0] == 1;
        //@ assert a[1] == 2;
        return 0; }");
    let found = Script::default().replay(&program, "main");
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].memory.overwrites[0].writes[0].1, [7, 0, 0, 0]);
}
