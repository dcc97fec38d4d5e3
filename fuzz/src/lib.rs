//! What each target of `cargo fuzz` does with its input. It may be refused, but nothing may panic or hang.

use std::thread;

use quod_ir::Program;
use quod_while::Language;

/// As much as the command gives its front ends.
const STACK: usize = 512 << 20;

pub fn run(bytes: &[u8], target: fn(&str)) {
    let text = String::from_utf8_lossy(bytes);
    thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, || target(&text))
            .expect("a thread starts");
    });
}

/// What a front end makes is valid, and so is its text when that is read back.
fn vet(program: &Program) {
    quod_ir::validate(program).expect("it is valid");
    quod_ir::validate(&quod_ir::parse(&program.to_string()).expect("it parses"))
        .expect("it stays valid");
}

fn compile_c(text: &str, annotations: bool) {
    let mut options = quod_c::Options::default();
    options.syntax.annotations = annotations;
    // The preprocessor is not ours, and a directive could make it read any file.
    options.syntax.cc = "/dev/null".into();
    if let Ok(compiled) = quod_c::compile_source("fuzzed.i", text, &options) {
        vet(&compiled.program);
    }
}

pub fn c(text: &str) {
    compile_c(text, false);
}

pub fn acsl(text: &str) {
    compile_c(text, true);
}

fn compile_small(language: Language, text: &str) {
    if let Ok(program) = quod_while::compile(language, "fuzzed".as_ref(), text, &Default::default())
    {
        vet(&program);
    }
    drop(quod_hoare::Problem::read(language, text));
}

pub fn while_language(text: &str) {
    compile_small(Language::While, text);
    drop(quod_model::compile("fuzzed".as_ref(), text, &Default::default()));
}

pub fn key(text: &str) {
    compile_small(Language::Key, text);
}

pub fn cfa(text: &str) {
    compile_small(Language::Automaton, text);
}

pub fn ir(text: &str) {
    if let Some(program) = quod_ir::parse(text).ok().filter(|it| quod_ir::validate(it).is_ok()) {
        vet(&program);
    }
}

pub fn stored(text: &str) {
    drop(quod_store::Store::parse(text.as_bytes()));
    drop(quod_hoare::Saved::parse(text));
    drop(quod_recheck::Certificate::parse(text));
    drop(quod_recheck::smt::Sexp::parse(text));
}
