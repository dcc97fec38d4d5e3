//! Quod against gcc's executables, on generated programs. `QUOD_SEEDS=FROM..TO` tries others.

mod csmith;
mod expression;
mod mutants;
mod program;

use std::path::Path;
use std::process::Command;

const SEEDS: u64 = 4;

fn seeds(default: u64) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var("QUOD_SEEDS") else { return 0..default };
    let (from, to) = text.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

fn quod(directory: &Path, arguments: &str) -> std::process::Output {
    let mut quod = Command::new(env!("CARGO_BIN_EXE_quod"));
    quod.current_dir(directory).args(arguments.split(' ')).output().unwrap()
}

fn output(command: &mut Command, source: &Path) -> String {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} fails on {}:\n{stderr}", source.display());
    String::from_utf8(output.stdout).unwrap()
}

fn compare(data_model: &str, flags: &[&str]) {
    for seed in seeds(SEEDS) {
        // It stays if the test fails.
        let directory = tempfile::tempdir().unwrap().keep();
        let (source, executable) = (directory.join("generated.c"), directory.join("generated"));
        std::fs::write(&source, program::generate(seed, data_model == "LP64")).unwrap();
        let mut compiler = Command::new("cc");
        output(compiler.args(flags).args(["-w", "-o"]).arg(&executable).arg(&source), &source);
        let expected = output(&mut Command::new(executable), &source);
        let mut quod = Command::new(env!("CARGO_BIN_EXE_quod"));
        let found = output(quod.args(["run", "--data-model", data_model]).arg(&source), &source);
        for (found, expected) in found.lines().zip(expected.lines()) {
            assert_eq!(found, expected, "in {}", source.display());
        }
        assert_eq!(found.lines().count(), expected.lines().count());
        assert!(expected.lines().count() > 100);
        std::fs::remove_dir_all(directory).unwrap();
    }
}

#[test]
fn the_interpreter_agrees_with_gcc_on_lp64() {
    compare("LP64", &[]);
}

#[test]
fn the_interpreter_agrees_with_gcc_on_ilp32() {
    compare("ILP32", &["-m32", "-msse2", "-mfpmath=sse"]);
}
