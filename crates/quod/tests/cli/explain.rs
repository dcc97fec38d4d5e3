//! `.key` files, and the views of `quod explain`, held to the lectures' results.

use std::fs;

use crate::sandbox::{Ran, Sandbox, repository, standing};

fn example(name: &str) -> String {
    fs::read_to_string(repository().join("examples").join(name)).unwrap()
}

fn explained(name: &str, text: &str, arguments: &str) -> Ran {
    let mut ran = Sandbox::with("").and(name, text).quod(&format!("explain {arguments} {name}"));
    ran.stdout = ran
        .stdout
        .lines()
        .map(|it| Vec::from_iter(it.split_whitespace()).join(" ") + "\n")
        .collect();
    ran
}

fn view(name: &str, arguments: &str) -> Ran {
    explained(name, &example(name), arguments)
}

#[test]
fn each_triple_has_a_proof_and_its_broken_twin_has_none() {
    for (name, from, to) in [
        ("swap.key", "y = d", "y = x"),
        ("max.key", "x > y", "x < y"),
        ("bounded.key", "i + 1", "i + 3"),
        ("count.key", "n >= 0 & ", ""),
        ("addition.key", "y > 0", "y > 1"),
        ("fibonacci.key", "x2 - x1", "x2"),
        ("clear.key", "i++", "i += 0"),
    ] {
        view(name, "proof").exits(0).prints("The proof is closed");
        let twin = example(name).replace(from, to);
        explained(name, &twin, "proof --timeout 1").exits(3);
        let report = Sandbox::with("")
            .and(name, twin)
            .quod(&format!("check {name} --timeout 3 --format json"))
            .json();
        let check = if name == "clear.key" { "main.termination.1" } else { "main.ensures.1" };
        assert_ne!(standing(&report, check), "proved", "{name}");
    }
}

#[test]
fn a_key_file_may_be_saved_in_any_way_and_its_faults_have_places() {
    let count = example("count.key");
    let resaved = format!("\u{feff}/* é\n */\t{count}").replace('\n', "\r\n");
    Sandbox::with("").and("été.key", resaved).quod("check été.key").exits(0);
    for (from, to, cause, place) in [
        ("i = i + 1", "j = i + 1", "`j` is not declared", ":11:7"),
        ("i = i + 1", "i = n = 1", "cannot assign", ":11:11"),
        ("i = i + 1", "i = 010", "octal", ":11:11"),
        ("(i < n)", "(0 < i == i < n)", "do not chain", ":10:12"),
        ("(i < n)", "(i < 0 | i < n && n > 0)", "binds more tightly", ":10:12"),
        ("(i < n)", "(n != 0 & i / n < 1)", "divide even where", ":10:12"),
        ("i = i + 1", "m = 1", "`m` is a constant", ":11:7"),
        ("i = i + 1", "i[0] = 1", "`i` is not an array", ":11:7"),
        ("i = i + 1", "int k = 1", "have no `int`", ":11:7"),
        ("\\functions", "\\sorts", "does not know `\\sorts`", ":4:1"),
        ("{ i = m }", "{ i = m } /*", "comment is not closed", ":14:13"),
        ("}\\]", "}", "expected `\\]`", ":14:3"),
    ] {
        Sandbox::with("")
            .and("a.key", count.replace(from, to))
            .quod("check a.key")
            .refuses(cause)
            .complains(place);
    }
}

#[test]
fn a_generated_tableau_is_the_lectures_and_is_itself_a_proof() {
    view("absolute.while", "tableau")
        .exits(0)
        .prints("(| (0 ≤ i → 0 ≤ i) ∧ (¬(0 ≤ i) → 0 ≤ -i) |)")
        .prints("(| 0 ≤ -i |)\nr := -i;\n(| 0 ≤ r |)");
    let factorial = "ensures y = x!; y := 1; z := 0; while z != x invariant y = z! && 0 <= z do { z := z + 1; y := y * z }";
    let shown = explained("a.while", factorial, "tableau")
        .exits(0)
        .prints("(| y · (z + 1) = (z + 1)! ∧ 0 ≤ z + 1 |)")
        .stdout;
    let tableau = &shown[shown.find("(|").unwrap()..shown.find("Every").unwrap()];
    Sandbox::with("").and("a.while", tableau).quod("check a.while --as-written").exits(0);
    view("factorial.while", "tableau").exits(0);
    explained("a.while", "while x > 0 variant x do skip", "tableau --as-written")
        .exits(3)
        .prints("total correctness");
    explained("a.while", "lemma l : false; skip", "tableau").prints("nothing of the file's lemmas");
    view("absolute_broken.while", "tableau").exits(3).prints("is false at i = -1");
}

#[test]
fn the_factorial_as_printed_is_rejected_at_minus_one() {
    view("factorial_tableau.while", "tableau").exits(0);
    let printed =
        example("factorial_tableau.while").replace(" ∧ 0 ≤ z + 1", "").replace(" ∧ 0 ≤ z", "");
    explained("a.while", &printed, "tableau")
        .exits(3)
        .prints("The first wrong step is at line 13")
        .prints("z = -1");
}

