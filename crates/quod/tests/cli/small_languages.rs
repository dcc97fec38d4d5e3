//! While programs and automata on the command line.

use crate::sandbox::{Sandbox, first};

fn with(text: impl AsRef<[u8]>) -> Sandbox {
    Sandbox::with("int x;").and("a.while", text)
}

#[test]
fn a_file_as_people_save_it_has_the_same_places() {
    let saved = b"\xef\xbb\xbf// caf\xe9\r\nx := 1;\r\n\tassert x \xe2\x89\xa5 1 \xe2\x88\xa7 1 / y = 0\r\n";
    let report = with(saved).quod("check a.while --checks division --format json").exits(1).json();
    let check = first(&report, "refuted");
    assert_eq!((&check["line"], &check["column"]), (&3.into(), &17.into()));
    assert_eq!(check["text"], "1 / y");
}

#[test]
fn an_error_shows_its_place_and_some_help() {
    let ran = with("\u{feff}assert ∀ i : i ≥ fct(i)").quod("check a.while");
    ran.refuses("no function `fct` is defined").complains("a.while:1:18").complains("help:");
    with("x := 1 +").quod("run a.while").refuses("found the end of the file");
}

#[test]
fn what_is_only_for_c_is_refused() {
    let sandbox = with("skip").and("b.cfa", "initial q").and_property("unreach-call");
    for files in ["a.while a.c", "a.c a.while", "a.while b.cfa"] {
        sandbox.quod(&format!("check {files}")).refuses("a.while cannot be linked");
    }
    for option in ["-DN=1", "-std=c99", "--data-model ILP32", "--harness main", "--property p.prp"]
    {
        sandbox.quod(&format!("check a.while {option}")).refuses("is only for C");
    }
    sandbox.quod("check b.cfa --function f").refuses("no procedure `f` is defined");
}

#[test]
fn a_run_takes_its_inputs_in_order_and_prints_the_final_state() {
    let sandbox = with("requires n >= 0; ensures r > 0; r := n! / d");
    sandbox.quod("run a.while --input 25,2").exits(0).prints("r = 7755605021665492992000000");
    sandbox.quod("run a.while --input 3,0").exits(134).complains("error[division]");
    sandbox.quod("run a.while --input 3,7").exits(134).complains("error[ensures]");
}

#[test]
fn the_ir_can_be_dumped() {
    with("ensures x > 0; x := 1").quod("check a.while --dump ir").exits(0).prints("judge claim");
}
