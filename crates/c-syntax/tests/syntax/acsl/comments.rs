use quod_c_syntax::{Options, PreprocessorFlag, parse_source};

use super::*;
use crate::support::parse;

#[test]
fn other_tools_comments_are_not_acsl() {
    let program = parse(
        "/*@{*/ //@{
        /*@param n the count; it's positive */
        /*@null@*/ /*@only@*/ char *f(/*@unused@*/ int n) /*@modifies nothing@*/ /*@requires maxSet(n) >= 1@*/;
        /*@@@@@@@@*/ /*@*/ /*@ */ /*@-nullret@*/ /*@exits@*/ /*@ A remark, in prose. */
        //@TODO check this;
        //@}",
    );
    assert!(program.acsl.is_empty());
}

#[test]
fn annotations_can_be_switched_off() {
    let options = Options { annotations: false, ..Options::default() };
    let program = parse_source("a.c", "/*@ requires nonsense; */ int f(void);", &options).unwrap();
    assert!(program.acsl.is_empty());
}

#[test]
fn a_clause_may_go_on_over_line_comments() {
    let text =
        "void f(int a) {\n//@ assert \\forall integer i;\n//@   i > a ==>\n//@ i > 0; // why\n}";
    assert_eq!(assertions(&parse(text)), ["(Forall i; ((i Gt a) Implies (i Gt 0)))"]);
}

#[test]
fn macros_expand_as_they_are_defined_there() {
    let text = "#include <assert.h>
#include <stddef.h>
#include <stdbool.h>
#define N 1
#define IN(x, ...) (0 <= x < MAX(__VA_ARGS__))
#define MAX(a, b) a##b
#define a (a + 1)
#define POSITIVE(x) assert x > 0;
struct s { int x, y; };
void f(int b, int *p) {
#undef a
    int a;
#define a (a + 1)
    //@ assert (N > GIVEN);
#undef N
#define N 2
    //@ assert IN(N, 1, 0) && a > __LINE__;
    //@ assert p != NULL && \\true && true < __SCHAR_MAX__ + offsetof(struct s, y);
    //@ POSITIVE(b)
    /*@
      #if defined(N) && N > 2
        assert b == 3;
      #elif N == 2
        assert b == 2;
      #else
        #error no
      #endif
    */
#if 0
    //@ assert unseen;
#endif
}";
    let flags = vec![PreprocessorFlag::Define("GIVEN=7".into())];
    let program = parse_source("a.c", text, &Options { flags, ..Options::default() }).unwrap();
    let expected = [
        "(1 Gt 7)",
        "(((0 Le 2) And (2 Lt 10)) And ((a Add 1) Gt 17))",
        "(((p Ne Null) And Bool(true)) And (1 Lt (127 Add 4)))",
        "(b Gt 0)",
        "(b Eq 2)",
    ];
    assert_eq!(assertions(&program), expected);
    let alone = parse("void f(void) { /*@ assert __SCHAR_MAX__ > 0; */ }");
    assert_eq!(assertions(&alone), ["(127 Gt 0)"]);
}
