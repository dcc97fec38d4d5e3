//! `--ledger`: runs add up, and nothing outlives what it rests on.

use serde_json::Value;

use crate::sandbox::{CELL, Sandbox, check, standing};

const TWO: &str = "#include <assert.h>
static int half(int x) { return x / 2; }
void f(int x) { assert(half(x) < 2000000000); }
void g(int x) { if (x > 3) assert(x != 2); }
";

/// Tests prove nothing, so all that this run knows to hold is what it has resumed.
fn idle(sandbox: &Sandbox, options: &str) -> Value {
    let idle = "--ledger l.json --engine test --checks assert --format json";
    sandbox.quod(&format!("check a.c {idle} {options}")).json()
}

fn proved_once() -> Sandbox {
    let sandbox = Sandbox::with(TWO);
    sandbox.quod("check a.c --ledger l.json --checks assert").exits(0);
    sandbox
}

#[test]
fn results_outlive_layout_and_changes_elsewhere() {
    let sandbox = proved_once().and(
        "a.c",
        format!("\u{feff}// é\r\n\r\n{}", TWO.replace("x > 3", "x > 4").replace(" / ", "/")),
    );
    let report = idle(&sandbox, "");
    assert_eq!(
        [standing(&report, "f.assert.1"), standing(&report, "g.assert.1")],
        ["proved", "open"]
    );
    assert_eq!(
        (&report["ledger"]["resumed"], &report["ledger"]["dropped"]),
        (&1.into(), &1.into())
    );
}

#[test]
fn a_result_is_dropped_with_what_it_rests_on() {
    let callee = proved_once().and("a.c", TWO.replace("x / 2", "x"));
    assert_eq!(standing(&idle(&callee, ""), "f.assert.1"), "refuted");
    for options in ["--data-model ILP32", "--checks +overflow", "--function f", "-Dhalf=halve"] {
        assert_eq!(standing(&idle(&proved_once(), options), "f.assert.1"), "open", "{options}");
    }
}

#[test]
fn a_layout_that_only_a_pragma_changes_counts() {
    let source = "struct s { char c; int i; };\nint main(void) { assert(sizeof(struct s) == 8); }";
    let sandbox = Sandbox::with(source);
    sandbox.quod("check a.c --ledger l.json").exits(0);
    sandbox
        .and("a.c", format!("#pragma pack(1)\n{source}"))
        .quod("check a.c --ledger l.json")
        .exits(1);
}

#[test]
fn a_quick_run_a_test_run_and_a_long_run_add_up() {
    let sandbox = Sandbox::with(CELL);
    sandbox.quod("check a.c --ledger l.json --compromise unbounded-ints,no-aliasing").exits(3);
    let report =
        sandbox.quod("test a.c --ledger l.json --engine test --format json").exits(1).json();
    assert_eq!(standing(&report, "opposite.pointer.1"), "proved");
    let breaks =
        report["tests"].as_array().unwrap().iter().flat_map(|it| it["breaks"].as_array().unwrap());
    assert!(breaks.count() >= 3, "{report:#}");
    // `wp` refutes nothing, so these are the stored tests, run again.
    let report =
        sandbox.quod("check a.c --ledger l.json --engine wp --format json").exits(1).json();
    assert_eq!(standing(&report, "opposite.ensures.1"), "refuted");
    let repaired = CELL
        .replace("ensures \\result < 0", "requires c->v == 1 && d->v == -1; ensures \\result < 0");
    sandbox.and("a.c", repaired).quod("check a.c --ledger l.json").exits(0);
}

#[test]
fn a_later_proof_takes_the_place_of_an_assumption() {
    let sandbox = Sandbox::with("int f(int x) { return x < 9 ? x + 1 : 0; }");
    let quick = "check a.c --ledger l.json --compromise unbounded-ints --engine test --format json";
    assert_eq!(standing(&sandbox.quod(quick).json(), "f.overflow.1"), "x + 1 fits in int");
    sandbox.quod("check a.c --ledger l.json").exits(0);
    sandbox.quod(quick).exits(0);
}

