//! Puts a counterexample in the user's terms.

use quod_ir::{Origin, Program, Representation};
use quod_ledger::{self as ledger, Event, InputValue};
use quod_logic::Sort;

use crate::model::*;
use crate::printable::equation;
use crate::source::Places;

const MAX_CALLS: usize = 100;

/// How many inputs, and how many steps, each of so many counterexamples may show. A long loop reads
/// millions of inputs, and the report must be out by the deadline. The reproducer has them all.
pub(crate) fn share(refutations: usize) -> usize {
    const IN_ALL: usize = 20_000;
    const AT_LEAST: usize = 16;
    (IN_ALL / refutations.max(1)).max(AT_LEAST)
}

pub(crate) fn describe<'a>(
    program: &'a Program,
    places: &Places<'a>,
    found: &'a ledger::Counterexample,
    reproducer: Option<&'a Result<Reproducer, String>>,
    share: usize,
) -> Counterexample<'a> {
    let omitted_calls = found.calls.len().saturating_sub(MAX_CALLS.min(share));
    let cut_steps = found.trace.len().saturating_sub(share);
    let calls = found.calls[omitted_calls..].iter().map(|&span| places.of(span));
    // The elements of arrays that were read are among the values shown from memory.
    let is_shown = |chosen: &&InputValue| program.inputs[chosen.input].origin != Origin::Internal;
    let shown = || found.inputs.iter().filter(is_shown);
    let scalars = shown().take(share).filter(|chosen| chosen.sort != Sort::Array);
    let inputs = scalars.map(|value| input(program, places, value));
    let memory = found.memory.shown.iter().map(|read| Input {
        name: (&read.name).into(),
        value: read.value.clone(),
        origin: "memory",
        place: None,
    });
    Counterexample {
        entry: &program.entries[found.entry].function,
        detail: found.detail.as_deref(),
        inputs: inputs.chain(memory).collect(),
        omitted_inputs: shown().count().saturating_sub(share),
        trace: found.trace[cut_steps..].iter().map(|taken| step(program, places, taken)).collect(),
        omitted_steps: found.omitted_steps + cut_steps as u64,
        calls: calls.map(|place| Call { text: place.text(), place }).collect(),
        omitted_calls,
        recurrence: found.recurrence.as_ref().map(|it| Recurrence {
            of: if it.is_recursion { "recursion" } else { "loop" },
            function: &it.function,
            period: it.rounds,
            stem_inputs: found.inputs.iter().take(it.stem_inputs).filter(is_shown).count(),
            stem_steps: it.stem_steps.saturating_sub(cut_steps),
            recurrent_set: &it.facts,
        }),
        schedule: None,
        reproduction: match reproducer {
            Some(Ok(written)) => Reproduction::Written(written),
            Some(Err(error)) => Reproduction::Missing { reproducer_error: error },
            None => Reproduction::Missing { reproducer_error: "no time was left to write it" },
        },
    }
}

fn input<'a>(program: &'a Program, places: &Places<'a>, chosen: &InputValue) -> Input<'a> {
    let input = &program.inputs[chosen.input];
    let value = match input.origin {
        Origin::AllocationFails(_) if chosen.value != 0 => "fails".into(),
        Origin::AllocationFails(_) => "succeeds".into(),
        _ => input.shown.display(chosen.sort, chosen.value),
    };
    let origin = match input.origin {
        Origin::Call(_) => "call",
        Origin::Parameter => "parameter",
        Origin::Global => "global",
        Origin::Unwritten => "unwritten",
        Origin::AllocationFails(_) => "allocation",
        Origin::Volatile => "volatile",
        Origin::Internal => "internal",
    };
    Input {
        name: (&input.name).into(),
        value,
        origin,
        place: input.span.map(|span| places.of(span)),
    }
}

fn step<'a>(program: &Program, places: &Places<'a>, step: &ledger::Step) -> Step<'a> {
    let (event, effect) = match step.event {
        Event::Assigned(variable, value) => {
            let variable = &program.variables[variable];
            let shown = variable.shown.unwrap_or(Representation::Unsigned);
            let value = (variable.sort != Sort::Array).then(|| shown.display(variable.sort, value));
            ("assign", value.map(|value| equation(&variable.name, &value)))
        }
        Event::Branched(taken) => ("branch", Some(taken.to_string())),
        Event::Called => ("call", None),
        Event::Returned => ("return", None),
        Event::Stored => ("store", None),
        Event::Allocated => ("allocate", Some("allocated".into())),
        Event::Released => ("release", Some("released".into())),
        Event::Failed => ("fail", None),
    };
    let place = places.of(step.span);
    Step { text: place.text(), place, event, effect, matters: step.matters, processes: Vec::new() }
}
