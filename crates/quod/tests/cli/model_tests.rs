//! Tests from models.

use serde_json::{Value, json};

use crate::models::{example, with_model};

const BUILD: &str = "cc -std=c99 -Wall -Wextra -Werror -Iout -o tests out/*_tests.c adapter.c";

#[test]
fn those_of_the_queue_pass_on_its_implementation_and_find_each_fault() {
    let files = ["queue.while", "queue/queue.h", "queue/adapter.c"];
    let sandbox = files
        .iter()
        .fold(with_model(""), |it, name| it.and(name.trim_start_matches("queue/"), example(name)));
    sandbox
        .quod("test queue.while --out out")
        .exits(0)
        .prints("15 of 15 states, 60 of 60 transitions");
    let correct = example("queue/queue.c");
    let sandbox = sandbox.and("queue.c", &correct);
    sandbox.shell(&format!("{BUILD} queue.c && ./tests")).exits(0).prints("ok 1\n");
    let faults = [
        ("== CAPACITY)", "== CAPACITY - 1)"),
        ("items[queue->head];", "items[(queue->head + queue->count - 1) % CAPACITY];"),
        ("(queue->head + 1) % CAPACITY", "(queue->head + 1) % (CAPACITY - 1)"),
        ("(queue->head + queue->count) % CAPACITY", "queue->count"),
        (
            "CAPACITY)\n        return false;",
            "CAPACITY)\n        return queue->items[queue->head] = item, false;",
        ),
        ("== 0)\n        return false;", "== 0)\n        return true;"),
        ("queue->count--;", "queue->count -= queue->head != 0;"),
    ];
    faults.into_iter().fold(sandbox, |sandbox, (old, new)| {
        assert!(correct.contains(old), "{old}");
        let sandbox = sandbox.and("queue.c", correct.replace(old, new));
        sandbox
            .shell(&format!("{BUILD} queue.c && ./tests"))
            .exits(1)
            .prints("not ok")
            .prints("#   ");
        sandbox
    });
}

#[test]
fn each_criterion_is_met_by_sequences_that_the_model_allows() {
    let (sandbox, mut sizes) = (with_model(&example("queue.while")), Vec::new());
    for (criterion, total) in [("states", 15), ("transitions", 60), ("pairs", 240)] {
        let report = sandbox
            .quod(&format!("test m.while --out out --format json --cover {criterion}"))
            .exits(0)
            .json();
        assert_eq!(
            report["model"]["tests"]["coverage"][criterion],
            json!({ "covered": total, "total": total })
        );
        let (suite, mut met) = (
            serde_json::from_str::<Value>(&sandbox.read("out/m_tests.json")).unwrap(),
            std::collections::HashSet::new(),
        );
        for test in suite["tests"].as_array().unwrap() {
            let (mut queue, mut last) = (Vec::new(), None);
            for call in test.as_array().unwrap() {
                let transition = format!("{queue:?} {call}");
                let outputs = match call["action"].as_str().unwrap() {
                    "put" => {
                        json!({ "ok": (queue.len() < 3).then(|| queue.push(call["inputs"]["item"].clone())).is_some() })
                    }
                    "get" if queue.is_empty() => json!({ "ok": false, "item": 0 }),
                    "get" => json!({ "ok": true, "item": queue.remove(0) }),
                    _ => json!({ "count": queue.len() }),
                };
                assert_eq!(call["outputs"], outputs);
                match (criterion, last.replace(transition.clone())) {
                    ("states", _) => met.extend(["[]".into(), format!("{queue:?}")]),
                    ("transitions", _) => met.extend([transition]),
                    (_, before) => met.extend(before.map(|it| it + &transition)),
                }
            }
        }
        assert_eq!(met.len(), total);
        sizes.push(report["model"]["tests"]["actions"].as_u64().unwrap());
    }
    assert!(sizes.is_sorted() && sizes[1] < 2 * 60, "{sizes:?}");
}

#[test]
fn an_output_that_the_model_also_allows_is_no_fault() {
    let sandbox = with_model(
        "var x : 0..2; action read() returns v : 0..2 { v := x } action never() { await x = 2 } process hidden { x := 1 }",
    );
    sandbox.quod("test m.while --out out").exits(0).prints("never taken: never");
    let run = |sandbox: crate::sandbox::Sandbox, value: u8| {
        let adapter = format!(
            "void adapter_reset(void) {{}} void action_never(void) {{}} void action_read(long long *v) {{ *v = {value}; }}"
        );
        let sandbox = sandbox.and("adapter.c", adapter);
        (sandbox.shell(&format!("{BUILD} && ./tests")), sandbox)
    };
    let (ran, sandbox) = run(sandbox, 0);
    ran.exits(0).prints("# SKIP");
    run(sandbox, 2).0.exits(1).prints("gave (2)");
}

#[test]
fn a_model_whose_outputs_cannot_be_known_gets_none() {
    with_model("action read() returns v : int { havoc v }")
        .quod("test m.while")
        .exits(0)
        .prints("no tests: the model starts with, or chooses, any integer");
    with_model("process p { skip }").quod("test m.while").exits(0).prints("declares no `action`");
}

#[test]
fn its_own_files_are_replaced_and_the_users_are_not() {
    let sandbox = with_model("action é′(int : bool) returns ok : bool { ok := int }");
    sandbox.quod("test m.while --out out").exits(0);
    sandbox.quod("test m.while --out out").exits(0);
    sandbox.shell("cc -fsyntax-only -Wall -Wextra -Werror out/m_tests.c").exits(0);
    let edited = sandbox.read("out/m_tests.json").replace("true", "false");
    sandbox
        .and("out/m_tests.json", edited)
        .quod("test m.while --out out")
        .refuses("will not be overwritten");
}

#[test]
fn an_action_with_no_output_is_observed_and_a_wide_input_is_sampled() {
    let adapter = "static long long x; void adapter_reset(void) { x = 0; } void action_get(long long *r) { *r = x; }
        void action_set(long long v) { if (!(LOST)) x = v; }";
    let mut sandbox = with_model(
        "type T = 0..1000000; var x : T; action set(v : T) { x := v } action get() returns r : T { r := x }",
    );
    sandbox.quod("test m.while --out out --checks assert").exits(0).prints("30 of 30 transitions");
    for (lost, code) in [
        ("0", 0),
        ("x == 0 && v == 1", 1),
        ("x == 1 && v == 1000000", 1),
        ("x == 999999 && v == 0", 1),
    ] {
        sandbox = sandbox.and("adapter.c", adapter.replace("LOST", lost));
        sandbox.shell(&format!("{BUILD} && ./tests")).exits(code);
    }
    with_model("action a() { await false }")
        .quod("test m.while --checks assert")
        .prints("no tests: no action can be taken");
}
