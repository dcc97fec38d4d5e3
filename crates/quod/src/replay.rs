//! The `quod run` commands that replay failures in the small languages.

use std::collections::BTreeMap;
use std::path::Path;

use quod_driver::Results;
use quod_ir::Program;
use quod_ledger::{Counterexample, Status};
use quod_logic::{Sort, integer};

/// The most bytes of `--input`. A longer command would bury the report.
const MAX_INPUT: usize = 2_000;

/// By the name of the refuted check. `options` are those that the check and the run must share.
pub fn commands<'p>(
    program: &'p Program,
    results: &Results,
    file: &Path,
    options: &[String],
) -> BTreeMap<&'p str, Vec<String>> {
    let commands = results.statuses.iter().filter_map(|(check, status)| match status {
        Status::Refuted { counterexample, .. } => Some((
            program.checks[*check].name.as_str(),
            command(program, counterexample, file, options)?,
        )),
        _ => None,
    });
    commands.collect()
}

pub fn command(
    program: &Program,
    found: &Counterexample,
    file: &Path,
    options: &[String],
) -> Option<Vec<String>> {
    // The values of a lemma's variables say it all, and it is no program to run.
    if Some(found.entry) == program.specification.lemma_entry {
        return None;
    }
    let mut words = start(file);
    words.extend_from_slice(options);
    let function = &program.entries[found.entry].function;
    if function != "main" {
        words.extend(["--function".into(), function.clone()]);
    }
    let input = input(program, found)?;
    if !input.is_empty() {
        words.extend(["--input".into(), input]);
    }
    Some(words)
}

/// `quod run FILE`.
pub fn start(file: &Path) -> Vec<String> {
    let file =
        if file.to_string_lossy().starts_with('-') { &Path::new(".").join(file) } else { file };
    vec!["quod".into(), "run".into(), file.to_string_lossy().into_owned()]
}

/// `None` if `--input` cannot say it.
fn input(program: &Program, found: &Counterexample) -> Option<String> {
    let scalars = found.inputs.iter().filter(|chosen| chosen.sort != Sort::Array).map(|chosen| {
        let input = &program.inputs[chosen.input];
        format!("{}={}", input.name, input.shown.display(chosen.sort, chosen.value))
    });
    let mut words: Vec<_> = scalars.take(MAX_INPUT).collect();
    let mut elements = BTreeMap::new();
    for array in &found.memory.arrays {
        let name = &program.inputs[array.input].name;
        for &(index, value) in &array.elements {
            // Elements go by name, so two arrays of one name must agree.
            if *elements.entry((name, integer::decode(index))).or_insert(value) != value {
                return None;
            }
        }
        if array.others.is_some_and(|value| value != 0) {
            return None;
        }
    }
    let elements = elements.into_iter().take(MAX_INPUT);
    words.extend(
        elements.map(|((name, at), value)| format!("{name}[{at}]={}", integer::decode(value))),
    );
    Some(words.join(",")).filter(|input| input.len() <= MAX_INPUT)
}
