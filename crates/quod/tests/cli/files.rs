//! Files as people save and name them, and the files that Quod writes.

use std::fs;
use std::process::Command;

use crate::sandbox::{OVERFLOWS, Ran, SAFE, Sandbox, first};

#[test]
fn line_ends_marks_and_encodings_change_nothing() {
    for start in ["", "#include <limits.h>"] {
        let clean = format!("{start}\n// cafe\nint next(int x) {{\n /* e */ return x + 1;\n}}\n");
        let marked = clean.replace("cafe", "caf@").replace(" e ", " @ ");
        let latin1 = marked.bytes().map(|byte| if byte == b'@' { 0xe9 } else { byte });
        for text in [
            clean.clone().into_bytes(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            format!("\u{feff}{clean}").into(),
            clean.replace(" /*", "\t/*").into(),
            clean.replace("cafe", "café").replace(" e ", " 語 ").into(),
            clean.trim_end().into(),
            latin1.collect(),
        ] {
            let sandbox = Sandbox::with(&text);
            let report = sandbox.quod("check a.c --format json").exits(1).json();
            let check = first(&report, "refuted");
            let place = (check["line"].as_u64(), check["column"].as_u64(), check["text"].as_str());
            assert_eq!(place, (Some(4), Some(17), Some("x + 1")), "{text:?}");
            sandbox.quod("check a.c").prints("return x + 1;\n").prints(" ^^^^^");
        }
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let name = "b\x1b[2J.c";
    let text = "int next(int x) { return x + /* \x1b[31m \u{9b} \u{202e} \x07 */ 1; }\n";
    let sandbox = Sandbox::with(text.replace('1', "")).and(name, text);
    for arguments in ["'NAME'", "'NAME' --format json", "a.c", "'NAME.c'", "a.c '--NAME'"] {
        let ran = sandbox.quod(&format!("check {}", arguments.replace("NAME", name)));
        let output = ran.stdout + &ran.stderr;
        let is_raw = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
        assert!(!output.is_empty() && !output.contains(is_raw), "{output:?}");
    }
    let report = sandbox.quod(&format!("check '{name}' --format json")).json();
    assert_eq!(first(&report, "refuted")["file"], name);
}

#[test]
fn the_printed_command_works_in_a_shell_whatever_the_paths() {
    let sandbox = Sandbox::with("").and("mon été/it's $HOME.c", OVERFLOWS);
    let ran = sandbox.quod(r#"check "mon été/it's \$HOME.c" --out 'out; put'"#).exits(1);
    let (_, command) = ran.stdout.lines().find_map(|line| line.split_once("reproduce: ")).unwrap();
    let shell = Command::new("sh").args(["-c", command]).current_dir(sandbox.path()).output();
    Ran::from(shell.unwrap()).exits(1).complains("signed integer overflow");
}

#[test]
fn nothing_is_written_without_a_refutation() {
    let sandbox = Sandbox::with(SAFE);
    sandbox.quod("check a.c").exits(0);
    assert_eq!(fs::read_dir(sandbox.path()).unwrap().count(), 1);
}

#[test]
fn the_verdict_stands_if_the_default_directory_cannot_be_written() {
    let sandbox = Sandbox::with(OVERFLOWS).and("quod-out", "a file is in the way");
    sandbox.quod("check a.c").exits(1).prints("no reproducer: cannot write to quod-out");
}

#[test]
fn a_reproducer_never_replaces_a_source() {
    let name = "next.overflow.1.c";
    let sandbox = Sandbox::with("").and(name, OVERFLOWS);
    let report = sandbox.quod(&format!("check {name} --out . --format json")).exits(1).json();
    assert_eq!(fs::read_to_string(sandbox.path().join(name)).unwrap(), OVERFLOWS);
    assert_eq!(crate::native::faults(&report, sandbox.path()), [""; 0]);
}