#[test]
fn a_loop_is_unrolled_and_cut() {
    view("count_to_three.while", "wp")
        .prints("L₀ | x = 3\nL₁ | 2 ≤ x ≤ 3\nL₂ | 1 ≤ x ≤ 3\nL₃ | 0 ≤ x ≤ 3\n");
    view("count.key", "vc")
        .prints("| havoc i\n")
        .prints("| false ?\n")
        .prints("use case | i ≤ n ∧ n = m ∧ ¬(i < n) | i = m | valid");
    view("maximum.c", "cfg").prints("5 | 2 | i++");
}

#[test]
fn iteration_tables_are_the_lectures() {
    view("narrowing.while", "fixpoint --narrowing off")
        .prints("| x = 0 | x ∈ [0, ∞] |")
        .prints("x = 5 | not proved");
    view("narrowing.while", "fixpoint")
        .prints("| x ∈ [0, ∞] | x ∈ [0, 5] |")
        .prints("x = 5 | proved");
    view("two_paths.while", "paths --domain constants")
        .prints("z = 5 ! | z = 5 | ⊤")
        .prints("| proved | not proved");
    let sets = "fixpoint --domain sets --widening none";
    view("counter.cfa", sets)
        .prints("q1 | x = 0 | x ∈ {0, 1} | x ∈ {0, 1, 2} |")
        .prints("q_bad | proved");
    view("counter.cfa", &format!("{sets} --set-size 2")).prints("q_bad | not proved");
}

#[test]
fn the_river_is_crossed() {
    let depth_first = view("river.while", "bmc --unwind 10")
        .prints("nobody ends\ncabbage ends\ngoat\n")
        .prints("Counterexample found");
    assert_eq!(depth_first.stdout.matches("| cargo = ").count(), 9);
    let global = view("river.while", "bmc --search global")
        .prints("6 | No counterexample found (non-exhaustive)\n7 | Counterexample found");
    assert_eq!(global.prints("none takes fewer").stdout.matches("| cargo = ").count(), 7);
    view("river.while", "bmc --unwind 6").prints("No counterexample found (non-exhaustive)");
    view("two_paths.while", "bmc").prints("No counterexample found (exhaustive)");
}

#[test]
fn refinement_inference_and_runs_are_recorded() {
    view("counter.cfa", "cegar")
        .prints("No execution takes this path")
        .prints("| (false) |")
        .prints("q_bad | proved");
    view("counter_broken.cfa", "cegar").prints("An execution takes this path");
    view("maximum.c", "infer")
        .prints("\\forall integer k; 0 <= k < i ==> a[k] <= max | stands | proved, and needed");
    view("factorial.while", "trace --input 3").prints("11 | 2 | 2 | 2 | 3\n11 | 3 | 6 | 3 | 3\n");
    view("factorial.while", "trace --input x=a").refuses("`--input`");
}

#[test]
fn a_programs_text_stays_text_in_every_format() {
    let source =
        "int f(int x) { return x < 1 ? sizeof \"</td><script>&\\\\input{x}$%#\x1b\" : 0; }";
    for format in ["html", "svg"] {
        let shown = explained("a.c", source, &format!("cfg --format {format}"))
            .prints("&lt;script&gt;&amp;")
            .stdout;
        assert!(!shown.contains("<script") && !shown.contains('\x1b'), "{shown}");
    }
    let shown = explained("a.c", source, "cfg --format latex").exits(0).stdout;
    assert!(!shown.contains("\\input") && !shown.contains(['$', '\x1b']), "{shown}");
}

#[test]
fn every_view_shows_or_refuses_every_language() {
    for name in ["max.key", "havoc.while", "procedure_call.while", "counter.cfa", "ring_buffer.c"] {
        for shown in [
            "cfg", "vc", "tableau", "proof", "wp", "fixpoint", "paths", "bmc", "cegar", "infer",
            "trace",
        ] {
            let ran = view(name, &format!("{shown} --format svg --timeout 1"));
            let needs_calculus = ["tableau", "proof", "wp"].contains(&shown)
                && !matches!(name, "max.key" | "havoc.while");
            let is_refused = needs_calculus || (name, shown) == ("counter.cfa", "vc");
            assert_eq!(ran.code == Some(2), is_refused, "{shown} {name}: {ran:?}");
            assert!(
                is_refused || ran.stdout.ends_with("</svg>\n") || ran.code == Some(3),
                "{shown} {name}: {ran:?}"
            );
        }
    }
}

#[test]
fn the_tutorial_does_what_it_says() {
    let text = fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let (mut sandbox, mut commands) = (Sandbox::with(""), 0);
    for block in text.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        if language != "console" {
            let name = body.lines().next().unwrap().strip_prefix("// ");
            sandbox = name.into_iter().fold(sandbox, |it, name| it.and(name, body));
            continue;
        }
        for (command, expected) in
            body.split("$ quod ").skip(1).map(|it| it.split_once('\n').unwrap())
        {
            expected
                .lines()
                .filter(|it| *it != "...")
                .fold(sandbox.quod(command), |ran, line| ran.prints(line.trim_end_matches("...")));
            commands += 1;
        }
    }
    assert!(commands >= 6);
}
