//! Models of processes: their meaning, their counterexamples, their limits and their views.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, check, first, repository};

pub fn with_model(text: &str) -> Sandbox {
    Sandbox::with("").and("m.while", text)
}

pub fn example(name: &str) -> String {
    fs::read_to_string(repository().join("examples").join(name)).unwrap()
}

fn report(text: &str, options: &str) -> Value {
    with_model(text).quod(&format!("check m.while --format json {options}")).json()
}

/// The ids of the refuted checks. All others are proved.
#[track_caller]
fn refuted(text: &str, options: &str) -> String {
    let report = report(text, options);
    let unproved =
        report["checks"].as_array().unwrap().iter().filter(|it| it["status"] != "proved");
    let ids = unproved.map(|it| {
        assert_eq!(it["status"], "refuted", "{text}\n{it:#}");
        it["id"].as_str().unwrap()
    });
    Vec::from_iter(ids).join(" ")
}

/// `text` is proved, and with `old` replaced by `new` just these checks are refuted.
#[track_caller]
fn twins(text: &str, (old, new): (&str, &str), ids: &str) {
    assert!(text.contains(old));
    assert_eq!(refuted(text, ""), "", "{text}");
    assert_eq!(refuted(&text.replacen(old, new, 1), ""), ids, "{text}");
}

#[test]
fn statements_interleave_and_an_atomic_block_does_not() {
    let text = "ensures x = old(x) + 2; requires 0 <= x <= 3;
        process a { atomic { t := x; x := t + 1 } } process b { x := x + 1 }";
    twins(text, ("atomic", ""), "main.ensures.1");
    let text = "x := 0; process a { atomic { if x = 0 then assert x = 0 } } process b { x := 1 }";
    twins(text, ("atomic", ""), "a.assert.1");
}

#[test]
fn an_atomic_block_runs_whole_or_not_at_all() {
    let text = "x := 0; y := 0; ltl p : always (x = 1 -> y = 1);
        process a { atomic { x := x + 1; await x = y } } process b { y := 1 }";
    twins(text, ("await x = y", "await x >= y"), "p.ltl.1");
}

#[test]
fn the_checks_of_a_wait_fail_in_their_turn() {
    twins(
        "var x, y : 0..1 := 1; process P { atomic { x := 1 / y; await 1 / y = 1 } }",
        (":= 1;", ":= 0;"),
        "P.division.1",
    );
    twins(
        "var x, y : 0..1 := 1; process P { atomic { x := 0; await 1 / y = 1 } }",
        (":= 1;", ":= 0;"),
        "P.division.1",
    );
    let text =
        "var a[2] : 0..1; var i : 0..2; process P { atomic { assume i = 1; await a[i] = 0 } }";
    twins(text, ("= 0 }", "= 1 }"), "main.deadlock.1");
}

#[test]
fn old_values_and_parameters_and_constant_loops() {
    let text = "var a[2] : 0..1; var k : 0..2 := 2; ensures old(k) < 2 -> a[k] = old(a[k]); process P { assert k = 2 }";
    twins(text, ("assert k = 2", "assert k = 1"), "P.assert.1");
    twins(text, ("old(k) < 2 -> a[k]", "0"), "main.ensures.1");
    twins(
        "procedure p(b) { b := !b; assert !b } process P { p(true) }",
        ("b := !b", "havoc b"),
        "p.assert.1",
    );
    twins(
        "x := 0; process P { while false do skip; x := 1 } ltl p : next x = 1;",
        ("false", "x = 1"),
        "p.ltl.1",
    );
}

#[test]
fn a_choice_waits_for_the_first_step_of_a_block() {
    let text = "x := 0; process a { choose { await x = 1 } or { await x = 0 } }";
    twins(text, ("{ await x = 1", "{ skip; await x = 1"), "main.deadlock.1");
}

#[test]
fn only_the_end_and_an_end_label_are_places_to_rest() {
    let text = "channel c(); process server { while true do end: receive c() } process client { send c() }";
    twins(text, ("end:", ""), "main.deadlock.1");
}

