//! Shows a refuted check as a compiler shows an error.

use crate::model::*;
use crate::printable::{abridged, counted, equation};
use crate::{Detail, Diagnostic, Excerpt};

/// How many values of one input, inputs, steps and calls are shown in brief.
const VALUES: usize = 8;
const INPUTS: usize = 12;
const STEPS: usize = 8;
const CALLS: usize = 6;
const CODE_WIDTH: usize = 48;
const INPUTS_WIDTH: usize = 80;

pub(crate) fn diagnostic(check: &Check, found: &Counterexample, detail: Detail) -> Diagnostic {
    let quote = |it: &Quote| format!("`{}` at {}", abridged(&it.text, INPUTS_WIDTH), it.place);
    let why = "the check follows from what is trusted here, so something in it is false";
    let doubts = check.in_doubt.iter().map(quote).chain(check.in_doubt.first().map(|_| why.into()));
    let shown = failure(check, found, detail).note("in doubt", doubts);
    match &found.reproduction {
        Reproduction::Written(reproducer) => {
            let note = reproducer.note.iter().flat_map(|note| note.lines());
            shown.note("reproduce", [command(reproducer)]).note("note", note)
        }
        Reproduction::Missing { reproducer_error } => {
            shown.note("no reproducer", [*reproducer_error])
        }
        Reproduction::Replay { replay } => shown.note("replay", replay.as_deref().map(shell_line)),
    }
}

/// All but the reproducer.
pub(crate) fn failure(check: &Check, found: &Counterexample, detail: Detail) -> Diagnostic {
    let shown = Diagnostic::error(check.failure)
        .code(check.kind)
        .at(Excerpt { label: found.detail.map(String::from), ..Excerpt::from(&check.place) });
    let (all, is_cut) = (found.inputs.as_slice(), found.omitted_steps > 0);
    if let Some(schedule) = &found.schedule {
        return schedule.add_notes(shown, detail);
    }
    let Some(recurrence) = &found.recurrence else {
        return shown
            .note("inputs", inputs(all, found.omitted_inputs, detail))
            .note("steps", steps(check, &found.trace, is_cut, detail))
            .note("called by", calls(found, detail));
    };
    let chosen = all.iter().take_while(|input| input.origin != "memory").count();
    let repeated = recurrence.stem_inputs.min(chosen)..chosen;
    let once = all[..repeated.start].iter().chain(&all[repeated.end..]);
    let (stem, period) = found.trace.split_at(recurrence.stem_steps);
    shown
        .note("inputs", inputs(once, found.omitted_inputs, detail))
        .note("steps", steps(check, stem, is_cut, detail))
        .note("recurs", recurs(recurrence, detail))
        .note("its inputs", inputs(&all[repeated], 0, detail))
        .note("its steps", steps(check, period, false, detail))
        .note("called by", calls(found, detail))
}

fn recurs(recurrence: &Recurrence, detail: Detail) -> Vec<String> {
    let unit = if recurrence.of == "loop" { "round" } else { "nested call" };
    let period = match recurrence.period {
        1 => format!("each {unit} in `{}` leads to another", recurrence.function),
        count => format!("{count} {unit}s in `{}` lead to as many more", recurrence.function),
    };
    let facts = recurrence.recurrent_set;
    let (facts, hidden) = facts.split_at(facts.len().min(detail.limit(INPUTS)));
    let more = (!hidden.is_empty()).then(|| format!("and {} more", hidden.len()));
    let facts: Vec<_> = facts.iter().cloned().chain(more).collect();
    match facts.join(", ") {
        set if set.is_empty() => vec![format!("{period}, from any state")],
        set if set.chars().count() <= INPUTS_WIDTH / 2 => vec![format!("{period}, while {set}")],
        _ => [format!("{period}, while")].into_iter().chain(facts).collect(),
    }
}

