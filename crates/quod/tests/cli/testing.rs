//! `quod test`: what gets a test, and that each does natively what the report says.

use serde_json::Value;

use crate::sandbox::{CELL, OVERFLOWS, SAFE, Sandbox, check, standing};

/// Generates tests, and holds the native run of each to its outcome.
fn tested(sandbox: &Sandbox, arguments: &str) -> Value {
    let report = sandbox.quod(&format!("test {arguments} --out out --format json")).json();
    let tests = report["tests"].as_array().unwrap();
    let ran = sandbox.shell("cd / && sh \"$OLDPWD/out/run.sh\"");
    assert!(ran.stdout.starts_with(&format!("TAP version 13\n1..{}\n", tests.len())), "{ran:?}");
    let verdicts = ran.stdout.lines().skip(2).filter(|line| !line.starts_with('#'));
    assert_eq!(verdicts.clone().count(), tests.len());
    for (test, verdict) in tests.iter().zip(verdicts) {
        let text = sandbox.read(test["file"].as_str().unwrap());
        assert_eq!(
            verdict.starts_with("ok "),
            test["outcome"] == "passed",
            "{}\n{text}",
            ran.stdout
        );
    }
    assert!(!ran.stdout.contains(": error: "), "{}", ran.stdout);
    assert_eq!(ran.code == Some(0), tests.iter().all(|test| test["outcome"] == "passed"));
    report
}

fn failing<'a>(report: &'a Value, id: &str) -> &'a Value {
    assert_eq!(check(report, id)["engine"], "test", "{report:#}");
    let mut tests = report["tests"].as_array().unwrap().iter();
    tests.find(|test| test["fails"].as_array().unwrap().contains(&id.into())).unwrap()
}

#[test]
fn both_errors_of_the_cell_are_found_and_its_tests_pass_once_it_is_repaired() {
    let sandbox = Sandbox::with(CELL);
    let report = tested(&sandbox, "a.c --compromise unbounded-ints,no-aliasing");
    let aliasing = sandbox.read(failing(&report, "opposite.ensures.1")["file"].as_str().unwrap());
    assert!(
        aliasing.contains("breaks the assumption `c and d point into different objects`"),
        "{aliasing}"
    );
    assert!(
        aliasing.contains("struct cell *d = &c_data;") && aliasing.lines().count() < 40,
        "{aliasing}"
    );
    failing(&report, "opposite.overflow.2");
    let repaired =
        "struct cell { int v; }; int opposite(struct cell *c, struct cell *d) { return -1; }";
    sandbox.and("a.c", repaired).shell("sh out/run.sh").exits(0);
}

#[test]
fn a_wholly_proved_function_gets_no_test() {
    let sandbox =
        Sandbox::with(format!("{SAFE}{OVERFLOWS}int twice(int x) {{ return half(x) > 0; }}"));
    let report = tested(&sandbox, "a.c");
    let tests = report["tests"].as_array().unwrap();
    assert!(!tests.is_empty() && tests.iter().all(|test| test["function"] == "next"), "{report:#}");
    Sandbox::with(SAFE).quod("test a.c").exits(0).prints("none is needed");
}

#[test]
fn paths_on_which_all_is_proved_are_not_explored() {
    let source = "int f(int x, int a, int b, int c) {
        if (x == 5) { assert(a != 77); return 0; }
        int n = 0; if (a > 0) n++; if (b > 0) n++; if (c > 0) n++; return n; }";
    let runs = |engines| {
        let report = Sandbox::with(source)
            .quod(&format!("test a.c --engine {engines} --format json"))
            .json();
        failing(&report, "f.assert.1");
        report["suite"]["runs"].as_u64().unwrap()
    };
    assert!(runs("abstract,test") <= 3 && runs("test") > 8);
}