#[test]
fn a_value_outside_its_range_fails_a_check() {
    twins("var x : 0..3; process a { while x < 3 do x := x + 1 }", ("x < 3", "true"), "a.range.1");
    twins(
        "var a[2] : bool; var i : 0..2; process p { i := 1; a[i] := true }",
        (":= 1", ":= 2"),
        "p.range.1",
    );
    twins(
        "channel c(0..1) capacity 1; x := 1; process p { send c(x) }",
        (":= 1", ":= 2"),
        "p.range.1",
    );
    twins("channel c(0..1); x := 1; process p { end: send c(x) }", (":= 1", ":= 2"), "p.range.1");
    twins(
        "channel c(int) capacity 1; var x : 0..1; send c(1); process p { receive c(x) }",
        ("c(1)", "c(2)"),
        "p.range.1",
    );
    twins(
        "channel c() capacity 1; send c(); process p {}",
        ("send c()", "send c(); send c()"),
        "main.range.2",
    );
    twins("x := 1; process p { await 1 / x = 1 }", (":= 1", ":= 0"), "p.division.1");
    with_model("var x : 0..3; process a { x := 4 }")
        .quod("check m.while")
        .exits(1)
        .prints("4 is not in 0..3");
}

#[test]
fn channels_keep_order_and_match_their_oldest_message() {
    let text = "type Kind = { ping, pong }; channel c(Kind, 0..3) capacity 2;
        process a { send c(ping, 1); send c(pong, 2) }
        process b { var n : 0..3; receive c(ping, n); assert n = 1; receive c(_, = n + 1) }";
    twins(text, ("receive c(ping", "receive c(pong"), "main.deadlock.1");
}

#[test]
fn a_rendezvous_is_one_step_of_both() {
    let text = "channel c(0..1) capacity 0; ltl p : always (a@done -> b@done);
        process a { send c(1) } process b { receive c(1) }";
    twins(text, ("capacity 0", "capacity 1"), "p.ltl.1");
}

#[test]
fn procedures_families_and_loop_invariants() {
    let text = "const N = 3; var seen[N] : 0..9;
        function twice(n) = 2 * n;
        procedure add(a[], at, n) returns was { was := a[at]; a[at] := was + n }
        process P[i : 0..N - 1] {
          var k : 0..2; var last : int;
          while k < 2 invariant seen[i] = k * twice(i) do { last := add(seen, i, twice(i)); k := k + 1 };
          assert last = 2 * i
        }
        ltl all : eventually forall i : 0 <= i < N -> P[i]@done && P[i].k = 2;";
    twins(text, ("k * twice(i)", "k * i"), "P.invariant.1");
}

#[test]
fn temporal_operators_and_a_variable_named_next() {
    let text = "next := 0; process a { while true do next := (next + 1) % 3 }
        ltl step : always (next = 0 -> next next = 1);
        ltl wait : next < 2 until next = 2;
        ltl again : □ ◇ next = 0;";
    twins(text, ("+ 1", "+ 2"), "step.ltl.1");
    twins(text, ("% 3", "% 2"), "wait.ltl.1");
    twins(
        "x := 0; process a { x := 1 } ltl stays : eventually always x = 1;",
        (":= 1", ":= 1; x := 2"),
        "stays.ltl.1",
    );
}

#[test]
fn fairness_is_weak_and_on_request() {
    let text = "x := 0; y := 0; process a { while true do y := 1 - y } process b { x := 1 } ltl p : eventually x = 1;";
    assert_eq!([refuted(text, ""), refuted(text, "--fair")], ["p.ltl.1", ""]);
    with_model(text).quod("check m.while").prints("b could move all through the cycle");
    assert_eq!(refuted(&text.replace("process b", "fair process b"), ""), "");
    assert_eq!(refuted(&text.replace("process a", "fair process a"), ""), "p.ltl.1");
    assert_eq!(
        refuted(&text.replace("x := 1 }", "atomic { await y = 1; x := 1 } }"), "--fair"),
        "p.ltl.1"
    );
    assert_eq!(refuted(&example("peterson.while").replace("fair ", ""), "--fair"), "");
}

