//! The `requires` clauses that are printed for an `entry` assumption.

use crate::sandbox::Sandbox;

/// The lines for the last function, and the exit code once they are pasted before it.
fn pasted(before: &str, function: &str) -> (Vec<String>, Option<i32>) {
    let report = Sandbox::with(format!("{before}{function}"))
        .quod("check a.c --function f --format json")
        .exits(3)
        .json();
    let lines: Vec<String> =
        serde_json::from_value(report["assumptions"][0]["requires"].clone()).unwrap();
    let text = format!("{before}/*@ {}\n*/\n{function}", lines.join("\n"));
    (lines, Sandbox::with(text).quod("check a.c --function f").code)
}

#[test]
fn once_pasted_they_prove_what_was_conditional() {
    let types = "#include <string.h>\nstruct buffer { char *data; unsigned size, used; };\nstatic void put(char *to, char c) { *to = c; }\n";
    let cases: [(&str, &[&str]); 6] = [
        (
            "void f(int *a, const int *b) { if (b) *a = *b; }",
            &[
                "requires \\valid(a);",
                "requires b == \\null || \\valid_read(b);",
                "requires \\separated(a, b);",
            ],
        ),
        (
            "int f(const int *a, int n) { int x = 0; for (int i = 0; i < n; i++) x ^= a[i]; return x; }",
            &["requires \\valid_read(a + (0 .. n - 1));"],
        ),
        ("void f(char *s, unsigned k) { put(&s[k], 0); }", &["requires \\valid(s + k);"]),
        (
            "void f(void *to, unsigned long n) { memset(to, 0, n); }",
            &["requires n > 0 && \\valid((char *)to + (0 .. n - 1));"],
        ),
        (
            "char f(struct buffer *b) { return b->data[b->used]; }",
            &["requires \\valid_read(b->data + b->used);", "requires \\valid_read(b);"],
        ),
        ("int f(void *p) { return *(short *)p; }", &["requires \\valid_read(((short *)p));"]),
    ];
    for (function, wanted) in cases {
        let (mut lines, code) = pasted(types, function);
        lines.sort_by_key(|line| wanted.iter().position(|it| it == line));
        assert_eq!(
            (lines, code),
            (wanted.iter().map(|it| it.to_string()).collect(), Some(0)),
            "{function}"
        );
    }
}

#[test]
fn what_they_cannot_say_is_a_comment() {
    let text = "struct node { struct node *next; const char *name; };
        char f(struct node *list) { while (list->next) list = list->next; const char *s = list->name; while (*s == ' ') s++; return *s; }";
    Sandbox::with(text)
        .quod("check a.c")
        .exits(3)
        .prints("/*@ requires \\valid_read(list);")
        .prints("requires valid_read_string(list->name);")
        .prints("// likewise for each node from list on");
    Sandbox::with(text).quod("check .").exits(3).prints("/*@ requires \\valid_read(list);");
}

#[test]
fn neither_a_stream_nor_a_huge_index_is_spelled_out() {
    let steps = String::from_iter((0..40).map(|n| format!("unsigned a{} = a{n} + a{n};", n + 1)));
    let function =
        format!("void f(int *p, FILE *h, unsigned a0) {{ {steps} p[a40] = fputs(\"a\", h); }}");
    let (lines, code) = pasted("#include <stdio.h>\n", &function);
    assert!(lines.iter().all(|it| it.len() < 999 && !it.contains("string")), "{lines:?}");
    assert_ne!(code, Some(2));
}