#[test]
fn passing_tests_prove_nothing_and_are_reported() {
    let sandbox = Sandbox::with(
        "int f(int x) {\n if (x > 9)\n  return 0;\n assert(x < 10);\n return 1;\n}\n",
    );
    let report = tested(&sandbox, "a.c --engine test");
    assert_eq!(standing(&report, "f.assert.1"), "open");
    assert_eq!(check(&report, "f.assert.1")["tested"]["tests"], 1);
    let coverage = sandbox.read("out/coverage.info");
    for line in ["FNDA:1,f", "BRDA:2,0,0,0", "BRDA:2,0,1,1", "DA:3,0", "DA:4,1", "end_of_record"] {
        assert!(coverage.lines().any(|it| it == line), "no {line} in {coverage}");
    }
    sandbox.quod("test a.c --engine test").exits(3).prints("only tested, which proves nothing");
}

#[test]
fn a_bound_is_what_the_tests_go_past() {
    let source = "/*@ requires n >= 0 && \\valid(a + (0 .. n - 1));
            ensures \\forall integer k; 0 <= k < n ==> a[k] == \\old(a[k]); */
        void keep(int *a, int n) { for (int i = 0; i < n; i++) if (i == 6 && a[i] == 41) a[i] = 0; }";
    let sandbox = Sandbox::with(source);
    let report = tested(&sandbox, "a.c --engine wp,test --compromise unroll=6");
    let test = failing(&report, "keep.ensures.1");
    assert_eq!(test["breaks"].as_array().unwrap().len(), 1);
    assert!(sandbox.read(test["file"].as_str().unwrap()).contains("{0, 0, 0, 0, 0, 0, 41"));
}

#[test]
fn inputs_are_built_of_every_sort() {
    let source = "typedef struct { unsigned flag : 3; signed char tag[2]; double weight; } item;
        struct tree { int key; struct tree *left, *right; };
        static int mode; int table[3];
        void by_value(item x, _Bool b) { assert(!(b && x.flag == 5 && x.tag[1] == -2)); }
        void text(const char *s) { assert(!(s[0] == 'o' && s[1] == 'k' && s[2] == 0)); }
        void deep(struct tree *t) { if (t && t->right && t->right->left) assert(t->right->left->key != 9); }
        void globals(void) { assert(mode != 4 || table[2] != 6); }
        /*@ requires \\valid(t) && \\valid(t->left); */ void cycle(struct tree *t) { assert(t->left != t); }
        /*@ requires \\valid(a + (0 .. 1)) && \\valid(b); */ void overlap(int *a, int *b) { assert(b != a + 1); }
        /*@ requires 0 <= i <= n && \\valid_read(a + (0 .. n - 1)); */ int past(int *a, int n, int i) { return a[i]; }";
    let sandbox = Sandbox::with(source);
    let report = tested(&sandbox, "a.c --engine test --checks assert,pointer,requires");
    for function in ["by_value", "text", "deep", "globals", "cycle", "overlap"] {
        let test = sandbox
            .read(failing(&report, &format!("{function}.assert.1"))["file"].as_str().unwrap());
        assert!(!test.contains("quod_put"), "{test}");
    }
    failing(&report, "past.pointer.1");
}

#[test]
fn a_precondition_over_a_list_is_met() {
    let sandbox = Sandbox::with(include_str!("../../../../bench/collaboration/list.c"));
    let report = tested(&sandbox, "a.c --function equals,reverse --engine test --runs 60");
    failing(&report, "equals.ensures.1");
    assert!(
        check(&report, "reverse.ensures.1")["tested"]["executions"].as_u64() > Some(2),
        "{report:#}"
    );
}

#[test]
fn stubs_allocation_and_the_programs_own_endings_work_natively() {
    let source = "#include <assert.h>\n#include <stdlib.h>\nint sensor(void);
        int main(void) {
            int x = sensor(), *p = malloc(sizeof *p);
            if (!p) return 3;
            *p = x;
            if (x == 12) { free(p); abort(); }
            assert(*p != 99);
            free(p);
            return 0;
        }";
    let report = tested(&Sandbox::with(source), "a.c --engine test");
    failing(&report, "main.assert.1");
    assert_eq!(report["tests"].as_array().unwrap().len(), 4, "{report:#}");
}