#[test]
fn reduction_neither_starves_a_process_nor_miscounts_steps() {
    let spins =
        "process a { var u : 0..1; while true do u := 1 - u } process b { x := 0; assert x = 0 }";
    twins(spins, ("x := 0", "x := 1"), "b.assert.1");
    let fails = "process a { var u : 0..1; assume u = 1 } process b { x := 0; assert x = 0 }";
    twins(fails, ("x := 0", "x := 1"), "b.assert.1");
    let counted = "x := 0; process a { skip } process b { x := 1 } ltl p : next next x = 1;";
    twins(counted, ("next next x = 1", "next x = 0"), "p.ltl.1");
}

#[test]
fn data_without_a_bound_is_proved_by_the_other_engines() {
    let text = "requires n > 0; ensures got = n; made := 0; got := 0;
        process p { while made < n do made := made + 1 }
        process c { while got < n do atomic { await got < made; got := got + 1 } }
        ltl stays : always (made > 3 -> always made > 3);";
    twins(text, ("while made < n", "while made < min(n, 7)"), "main.deadlock.1");
    let far = "process a { havoc x; assert x != 123456 } process b { assert t[k] != 77 }";
    assert_eq!(refuted(far, ""), "a.assert.1 b.assert.1");
    let bakery = "y := 0; z := 0; inside := 0
        process a { while true do { y := z + 1; await z = 0 || y < z; inside := inside + 1; inside := inside - 1; y := 0 } }
        process b { while true do { z := y + 1; await y = 0 || z < y; inside := inside + 1; inside := inside - 1; z := 0 } }
        ltl one : always inside <= 1;";
    twins(bakery, ("z := y + 1", "z := y + 0"), "main.deadlock.1 one.ltl.1");
}

#[test]
fn what_is_sampled_or_cut_short_is_never_proved() {
    let reason = |text: &str, options: &str| {
        let report = report(text, &format!("--engine explicit --checks -deadlock {options}"));
        assert_eq!(report["verdict"], "open", "{report:#}");
        assert_eq!(report["model"]["searches"][0]["complete"], false);
        first(&report, "open")["reason"].as_str().unwrap().to_owned()
    };
    assert!(reason("process a { assert x < 9 }", "").contains("`x` starts with any integer"));
    assert!(
        reason("process a { havoc x; assert x < 9 }", "").contains("`x` may be given any integer")
    );
    assert!(
        reason("x := 2; process a { while true do { x := x * x; assert x > 0 } }", "")
            .contains("63 bits")
    );
    assert!(
        reason("process a { atomic { while true do skip }; assert false }", "")
            .contains("does not end")
    );
    assert!(
        reason("var a[1] : bool; var i : 0..1 := 1; ltl p : eventually a[i];", "")
            .contains("outside an array")
    );
    let large = "var a[40] : 0..9; process P[i : 0..39] { while true do { a[i] := (a[i] + 1) % 10; assert a[(i + 1) % 40] < 10 } }";
    assert!(reason(large, "--memory 8").contains("outgrew 8 MiB"));
    assert!(reason(large, "--timeout 0.3").contains("time ran out"));
    with_model(large)
        .quod("check m.while --engine explicit --memory 8")
        .exits(3)
        .prints(" states for safety, as far as depth")
        .prints("raise `--memory`");
}

#[test]
fn a_counterexample_has_columns_and_its_cycle_and_replays() {
    let sandbox = with_model(
        "x := 0; ltl p : eventually x = 5;
        process left { x := 1; while true do { await x = 2; x := 1 } }
        process right { while true do atomic { await x = 1; x := 2 } }",
    );
    let table = "   left         right
            1    x := 1
            2 +>              await x = 1; x := 2  // x = 2
            3 |  await x = 2
            4 |  x := 1";
    let ran = sandbox.quod("check m.while").exits(1).prints("steps 2 to 4 repeat for ever");
    let squeezed = |text: &str| Vec::from_iter(text.lines().map(str::trim)).join("\n");
    assert!(squeezed(&ran.stdout).contains(&squeezed(table)), "{}", ran.stdout);
    let report = sandbox.quod("check m.while --format json").json();
    let found = &check(&report, "p.ltl.1")["counterexample"];
    assert_eq!(
        (&found["schedule"]["cycle"], &found["trace"][1]["processes"]),
        (&json!(1), &json!(["right"]))
    );
    let input = found["replay"][4].as_str().unwrap();
    sandbox.quod(&format!("run m.while --input {input}")).exits(134).complains("`p` does not hold");
    sandbox.quod("run m.while --input left,right").exits(0).prints("x = 2");
    sandbox.quod("run m.while --input right").refuses("move 1, `right`, cannot be made");
    sandbox.quod("run m.while --input for-ever,left").refuses("do not come back");
}

