//! A schedule as JSON, with the moves that can follow it: all that it takes to step through a model.

use quod_model::Model;
use quod_model::execution::{Halt, Interpreter};
use quod_model::replay::{Row, Run};
use quod_model::schedule::Schedule;
use serde_json::{Value, json};

/// Of the moves that can follow, and of the ways to start.
const MAX_OFFERED: usize = 200;

fn values(state: &[(String, String)]) -> Value {
    state.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

fn step(model: &Model, row: &Row, word: String) -> Value {
    let parts = row
        .movers()
        .map(|it| json!({ "process": model.processes[it].name, "text": row.text_of(model, it) }));
    json!({ "word": word, "line": row.arrival.span.start.line, "parts": Value::from_iter(parts), "effects": row.effects(model) })
}

pub fn run_to_json(model: &Model, run: &Run) -> String {
    let (interpreter, last) =
        (Interpreter::new(model, run.schedule.start.clone()), run.states.last());
    let moves = last.filter(|_| run.halt.is_none()).into_iter().flat_map(|state| {
        let interpreter = &interpreter;
        let offered = interpreter.moves(state).filter(|it| it.1.1 != Err(Halt::Excluded));
        offered.map(move |(taken, (record, _))| {
            let row = Row::new(
                taken.process,
                &interpreter.location(state, taken.process).steps[taken.step],
                record,
            );
            step(model, &row, taken.word(model))
        })
    });
    let starts = interpreter.starts().take(16 * MAX_OFFERED).filter_map(|(setup, (_, state))| {
        let words = Schedule { start: run.schedule.start.clone(), setup, ..Schedule::default() }
            .words(model);
        Some(json!({ "words": words, "state": values(&interpreter.describe(&state.ok()?)) }))
    });
    let processes = model.processes.iter().map(|(id, process)| {
        let next = last.and_then(|state| {
            Some(interpreter.location(state, id).arrivals().first()?.span.start.line)
        });
        json!({ "name": process.name, "line": next })
    });
    let failures = run.failures.iter().map(|(&check, detail)| {
        let check = &model.checks[check];
        json!({ "id": check.name, "line": check.span.start.line, "failure": check.failure, "detail": detail })
    });
    let messages = run
        .deliveries(model)
        .into_iter()
        .map(|(sent, received, text)| json!({ "sent": sent, "received": received, "text": text }));
    let steps = run
        .rows
        .iter()
        .zip(&run.schedule.moves)
        .map(|(row, taken)| step(model, row, taken.word(model)));
    let all = json!({
        "format": 1,
        "processes": Value::from_iter(processes),
        "starts": Value::from_iter(starts.take(MAX_OFFERED)),
        "steps": Value::from_iter(steps),
        "cycle": run.schedule.cycle,
        "messages": Value::from_iter(messages),
        "state": last.map(|it| values(&interpreter.describe(it))),
        "failures": Value::from_iter(failures),
        "stuck": run.halt.as_ref().and_then(Halt::obstacle),
        "moves": Value::from_iter(moves.take(MAX_OFFERED)),
    });
    crate::json::printable_json(&all)
}