#[test]
fn a_test_that_loops_is_cut_off() {
    let sandbox =
        Sandbox::with("void f(unsigned x) { if (x == 3) while (x) x |= 1; assert(x != 3); }");
    let report = sandbox.quod("test a.c --engine test --format json").exits(3).json();
    assert!(report["tests"].as_array().unwrap().iter().any(|test| test["outcome"] == "timeout"));
    sandbox
        .shell("QUOD_TEST_SECONDS=0.3 sh quod-out/run.sh")
        .exits(1)
        .prints("(cut off after 0.3 s)");
}

#[test]
fn while_programs_get_scripts() {
    let program = "requires n > 0; if a[n] > 5 then assert a[n] != 2 * n else assert n > 0";
    let report = tested(&Sandbox::with("").and("a.while", program), "a.while --engine test");
    failing(&report, "main.assert.1");
}

#[test]
fn paths_and_source_text_stay_text() {
    let source = "/*@ ensures \\result != '\"' && \\result != '\\\\'; */ int f(int x) { return x /* $(x) */; }";
    let sandbox = Sandbox::with("").and("mon été/it's $HOME `x`.c", source);
    let report = tested(&sandbox, r#""mon été/it's \$HOME \`x\`.c" --engine test"#);
    failing(&report, "f.ensures.1");
}

#[test]
fn no_file_of_the_users_is_overwritten() {
    let sandbox =
        Sandbox::with(OVERFLOWS).and("out/next.1.c", "mine").and("out/next.overflow.1.c", "mine");
    let report = tested(&sandbox, "a.c");
    assert_eq!(report["tests"][0]["file"], "out/next.2.c");
    let edited = sandbox.read("out/next.2.c").replace("A test", "My test");
    let sandbox = sandbox.and("out/next.2.c", &edited);
    for _ in 0..2 {
        assert_eq!(tested(&sandbox, "a.c")["tests"][0]["file"], "out/next.3.c");
    }
    sandbox.quod("check a.c --out out").exits(1).prints("out/quod-out/next.overflow.1.c");
    let kept = ["next.1.c", "next.overflow.1.c", "next.2.c"]
        .map(|name| sandbox.read(&format!("out/{name}")));
    assert_eq!(kept, ["mine", "mine", &edited]);
    let sandbox = sandbox.and("out/run.sh", "mine");
    sandbox.quod("test a.c --out out").refuses("will not be overwritten");
    assert_eq!(sandbox.read("out/run.sh"), "mine");
}

#[test]
fn awkward_declarations_get_tests_that_fail_for_the_right_reason() {
    for source in [
        "struct b { int len; } cfg; static int get(void) { return cfg.len; }
         void f(struct b cfg) { assert(get() != 2 || cfg.len != 1); }",
        "struct c { const char *const s; }; void f(struct c *c) { assert(!c->s || c->s[0] != 'a'); }",
        "void f(int h, int *n) { assert(h != 3 || *n != 4); }\n#define h 5\n#define n_data 3\n",
        "struct __attribute__((packed)) h { char tag; int len; }; struct any { struct { int u; }; };
         void f(struct h h, struct any *e) { assert(h.len != 7 || e->u != 8); }",
    ] {
        let sandbox = Sandbox::with(format!("#include <assert.h>\n{source}"));
        failing(&tested(&sandbox, "a.c --engine test --checks assert"), "f.assert.1");
        sandbox.shell("sh out/run.sh").prints("Assertion");
    }
}

#[test]
fn the_library_assert_counts_as_tested_and_an_unknown_function_gets_no_test() {
    let sandbox = Sandbox::with(
        "#include <assert.h>\nvoid f(int x) { if (x < 3) assert(x < 4); }
        int g(int (*h)(int)) { return h(0) + 1; }",
    );
    let report = tested(&sandbox, "a.c --engine test");
    assert_eq!(check(&report, "f.assert.1")["tested"]["tests"], 1);
    sandbox.shell("sh out/run.sh").exits(0);
}