#[test]
fn each_refuted_example_replays_and_has_a_shortest_counterexample() {
    for (name, id, moves) in [
        ("peterson", "exclusion.ltl.1", 6),
        ("philosophers", "main.deadlock.1", 5),
        ("ticket_lock", "exclusion.ltl.1", 6),
    ] {
        let sandbox = with_model(&example(&format!("{name}_broken.while")));
        let report = sandbox.quod("check m.while --format json").json();
        let (found, failure) = (
            &check(&report, id)["counterexample"],
            check(&report, id)["failure"].as_str().unwrap(),
        );
        assert_eq!(
            (found["trace"].as_array().unwrap().len(), &found["schedule"]["shortest"]),
            (moves, &json!(true)),
            "{name}"
        );
        sandbox
            .quod(&format!("run m.while --input {}", found["replay"][4]))
            .exits(134)
            .complains(failure);
    }
}

#[test]
fn options_and_files_as_people_save_them() {
    let text = example("philosophers_broken.while");
    let moves = |report: Value| {
        check(&report, "main.deadlock.1")["counterexample"]["schedule"]["words"].clone()
    };
    assert_eq!(moves(report(&text, "-D N=2")), json!(["Philosopher[0]", "Philosopher[1]"]));
    assert_eq!(
        moves(report(
            &format!("\u{feff}// é\n{text}").replace('\n', "\r\n").replace("  ", "\t"),
            ""
        )),
        moves(report(&text, ""))
    );
    assert_eq!(refuted(&text, "--checks -deadlock"), "meals.ltl.1");
    let sandbox = with_model(&text);
    sandbox.quod("check m.while -D M=2").refuses("no such constant");
    sandbox.quod("check m.while --unwind 3").refuses("`--unwind` has no meaning for a model");
    sandbox.quod("infer m.while").refuses("this is a model of processes");
    sandbox.and("a.while", "x := 1").quod("check a.while --fair").refuses("only for a model");
}

#[test]
fn views() {
    let sandbox = with_model(&example("peterson.while"));
    sandbox.quod("explain states m.while").exits(0).prints("It has 20 states and 34 transitions.");
    sandbox.quod("explain cfg m.while").exits(0).prints("critical");
    sandbox.quod("explain trace m.while --input P[1]").exits(0).prints("wants[1] = true");
    sandbox.quod("explain promela m.while").exits(0).prints("ltl ltl_exclusion");
    sandbox.quod("explain tableau m.while").refuses("no view `tableau`");
    with_model(&example("ticket_lock.while"))
        .quod("explain promela m.while --timeout 0.3")
        .refuses("not shown to be finite");
}

#[test]
fn spin_reads_a_model_with_no_declarations() {
    let text = "i := 0; do' := 0; ltl p : eventually a[-1] = 2; a[-1] := 0
        process é { while i < 2 do { a[i] := i; i := i + 1 }; a[-1] := a[1] + 1; assert do' = 0 }";
    for (text, errors) in
        [(text.into(), "errors: 0"), (text.replace("+ 1; assert", "; assert"), "errors: 1")]
    {
        let line = "$QUOD explain promela m.while >m.pml && spin -a m.pml && cc -w -o pan pan.c && ./pan -a";
        with_model(&text).shell(line).exits(0).prints(errors);
    }
}

#[test]
fn a_crowded_state_graph_is_drawn() {
    for name in ["alternating_bit", "alternating_bit_broken", "philosophers", "ticket_lock"] {
        let file = crate::sandbox::repository().join(format!("examples/{name}.while"));
        Sandbox::with("")
            .quod(&format!("explain states {} --format svg", file.display()))
            .exits(0)
            .prints(">s9<");
    }
}
