use quod_c_syntax::Target;

use crate::support::*;

/// Each program has `@` where its error must point.
const CASES: &[(&str, &str)] = &[
    ("int f(void) { return @1\n}", "expected `;`, found `}`"),
    ("int f(void) { return 1 + @; }", "expected an expression"),
    ("int f(void) { return 1;@", "expected `}`, found the end of the file"),
    ("int x = @`;", "stray character"),
    ("int x; @/* open", "never closed"),
    ("char *s = @\"open;", "closing quote"),
    ("int x = @09;", "not a valid number"),
    ("int x = @1.5e;", "not a valid number"),
    ("int x = @'';", "empty"),
    ("int f(void) { return @y; }", "`y` is not declared"),
    ("@uint8_t x;", "unknown type name `uint8_t`"),
    ("void f(void) { @bool b; }", "unknown type name `bool`"),
    ("@long char c;", "do not make one type"),
    ("auto int @x;", "only a local variable"),
    ("int x; long @x;", "is declared as `long`, but was `int`"),
    ("int x = 1; int @x = 2;", "defined twice"),
    ("void f(void) {} void @f(void) {}", "defined twice"),
    ("int f(void); static int @f(void);", "declared `static`"),
    ("void f(int x) { int @x; }", "already declared"),
    ("int f(int); int @f(a, b) { return a; }", "is declared as"),
    ("struct s { int a; }; struct @s { int b; };", "defined twice"),
    ("struct s; union @s *p;", "already names `struct s`"),
    ("struct s { int a; struct s @self; };", "incomplete type"),
    ("struct s { int a, @a; };", "declared twice"),
    ("struct s { int @a : 33; };", "width from 1 to 32"),
    ("struct s { int @a[]; int b; };", "flexible array"),
    ("struct s @x;", "incomplete"),
    ("void f(void) { void @v; }", "incomplete"),
    ("struct s { int a; } x; int y = sizeof x.@b;", "no member `b`"),
    ("int a[@-1];", "negative"),
    ("int n; int a[@n];", "must be a constant"),
    ("int @a[1ull << 62];", "too large"),
    ("int n; int m = @n + 1;", "must be a constant"),
    ("int m = @1 / 0;", "must be a constant"),
    ("void f(void) { int x; static int *p = @&x; }", "must be a constant"),
    ("int a[2] = {@[2] = 1};", "out of range"),
    ("int a[2] = @1;", "list in braces"),
    ("void f(int n) { int @a[n] = {1}; }", "variable length"),
    ("void f(void) { @1 = 2; }", "not an lvalue"),
    ("void f(const int x) { @x++; }", "`const`"),
    ("void f(void) { int a[1], b[1]; @a = b; }", "array cannot be assigned"),
    ("void f(int *p) { @p * 2; }", "does not apply to `int *` and `int`"),
    ("void f(double d) { @d % 2; }", "does not apply"),
    ("void f(int *p, char *q) { @p - q; }", "does not apply"),
    ("void f(int x) { *@x; }", "expected a pointer"),
    ("void f(int *p) { double d = @p; }", "expected `double`"),
    ("void f(int *p) { @(float)p; }", "cannot cast"),
    ("void f(void) { int x = @f(); }", "type `void`"),
    ("struct s { int a; } x; void f(void) { if (@x); }", "a number or a pointer"),
    ("struct s { int a : 1; } x; void *p = @&x.a;", "bit-field"),
    ("void f(int x) { @f(); }", "takes 1 argument, not 0"),
    ("void f(int x) { @x(); }", "expected a function"),
    ("void f(void) { @break; }", "outside any loop"),
    ("void f(int x) { switch (x) { @continue; } }", "outside any loop"),
    ("void f(void) { @case 1:; }", "outside any `switch`"),
    ("void f(int x) { switch (x) { case -1 ... 3: @case 2:; } }", "already has a case"),
    ("void f(void) { goto @out; }", "never defined"),
    ("void f(void) { a: @a:; }", "defined twice"),
    ("void f(int n) { goto @in; int a[n]; in:; }", "variable length"),
    ("void f(int n) { switch (n) { int a[n]; @case 1:; } }", "variable length"),
    ("void f(void) { goto @in; ({ in:; }); }", "statement expression"),
    ("void f(int n) { switch (n) ({ @case 1:; }); }", "statement expression"),
    ("@_Static_assert(1 > 2, \"too small\");", "static assertion failed: too small"),
    ("int x = @_Generic(1, char: 0);", "no choice for `int`"),
    ("enum { A = 2147483647, @B };", "overflows"),
];

#[test]
fn what_gcc_rejects_is_refused_with_its_place_and_cause() {
    for (marked, cause) in CASES {
        let text = marked.replace('@', "");
        let error = refusal(&text);
        let position = error.position.as_ref().unwrap();
        assert!(error.message.contains(cause), "{marked}: {error}");
        assert_eq!(
            (position.line, position.column),
            (1, marked.find('@').unwrap() as u32 + 1),
            "{marked}"
        );
        assert!(
            !gcc(&Target::LP64, &["-fsyntax-only"], &text).status.success(),
            "gcc accepts {text}"
        );
    }
}

#[test]
fn an_error_shows_its_line_and_says_what_to_do() {
    let error = refusal("#define ID(x) x\nvoid f(void) {\n\tint *p = ID(NULL);\n}\n");
    assert_eq!(error.to_string(), "test.c:3:14: `NULL` is not declared");
    assert_eq!(error.help.as_deref(), Some("add `#include <stddef.h>`"));
    let position = error.position.unwrap();
    assert_eq!(
        (position.end_column, position.source_line.as_deref()),
        (18, Some("\tint *p = ID(NULL);"))
    );
}

#[test]
fn what_is_not_modelled_is_named() {
    assert!(refusal("void f(void) { void g(void) {} }").message.contains("nested functions"));
    assert!(
        refusal("struct __attribute__((ms_struct)) s { int a; };")
            .message
            .contains("not supported")
    );
    assert!(refusal("#pragma scalar_storage_order big-endian\n").message.contains("not supported"));
}
