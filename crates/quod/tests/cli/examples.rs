//! The examples do what their table and the README say.

use std::collections::BTreeSet;
use std::fs;

use crate::native;
use crate::sandbox::{Sandbox, first, repository};

fn sandbox_with(name: &str) -> Sandbox {
    let path = format!("examples/{name}");
    Sandbox::with("").and(&path, fs::read(repository().join(&path)).unwrap())
}

#[test]
fn each_example_has_the_status_in_its_table() {
    let table = fs::read_to_string(repository().join("examples/README.md")).unwrap();
    let mut listed = BTreeSet::from(["README.md", "queue"].map(str::to_owned));
    for row in table.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<_> = row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect();
        let (name, status, kinds) = (cells[1], cells[2], cells[3]);
        let sandbox = sandbox_with(name);
        let report = sandbox.quod(&format!("check examples/{name} --format json")).json();
        assert_ne!(report["ending"], "timeout", "{name}");
        for check in report["checks"].as_array().unwrap() {
            let is_as_listed =
                check["status"] == status && kinds.contains(check["kind"].as_str().unwrap());
            // What follows a broken precondition is proved only on that condition.
            let follows = kinds == "requires" && check["status"] == "conditional";
            assert!(is_as_listed || follows || check["status"] == "proved", "{name}: {check:#}");
        }
        first(&report, status);
        if name.ends_with(".c") {
            assert_eq!(native::faults(&report, sandbox.path()), [""; 0], "{name}");
        }
        listed.insert(name.into());
    }
    let files = fs::read_dir(repository().join("examples")).unwrap();
    assert_eq!(
        listed,
        files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
    );
}

#[test]
fn the_first_command_needs_no_installed_solver_and_its_reproducer_overflows() {
    let sandbox = sandbox_with("binary_search.c");
    let ran = sandbox.quod("check examples/binary_search.c --solver embedded --format json");
    let report = ran.exits(1).json();
    let check = first(&report, "refuted");
    assert_eq!(check["text"], "lo + hi");
    let complaint = native::reproduce(&check["counterexample"], sandbox.path()).unwrap();
    assert!(complaint.contains("binary_search.c:9:"), "{complaint}");
    assert!(complaint.contains("signed integer overflow"), "{complaint}");
}

#[test]
fn factorial_runs_as_its_comment_says() {
    let sandbox = sandbox_with("factorial.c");
    sandbox.quod("run examples/factorial.c --input 12").exits(0).prints("12! = 479001600\n");
    sandbox.quod("run examples/factorial.c --input 13").exits(134).complains("error[overflow]");
}

#[test]
fn too_weak_an_invariant_is_open_as_written() {
    let sandbox = sandbox_with("weak_invariant.while");
    let ran = sandbox.quod("check examples/weak_invariant.while --as-written --format json");
    let report = ran.exits(3).json();
    assert_eq!(first(&report, "open")["diagnosis"]["conjunct"]["text"], "s = 2 * n");
}

#[test]
fn the_minimal_sum_needs_only_its_annotations() {
    sandbox_with("minimal_sum.while")
        .quod("check examples/minimal_sum.while --as-written")
        .exits(0);
}