/// The values of each name, on one line if they fit. Allocations that succeed are no news.
fn inputs<'a>(
    all: impl IntoIterator<Item = &'a Input<'a>>,
    omitted: usize,
    detail: Detail,
) -> Vec<String> {
    let mut named: Vec<(&Input, Vec<&str>)> = Vec::new();
    for input in all {
        let is_same = |first: &Input| first.name == input.name && first.origin == input.origin;
        match named.iter_mut().find(|(first, _)| is_same(first)) {
            Some((_, values)) => values.push(&input.value),
            None => named.push((input, vec![&input.value])),
        }
    }
    named.retain(|(first, values)| first.origin != "allocation" || values.contains(&"fails"));
    let hidden = named.split_off(named.len().min(detail.limit(INPUTS)));
    let mut items: Vec<_> = named.iter().map(|(first, values)| input(first, values)).collect();
    let more = hidden.iter().map(|(_, values)| values.len()).sum::<usize>() + omitted;
    if more > 0 {
        items.push(format!("and {more} more"));
    }
    let line = items.join(", ");
    if items.len() > 1 && line.chars().count() <= INPUTS_WIDTH { vec![line] } else { items }
}

fn input(first: &Input, values: &[&str]) -> String {
    let name = abridged(&first.name, CODE_WIDTH);
    let sequence = match values {
        [only] => only.to_string(),
        [.., last] if values.len() > VALUES => {
            format!("[{}, ..., {last}] ({} values)", values[..VALUES - 2].join(", "), values.len())
        }
        _ => format!("[{}]", values.join(", ")),
    };
    match first.origin {
        "allocation" => format!("{name} {sequence}"),
        "unwritten" => format!("{name} = {sequence} (never written)"),
        _ => equation(&name, &sequence),
    }
}

/// The last steps that the failure depends on, as a table.
fn steps(check: &Check, trace: &[Step], has_earlier: bool, detail: Detail) -> Vec<String> {
    let is_shown = |step: &&Step| step.event != "fail" && (step.matters || detail == Detail::Full);
    let steps: Vec<_> = trace.iter().filter(is_shown).collect();
    // One piece of source may be many steps. Its inner branches say least about it.
    let steps: Vec<_> = (steps.chunk_by(|a, b| a.place == b.place))
        .filter_map(|run| run.iter().max_by_key(|s| (s.event != "branch", s.effect.is_some())))
        .collect();
    let hidden = steps.len().saturating_sub(detail.limit(STEPS));
    let place = |step: &Step| match step.place.file == check.place.file {
        true => format!("line {}", step.place.line),
        false => step.place.file_and_line(),
    };
    let rows: Vec<_> = (steps[hidden..].iter())
        .map(|step| (place(step), abridged(step.text, CODE_WIDTH), step.effect.as_deref()))
        .collect();
    let place_width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
    let code_width = rows.iter().map(|row| row.1.chars().count()).max().unwrap_or(0);
    let is_cut = !rows.is_empty() && (hidden > 0 || has_earlier);
    let lines = rows.iter().map(|(place, code, effect)| match effect {
        Some(effect) => format!("{place:place_width$}  {code:code_width$}  // {effect}"),
        None => format!("{place:place_width$}  {code}"),
    });
    is_cut.then(|| "...".into()).into_iter().chain(lines).collect()
}

/// Innermost first. A run of recursive calls takes one line.
fn calls(found: &Counterexample, detail: Detail) -> Vec<String> {
    let line = |call: &Call| format!("`{}` at {}", abridged(call.text, CODE_WIDTH), call.place);
    let all: Vec<_> = found.calls.iter().rev().map(line).collect();
    let (mut lines, mut more) = (Vec::new(), found.omitted_calls);
    for run in all.chunk_by(|a, b| a == b) {
        match run {
            _ if lines.len() == detail.limit(CALLS) => more += run.len(),
            [only] => lines.push(only.clone()),
            _ => lines.push(format!("{} ({} times)", run[0], run.len())),
        }
    }
    if more > 0 {
        lines.push(format!("and {}", counted(more, "outer call")));
    }
    lines
}

fn command(reproducer: &Reproducer) -> String {
    let executable = quoted(&reproducer.executable);
    format!("{} -o {executable} && {executable}", shell_line(&reproducer.build))
}

/// The words as a shell takes them back.
pub fn shell_line(words: &[String]) -> String {
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

fn quoted(word: &str) -> String {
    // The library would quote the `=` and `,` of most flags, which a shell leaves alone.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-=,_./".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}
