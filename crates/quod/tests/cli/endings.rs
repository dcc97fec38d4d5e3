//! Deadlines, signals and closed pipes. The margins are wide: the benchmark measures time.

use std::process::{Child, Stdio};
use std::time::Duration;
use std::{io, thread};

use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{ENDLESS, OVERFLOWS, Ran, Sandbox, first};

/// A compiler that says that it has started, and then takes as long as Quod lives.
const STALLED_COMPILER: &str = "touch started; while kill -0 $PPID; do sleep 0.1; done";
const TELLING_COMPILER: &str = "cc \"$@\"; touch started";

fn start(sandbox: &Sandbox, arguments: &str) -> Child {
    let child = sandbox.command(arguments).stdout(Stdio::piped()).spawn().unwrap();
    let has_started = (0..6000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        sandbox.path().join("started").exists()
    });
    assert!(has_started);
    child
}

fn end(child: Child, signal: Signal) -> Ran {
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn the_deadline_leaves_checks_open_with_the_reason() {
    let ran = Sandbox::with(ENDLESS.replace("1 / n", "1")).quod("check a.c --timeout 0.5");
    ran.exits(3).prints("time ran out");
}

#[test]
fn the_deadline_covers_preprocessing() {
    let sandbox = Sandbox::with(OVERFLOWS).and_script("slow", STALLED_COMPILER);
    let arguments = "check a.c -DX --cc ./slow --timeout 0.2";
    sandbox.quod(arguments).exits(3).prints("time ran out before the program was read");
    let ran = sandbox.and_property("no-overflow").quod(&format!("{arguments} --property p.prp"));
    assert_eq!(ran.exits(3).last_line(), "UNKNOWN");
}

#[test]
fn a_signal_during_preprocessing_gives_a_report() {
    let sandbox = Sandbox::with(OVERFLOWS).and_script("slow", STALLED_COMPILER);
    let child = start(&sandbox, "check a.c -DX --cc ./slow --timeout 0 --format json");
    let report = end(child, Signal::INT).exits(3).json();
    assert_eq!((&report["verdict"], &report["ending"]), (&"open".into(), &"interrupted".into()));
}

#[test]
fn a_signal_prints_what_is_known() {
    for signal in [Signal::INT, Signal::TERM] {
        // Nothing shows from outside when the refutation is in, so wait longer until it is.
        let ran = (0..8).find_map(|attempt| {
            let sandbox = Sandbox::with(ENDLESS).and_script("telling", TELLING_COMPILER);
            let child = start(&sandbox, "check a.c -DX --cc ./telling --timeout 0 --format json");
            thread::sleep(Duration::from_millis(200 << attempt));
            let ran = end(child, signal);
            assert_eq!(ran.json()["ending"], "interrupted");
            (ran.code != Some(3)).then_some(ran)
        });
        let report = ran.unwrap().exits(1).json();
        assert_eq!(first(&report, "refuted")["line"], 3);
        assert!(first(&report, "open")["reason"].as_str().unwrap().contains("interrupted"));
    }
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::with(OVERFLOWS);
    let ran = Ran::from(sandbox.command("check a.c").stdout(writer).output().unwrap());
    assert_eq!(ran.exits(1).stderr, "");
}

#[test]
fn an_abort_is_an_internal_error() {
    let sandbox = Sandbox::with(OVERFLOWS).and_script("slow", STALLED_COMPILER);
    end(start(&sandbox, "check a.c -DX --cc ./slow"), Signal::ABORT).exits(4);
}
