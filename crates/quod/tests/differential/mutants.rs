//! No mutant of a proved program is proved if it fails natively, on any of many inputs.

use std::fs;
use std::path::Path;
use std::process::Command;

use rayon::prelude::*;

use crate::{output, quod, seeds};

const CHANGES: [(&str, &str); 14] = [
    (" < ", " <= "),
    (" <= ", " < "),
    (" > ", " >= "),
    (" >= ", " > "),
    (" == ", " != "),
    (" != ", " == "),
    (" + ", " - "),
    (" - ", " + "),
    (" && ", " || "),
    (" || ", " && "),
    (" = 0", " = 1"),
    (" 1", " 2"),
    ("++", "--"),
    ("free(", "(void)("),
];

/// Runs the program in 300 children, on small numbers and on any.
const DRIVER: &str = r#"
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static int range;
static long any(void) { return range ? random() % range - (range > 99 || random() % 8 == 0) : mrand48(); }
DEFINITIONS
void __VERIFIER_assume(int condition) { if (!condition) _exit(0); }
int mutant(void);
int main(void) {
    for (int seed = 0, status; seed < 300; seed++) {
        if (!fork()) {
            srandom(seed), srand48(seed), range = (int[]){0, 2, 4, 10, 130}[seed % 5], ualarm(50000, 0);
            mutant();
            _exit(0);
        }
        wait(&status);
        if (status && !(WIFSIGNALED(status) && WTERMSIG(status) == 14)) return 1;
    }
}
"#;

fn bench() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../bench")
}

fn mutant(programs: &[String], seed: u64) -> String {
    let program = &programs[seed as usize % programs.len()];
    let code = program.find("#include").unwrap();
    let places = CHANGES
        .iter()
        .flat_map(|change| program.match_indices(change.0).map(move |it| (it.0, change)));
    let (at, (old, new)) = fastrand::Rng::with_seed(seed)
        .choice(Vec::from_iter(places.filter(|it| it.0 > code)))
        .unwrap();
    format!("{}{new}{}", &program[..at], &program[at + old.len()..])
}

/// Quod's exit status, and whether it fails natively.
fn judge(text: &str, is_run_anyway: bool) -> (Option<i32>, bool) {
    let directory = tempfile::tempdir().unwrap();
    let (path, header) = (directory.path(), fs::read_to_string(bench().join("inputs.h")).unwrap());
    fs::write(path.join("a.c"), text).unwrap();
    fs::write(path.join("inputs.h"), &header).unwrap();
    let code = quod(path, "check a.c --timeout 1").status.code();
    if code != Some(0) && !is_run_anyway {
        return (code, false);
    }
    let declarations = header.lines().filter_map(|it| it.strip_suffix("(void);"));
    let definitions =
        String::from_iter(declarations.map(|it| format!("{it}(void) {{ return any(); }}\n")));
    fs::write(path.join("driver.c"), DRIVER.replace("DEFINITIONS", &definitions)).unwrap();
    let build = "cc -w -fsanitize=address,undefined -fno-sanitize-recover=all";
    output(
        Command::new("sh")
            .args(["-c", &format!("{build} -Dmain=mutant -c a.c && {build} a.o driver.c")])
            .current_dir(path),
        path,
    );
    (code, !Command::new(path.join("a.out")).output().unwrap().status.success())
}

#[test]
fn no_mutant_that_fails_natively_is_proved() {
    let mut programs = Vec::from_iter(
        fs::read_dir(bench()).unwrap().filter_map(|it| fs::read_to_string(it.unwrap().path()).ok()),
    );
    programs.retain(|it| it.contains("// expect: proved"));
    programs.sort();
    let faulty = fs::read_to_string(bench().join("bubble_sort_short.c")).unwrap();
    assert!(judge(&faulty, true).1, "the native runs miss a plain fault");
    let mutants = Vec::from_iter(seeds(8).map(|seed| mutant(&programs, seed)));
    let outcomes: Vec<_> = mutants.par_iter().map(|it| judge(it, false)).collect();
    for (text, outcome) in mutants.iter().zip(&outcomes) {
        assert!(matches!(outcome, (Some(0..=3), false)), "{outcome:?} for\n{text}");
    }
    let count = |code| outcomes.iter().filter(|it| it.0 == Some(code)).count();
    println!("{} mutants are proved, {} refuted and {} open", count(0), count(1), count(3));
}
