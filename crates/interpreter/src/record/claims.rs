//! Why a formula was false on one execution, in words.

use quod_ir::{Applied, CheckId, CheckKind, Role, Sources, SpanId};

use crate::formula::{Explanation, Value};
use crate::{Machine, Oracle};

/// Longer source is cut short.
const MAX_QUOTED: usize = 120;
/// A longer formula is not quoted if it is the whole of its check.
const MAX_REPEATED: usize = 30;
/// Of an object this small, it is no help to say which byte has changed.
const MAX_SCALAR_BYTES: u64 = 8;

impl Machine<'_> {
    /// The present statement judges `formula`, which is false.
    pub(super) fn claim_detail(
        &mut self,
        check: CheckId,
        (formula, role): (&Applied, Role),
        oracle: &mut dyn Oracle,
    ) -> Option<String> {
        let values: Vec<_> = formula.arguments.iter().map(|&term| self.value(term)).collect();
        let (call, completion) =
            (self.call(formula, &values), self.findings.doubts.completion.clone());
        self.complete_arrays(&completion);
        let is_false = matches!(self.evaluation(oracle).evaluate(&call), Ok(Value::Bool(false)));
        let cause = match is_false {
            true => {
                let is_variant = self.program.checks[check].kind == CheckKind::Variant;
                let explanation = self.evaluation(oracle).explain(&call, is_variant);
                self.cause(explanation, check)
            }
            false => Some("the solver finds that it can be false here".into()),
        };
        self.complete_arrays(&[]);
        let rounds = self.findings.rounds.get(&(self.frames.len(), check));
        let moment =
            rounds.filter(|_| matches!(role, Role::Invariant(_))).map(|met| match met - 1 {
                0 => "on entry to the loop".into(),
                round => format!("after round {round} of the loop"),
            });
        let variables = self.variables(&formula.arguments);
        let cause = match (cause, variables) {
            (Some(cause), Some(variables)) => Some(format!("{cause} ({variables})")),
            (cause, variables) => cause.or(variables),
        };
        [moment, cause].into_iter().flatten().reduce(|moment, cause| format!("{moment}, {cause}"))
    }

    fn cause(&self, explanation: Explanation, check: CheckId) -> Option<String> {
        let Explanation { conjunct, cause, witness, sides, changed, unequal, measure, .. } =
            explanation;
        let binders = &self.program.specification.logic.binders;
        if let Some((object, offset)) = changed {
            let whole = self.memory.object(object);
            if whole.size <= MAX_SCALAR_BYTES && !whole.is_callers() {
                return Some(format!("{} has changed", self.describe(object)));
            }
            let offset = offset as i64 - self.memory.start_of(object);
            return Some(format!("byte {offset} of {} has changed", self.describe(object)));
        } else if self.program.checks[check].kind == CheckKind::Assigns {
            return Some(match unequal.map(|binder| &binders[binder].name) {
                Some(name) if !name.is_empty() => format!("`{name}` has changed"),
                _ => "a variable that it does not list has changed".into(),
            });
        }
        if !measure.is_empty() && !measure.as_flattened().contains(&Value::Unknown) {
            let [before, after] = [0, 1].map(|time| {
                let values: Vec<_> = measure.iter().map(|term| term[time].to_string()).collect();
                if let [only] = &values[..] {
                    only.clone()
                } else {
                    format!("({})", values.join(", "))
                }
            });
            return Some(format!("the measure was {before}, and is {after}"));
        }
        let quoted = |span: Option<SpanId>| quote(&self.program.sources, span?);
        let conjunct = quoted(conjunct);
        let cause = quoted(cause).filter(|cause| Some(cause) != conjunct.as_ref());
        let whole = &self.program.checks[check].text;
        let is_all = |text: &str| text.len() > MAX_REPEATED && whole.len() <= text.len();
        let conjunct = conjunct.filter(|text| !is_all(text));
        let mut text = conjunct.map_or("it is false".into(), |text| format!("`{text}` is false"));
        let values = witness.iter().filter(|(_, value)| *value != Value::Unknown);
        let values: Vec<_> =
            values.map(|(id, value)| format!("{} = {value}", binders[*id].name)).collect();
        if !values.is_empty() {
            text += &format!(" for {}", values.join(", "));
        }
        Some(match (cause, sides) {
            (Some(cause), Some((a, b))) => {
                format!("{text}: the sides of `{cause}` are {a} and {b}")
            }
            (None, Some((a, b))) => format!("{text}: its sides are {a} and {b}"),
            (Some(cause), None) => format!("{text}: `{cause}` does not hold"),
            (None, None) => text,
        })
    }
}

/// The source at a span, on one line.
fn quote(sources: &Sources, span: SpanId) -> Option<String> {
    let span = sources.spans[span];
    let lines = sources.files[span.file].text.lines().zip(1..).skip(span.line.max(1) as usize - 1);
    let mut text = String::new();
    for (line, number) in lines.take_while(|&(_, number)| number <= span.end_line) {
        let first = if number == span.line { span.column } else { 1 };
        let end = if number == span.end_line { span.end_column } else { u32::MAX };
        let part = line.chars().zip(1..).filter(|(_, column)| (first..end).contains(column));
        let part: String = part.map(|(character, _)| character).collect();
        // ACSL lets each line of an annotation start with `@`.
        text = text + " " + part.trim_start().trim_start_matches('@');
    }
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(MAX_QUOTED) {
        Some((end, _)) => Some(format!("{}...", &text[..end])),
        None => (!text.is_empty()).then_some(text),
    }
}
