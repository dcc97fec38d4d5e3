//! Programs from source, and executions of them on scripted choices.

use std::path::Path;

use quod_interpreter::{CallersPointer, Execution, Interpreter, ObjectName, Oracle, Outcome};
use quod_interpreter::{Placement, Question};
use quod_ir::{EntryId, InputId, Origin, Program};
use quod_ledger::Counterexample;
use quod_logic::Sort;

pub fn c(text: &str) -> Program {
    let compiled = quod_c::compile_source("test.c", text, &quod_c::Options::default());
    compiled.unwrap_or_else(|error| panic!("{error:?} in\n{text}")).program
}

pub fn while_program(text: &str) -> Program {
    let options = quod_while::Options { entries: quod_while::Entries::Run, ..Default::default() };
    quod_while::compile(quod_while::Language::While, Path::new("test.while"), text, &options)
        .unwrap_or_else(|error| panic!("{error:?} in\n{text}"))
}

fn entry(program: &Program, function: &str) -> EntryId {
    let mut entries = program.entries.iter();
    let named = entries.find(|(_, entry)| entry.function == function).map(|(id, _)| id);
    named.expect("there is such an entry")
}

pub fn run(program: &Program, inputs: &[&str]) -> Execution {
    let inputs: Vec<_> = inputs.iter().map(|input| input.to_string()).collect();
    Interpreter::new(program).run(entry(program, "main"), &inputs, &mut Vec::new(), &mut Vec::new())
}

/// What a run makes of the program's annotations: that all hold, that one fails, or neither.
pub fn verdict(program: &Program) -> Option<bool> {
    let execution = run(program, &[]);
    match execution.outcome {
        Outcome::Failed(_) => Some(false),
        Outcome::Exited(_) => execution.unevaluated.is_empty().then_some(true),
        other => panic!("{other:?}"),
    }
}

/// Scalar inputs are 0 unless they are named, and every pointer is fresh unless it is placed.
#[derive(Default)]
pub struct Script {
    pub inputs: Vec<(&'static str, i128)>,
    /// For the caller's pointers, in order.
    pub placements: Vec<Placement>,
    /// Memory is a row of `int`, and these are its first, as they are each array's.
    pub words: Vec<i32>,
    pub verdict: Option<bool>,
    pub questions: Vec<Question>,
}

struct Scripted<'a>(&'a Program, &'a mut Script);

impl Oracle for Scripted<'_> {
    fn input(&mut self, input: InputId, sort: Sort) -> u128 {
        let input = &self.0.inputs[input];
        let named = self.1.inputs.iter().find(|(name, _)| *name == input.name);
        let usual = sort.is_pointer() && input.origin == Origin::Parameter;
        named.map_or(usual.into(), |&(_, value)| value as u128)
    }

    fn byte(&mut self, _: &ObjectName, epoch: u32, offset: u64) -> u8 {
        let word = self.1.words.get(offset as usize / 4).unwrap_or(&0) + epoch as i32;
        word.to_le_bytes()[offset as usize % 4]
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        None
    }

    fn element(&mut self, _: u32, index: u128) -> u128 {
        self.1.words.get(index as usize).map_or(0, |&word| i128::from(word) as u128)
    }

    fn placement(&mut self, _: &CallersPointer, earlier: &[CallersPointer]) -> Option<Placement> {
        let fresh = Placement::Fresh { offset: 0, size: 0 };
        Some(self.1.placements.get(earlier.len()).cloned().unwrap_or(fresh))
    }

    fn overwritten(&mut self, _: u32, _: &ObjectName, offset: u64) -> u8 {
        if offset.is_multiple_of(4) { 7 } else { 0 }
    }

    fn judge(&mut self, question: &Question) -> Option<bool> {
        self.1.questions.push(question.clone());
        self.1.verdict
    }
}

impl Script {
    pub fn with(inputs: &[(&'static str, i128)]) -> Script {
        Script { inputs: inputs.to_vec(), ..Script::default() }
    }

    pub fn replay(&mut self, program: &Program, function: &str) -> Vec<Counterexample> {
        let (entry, oracle) = (entry(program, function), &mut Scripted(program, self));
        Interpreter::new(program)
            .replay(entry, oracle, 100_000, &|_| true, &|| true)
            .counterexamples
    }

    /// The kinds of the checks that the execution refutes, in order.
    pub fn refuted(&mut self, program: &Program, function: &str) -> Vec<&'static str> {
        let found = self.replay(program, function);
        found.iter().map(|found| program.checks[found.check].kind.name()).collect()
    }
}

pub const NONE: [&str; 0] = [];