#[test]
fn ledgers_are_merged_into_the_first() {
    let sandbox = Sandbox::with("void f(int n) { for (int i = 0; i < n; i++) assert(i < 9); }");
    sandbox.quod("check a.c --ledger one --compromise unroll=2").exits(3);
    sandbox.quod("check a.c --ledger two --compromise unroll=3").exits(3);
    let two = sandbox.read("two");
    sandbox.quod("check a.c --ledger one --ledger two --engine wp --compromise unroll=2").exits(3);
    let report = sandbox.quod("check a.c --ledger one --engine wp --format json").json();
    assert_eq!(check(&report, "f.assert.1")["assuming"].as_array().unwrap().len(), 2);
    assert_eq!(sandbox.read("two"), two);
}

#[test]
fn as_written_takes_nothing_from_it() {
    let sandbox =
        Sandbox::with("").and("a.while", "i := 0; while i < 9 do i := i + 1; assert i = 9");
    sandbox.quod("check a.while --ledger l.json").exits(0);
    sandbox.quod("check a.while --ledger l.json --as-written").exits(3);
    sandbox.quod("check a.while --ledger l.json --engine test").exits(0);
}

#[test]
fn a_damaged_or_newer_ledger_is_refused_and_left_as_it_is() {
    let good = proved_once().read("l.json");
    for (text, cause) in [
        (good[..good.len() / 2].to_owned(), "damaged"),
        (good.replace("f.assert.1", "f.assert.2"), "checksum"),
        ("int main(void) {}".into(), "is no ledger"),
        (good.replace("\"format\": 1", "\"format\": 2"), "format 2"),
    ] {
        let sandbox = Sandbox::with(TWO).and("l.json", &text);
        sandbox.quod("check a.c --ledger l.json").refuses(cause).complains("l.json");
        assert_eq!(sandbox.read("l.json"), text);
    }
    let resaved =
        Sandbox::with(TWO).and("l.json", format!("\u{feff}{}", good.replace('\n', "\r\n")));
    assert_eq!(idle(&resaved, "")["verdict"], "proved");
    resaved.quod("check a.c --ledger missing/l.json").refuses("cannot write the ledger");
}

/// The file is as the first release of the format wrote it, and must never be made again.
#[test]
fn format_1_opens_whole() {
    let sandbox = Sandbox::with("")
        .and("kept.c", include_str!("ledger/kept.c"))
        .and("l.json", include_str!("ledger/format-1.json"));
    let report =
        sandbox.quod("check kept.c --ledger l.json --engine wp --format json").exits(1).json();
    assert_eq!(report["ledger"]["dropped"], 0);
    assert_eq!(standing(&report, "count.assert.1"), "the loop ends within 2 rounds");
    assert_eq!(standing(&report, "swap.ensures.1"), "refuted");
}

#[test]
fn an_edit_that_changes_no_token_of_a_function_may_still_change_its_meaning() {
    let contract = "//@ requires x > 0;\n//@ assigns \\nothing;\n";
    let (f, g) = ("int f(int x) { return 1 / x; }\n", "int g(int x) { return x; }\n");
    let (one, two) = ("static int limit = 1;\n", "static int limit = 2;\n");
    let (get, main) = (
        "int get(void) { return limit; }\n",
        "int get(void); int main(void) { assert(get() == 1); }\n",
    );
    let (weak, first, second) = ("#pragma weak limit\n", "int limit = 1;\n", "int limit = 2;\n");
    let edits: [[&[&str]; 4]; 3] = [
        [&[contract, f], &["int unused;"], &[contract, g, f], &["int unused;"]],
        [&[one, get], &[two, main], &[one], &[two, get, main]],
        [&[first, get, main], &[weak, second], &[weak, first, get, main], &[second]],
    ];
    for [a, b, new_a, new_b] in edits {
        let sandbox = Sandbox::with(a.concat()).and("b.c", b.concat());
        sandbox.quod("check a.c b.c --ledger l.json").exits(0);
        sandbox
            .and("a.c", new_a.concat())
            .and("b.c", new_b.concat())
            .quod("check a.c b.c --ledger l.json")
            .exits(1);
    }
}

#[test]
fn a_run_with_other_options_loses_nothing() {
    let sandbox = proved_once();
    sandbox.quod("check a.c --ledger l.json --function f").exits(0);
    assert_eq!(idle(&sandbox, "")["verdict"], "proved");
}
