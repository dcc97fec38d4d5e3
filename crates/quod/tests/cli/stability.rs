//! Renaming variables and reordering functions changes no status in the examples.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::Path;

use quod_while::Language;

use crate::sandbox::{Sandbox, repository};

#[test]
fn renaming_and_reordering_change_no_status() {
    let mut reordered_files = 0;
    for path in fs::read_dir(repository().join("examples")).unwrap().map(|it| it.unwrap().path()) {
        let (name, language) = (path.file_name().unwrap().to_str().unwrap(), Language::of(&path));
        if language.is_none() && !name.ends_with(".c") {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let reordered = match language {
            None => reversed_c(&text),
            Some(Language::While) if quod_while::parse::is_model(&text) => text.clone(),
            Some(Language::While) => reversed_while(&text),
            Some(Language::Key) => continue,
            Some(Language::Automaton) => text.lines().rev().flat_map(|line| [line, "\n"]).collect(),
        };
        reordered_files += usize::from(reordered != text);
        let changed = renamed(&reordered, &variables(&path, &text));
        assert_eq!(statuses(name, &changed), statuses(name, &text), "{name}:\n{changed}");
    }
    assert!(reordered_files > 10);
}

fn statuses(name: &str, text: &str) -> Vec<String> {
    let report =
        Sandbox::with("").and(name, text).quod(&format!("check {name} --format json")).json();
    let checks = report["checks"].as_array().unwrap().iter();
    let mut statuses: Vec<_> =
        checks.map(|it| format!("{} {} {}", it["function"], it["kind"], it["status"])).collect();
    statuses.sort();
    statuses
}

fn variables(path: &Path, text: &str) -> BTreeSet<String> {
    if quod_while::parse::is_model(text) {
        let model = quod_model::compile(path, text, &Default::default()).unwrap();
        let named = model.variables.values().filter(|it| it.role != quod_model::Role::Hidden);
        return named.map(|it| it.name.clone()).collect();
    }
    let program = match Language::of(path) {
        Some(language) => quod_while::compile(language, path, text, &Default::default()).unwrap(),
        None => quod_c::compile(&[path.to_owned()], &quod_c::Options::default()).unwrap().program,
    };
    let is_users = |owner: Option<quod_ir::ProcedureId>| {
        owner.is_none_or(|it| program.procedures[it].function.is_some())
    };
    let named = program.variables.values().filter(|it| it.shown.is_some() && is_users(it.owner));
    let arrays = program.sites.values().filter(|site| site.storage == quod_ir::Storage::Stack);
    named.map(|it| it.name.clone()).chain(arrays.map(|site| site.name.clone())).collect()
}

/// The new names sort in the opposite order. Strings and `#include` lines stay as they are.
fn renamed(text: &str, names: &BTreeSet<String>) -> String {
    let in_word = |c: char| c.is_alphanumeric() || "_'\\".contains(c);
    let mut result = String::new();
    for line in text.split_inclusive('\n') {
        let mut is_kept = line.starts_with("#include");
        for piece in line.split_inclusive(|c| !in_word(c)) {
            let word = piece.trim_end_matches(|c| !in_word(c));
            match names.iter().rev().position(|name| name == word).filter(|_| !is_kept) {
                Some(rank) => result += &format!("renamed_{rank:03}{}", &piece[word.len()..]),
                None => result += piece,
            }
            is_kept ^= piece.ends_with('"');
        }
    }
    result
}

fn reversed_while(text: &str) -> String {
    let file = quod_while::parse::file(text).unwrap();
    let functions = file.functions.iter().map(|it| (it.span, ";"));
    let mut all: Vec<_> = functions.chain(file.procedures.iter().map(|it| (it.span, ""))).collect();
    all.sort();
    let (mut moved, mut rest) = (String::new(), text.to_owned());
    for (span, ending) in all.into_iter().rev() {
        let range = span.start.offset as usize..span.end.offset as usize + ending.len();
        moved += &format!("{}\n", &text[range.clone()]);
        rest.replace_range(range, "");
    }
    moved + &rest
}

/// Each definition leaves its prototype behind, with its contract, and goes to the end.
fn reversed_c(text: &str) -> String {
    let (mut moved, mut rest) = (String::new(), text.to_owned());
    for (definition, body) in definitions(text).into_iter().rev() {
        moved += &format!("{}\n", &text[definition.clone()]);
        rest.replace_range(body..definition.end, ";");
    }
    rest + &moved
}

/// Each definition, and where its body starts. The examples start theirs in the first column.
fn definitions(text: &str) -> Vec<(Range<usize>, usize)> {
    let (mut found, mut offset) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if let Some(at) = line.find(") {").filter(|_| line.starts_with(char::is_alphabetic)) {
            let (body, mut depth) = (offset + at + 2, 0);
            let length = text[body..].find(|c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth == 0
            });
            found.push((offset..body + length.unwrap() + 1, body));
        }
        offset += line.len();
    }
    found
}
