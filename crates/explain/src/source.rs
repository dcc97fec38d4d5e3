//! The user's words for parts of the IR.

use quod_ir::{BlockId, CheckId, ProcedureId, Program, SpanId};
use quod_ledger::{Counterexample, Event, Status};

use crate::document::{Document, Text, Tone};

const MAX_WIDTH: usize = 72;
const MAX_STEPS: usize = 80;

pub fn line(program: &Program, span: SpanId) -> u32 {
    program.sources.spans[span].line
}

pub fn whole_line(program: &Program, span: SpanId) -> &str {
    let at = program.sources.spans[span];
    program.sources.files[at.file].text.lines().nth(at.line as usize - 1).unwrap_or_default()
}

/// Its first line, cut short.
pub fn text(program: &Program, span: SpanId) -> String {
    let at = program.sources.spans[span];
    let length =
        if at.end_line == at.line { (at.end_column - at.column) as usize } else { usize::MAX };
    let mut characters =
        whole_line(program, span).chars().skip(at.column as usize - 1).take(length);
    let text: String = characters.by_ref().take(MAX_WIDTH).collect();
    let is_cut = characters.next().is_some() || at.end_line > at.line;
    text.trim_end_matches([';', ' ']).to_owned() + if is_cut { " …" } else { "" }
}

pub fn contains(program: &Program, outer: SpanId, inner: SpanId) -> bool {
    let [a, b] = [outer, inner].map(|it| program.sources.spans[it]);
    a.file == b.file
        && (a.line, a.column) <= (b.line, b.column)
        && (b.end_line, b.end_column) <= (a.end_line, a.end_column)
}

pub fn first_span(program: &Program, (procedure, block): (ProcedureId, BlockId)) -> Option<SpanId> {
    let block = &program.procedures[procedure].blocks[block];
    block.statements.iter().find_map(|it| it.span).or(block.span)
}

pub fn loop_name(program: &Program, point @ (procedure, head): (ProcedureId, BlockId)) -> String {
    let span = program.procedures[procedure].blocks[head].span.or(first_span(program, point));
    span.map_or("a loop".into(), |span| format!("the loop at line {}", line(program, span)))
}

/// Its line, kind and text.
pub fn check_cells(program: &Program, check: CheckId) -> Vec<Text> {
    let check = &program.checks[check];
    vec![
        line(program, check.span).to_string().into(),
        check.kind.name().into(),
        text(program, check.span).into(),
    ]
}

pub fn standing(status: &Status) -> Text {
    match status {
        Status::Proved { .. } => Tone::Good.of("proved"),
        Status::Refuted { .. } => Tone::Bad.of("refuted"),
        Status::Conditional { .. } => Tone::Accent.of("conditional"),
        Status::Open { .. } => Tone::Bad.of("open"),
    }
}

pub fn inputs(program: &Program, found: &Counterexample) -> Vec<(String, String)> {
    let numbers =
        found.inputs.iter().filter(|it| it.sort != quod_logic::Sort::Array).take(MAX_STEPS);
    numbers
        .map(|it| {
            (
                program.inputs[it.input].name.clone(),
                program.inputs[it.input].shown.display(it.sort, it.value),
            )
        })
        .collect()
}

pub fn state(values: impl IntoIterator<Item = (String, String)>) -> String {
    let all = Vec::from_iter(values.into_iter().map(|(name, value)| format!("{name} = {value}")));
    if all.is_empty() { "any state".into() } else { all.join(", ") }
}

impl Document {
    /// Those of the checks of `entry`, and the first counterexample.
    pub(crate) fn statuses(
        &mut self,
        request: &crate::Request<'_>,
        statuses: &[(CheckId, Status)],
    ) {
        let program = request.program;
        let own = quod_ir::analysis::checks_of(program, program.entries[request.entry].harness);
        let rows = statuses.iter().filter(|it| own.contains(&it.0));
        self.heading("Checks");
        self.table(
            ["Line", "Kind", "Check", "Status"],
            rows.map(|(check, status)| {
                [check_cells(program, *check), vec![standing(status)]].concat()
            }),
        );
    }

    pub(crate) fn counterexample(&mut self, program: &Program, statuses: &[(CheckId, Status)]) {
        let Some(found) = statuses.iter().find_map(|it| {
            if let Status::Refuted { counterexample, .. } = &it.1 {
                Some(counterexample)
            } else {
                None
            }
        }) else {
            return;
        };
        self.heading("The counterexample");
        self.say(format!("Inputs: {}.", state(inputs(program, found))));
        let rows = found.trace.iter().filter_map(|step| {
            let effect = match step.event {
                Event::Assigned(id, value) => {
                    let variable = &program.variables[id];
                    format!("{} = {}", variable.name, variable.shown?.display(variable.sort, value))
                        .into()
                }
                Event::Failed => Tone::Bad.of("fails"),
                _ => return None,
            };
            Some(vec![
                line(program, step.span).to_string().into(),
                whole_line(program, step.span).into(),
                effect,
            ])
        });
        let rows: Vec<_> = rows.collect();
        self.table(
            ["Line", "Step", "Effect"],
            rows[rows.len().saturating_sub(MAX_STEPS)..].to_vec(),
        );
    }
}
