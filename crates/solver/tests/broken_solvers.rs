//! Solvers that die, hang or print nonsense give no verdict, and are not left running.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use quod_logic::{Sort, Symbol, Terms};
use quod_solver::{Answer, KeepGoing, Tool, Unknown};

/// Why a shell script that stands in for Z3 gave no verdict.
fn failure(directory: &Path, script: &str, effort: Option<u32>, keep_going: KeepGoing) -> Unknown {
    let (path, id) = (directory.join("z3"), directory.join("id"));
    fs::write(&path, format!("#!/bin/sh\necho $$ > \"${{0%/*}}/id\"\n{script}\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    let terms = Terms::new();
    // More text than a pipe holds, for the scripts that read nothing.
    let query = terms.all((0..3000).map(|number| terms.symbol(Symbol(number), Sort::Bool)));
    let mut solver = quod_solver::start_at(Tool::Z3, path, keep_going);
    let answer = solver.check(&terms, &[query], effort);
    if let Ok(process) = fs::read_to_string(&id) {
        let process = process.trim();
        assert!(process.is_empty() || !Path::new("/proc").join(process).exists(), "{script}");
        fs::remove_file(id).unwrap();
    }
    let Answer::Unknown(why) = answer else { panic!("{script} gave {answer:?}") };
    why
}

/// One test: a script that is open for writing cannot be run, and `kill_children` is for good.
#[test]
fn a_broken_solver_gives_no_verdict() {
    let directory = tempfile::tempdir().unwrap();
    let run = |script: &str, effort| failure(directory.path(), script, effort, Arc::new(|| true));
    let replying = |verdict: &str, values: &str| {
        format!(
            "while read -r line; do case $line in
               '(check-sat'*) {verdict};; '(get-value'*) {values};; '(echo'*) echo end-of-reply;;
             esac; done"
        )
    };
    let all_false = r"echo $line | sed 's/get-value//; s/t[0-9][0-9]*/(& false)/g'";
    for (script, expected) in [
        ("exit 1", "ended without an answer"),
        ("kill -9 $$", "ended without an answer"),
        ("echo unsat", "ended without an answer"),
        ("exec yes unsat", "answered \"unsat\\nunsat\""),
        ("exec cat /dev/zero", "answered"),
        (&replying("echo '(error \"no\")'; echo unsat", ":"), "answered \"(error"),
        (&replying("printf '\\377\\n'", ":"), "answered"),
        (&replying("echo unknown", ":"), "could not decide"),
        (&replying("echo sat", "echo '((t2 maybe))'"), "answered"),
        (&replying("echo sat", all_false), "gave a wrong model"),
    ] {
        let why = run(script, None);
        assert!(
            matches!(&why, Unknown::Failed(how) if how.contains(expected)),
            "{script}: {why:?}"
        );
    }
    assert_eq!(run(&replying("echo '(error \"out of memory\")'", ":"), None), Unknown::TooLarge);

    let hang = "exec sleep 600";
    assert_eq!(run(hang, Some(10)), Unknown::OutOfEffort);
    let id = directory.path().join("id");
    let until_started = Arc::new(move || !id.exists());
    assert_eq!(failure(directory.path(), hang, None, until_started.clone()), Unknown::Interrupted);

    let kill_when_started = Arc::new(move || {
        if !until_started() {
            quod_solver::kill_children();
        }
        true
    });
    assert!(matches!(failure(directory.path(), hang, None, kill_when_started), Unknown::Failed(_)));
    assert_eq!(run(hang, None), Unknown::Interrupted);
}
