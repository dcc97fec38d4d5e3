//! Says why a check does not follow from the annotations, and what to try.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::{Action, CheckId, CheckKind, Program, Role, SpanId};
use quod_ledger::{self as ledger, Cause, Premise};

use crate::model::{Diagnosis, Quote, Value};
use crate::printable::{abridged, equation};
use crate::source::Places;

const CODE_WIDTH: usize = 120;
/// How many values of a state go into a sentence.
const VALUES: usize = 16;

/// Where the claims of a program stand.
#[derive(Default)]
pub(crate) struct Outline {
    /// The loop that each invariant and variant belongs to.
    pub loops: BTreeMap<CheckId, SpanId>,
    loops_with_invariant: BTreeSet<SpanId>,
    midconditions: BTreeSet<CheckId>,
}

impl Outline {
    pub fn of(program: &Program) -> Self {
        let mut outline = Self::default();
        for blocks in program.procedures.values().map(|procedure| &procedure.blocks) {
            for block in blocks.values() {
                let mut is_before_call = false;
                for statement in block.statements.iter().rev() {
                    is_before_call |= matches!(statement.action, Action::Call { .. });
                    let Some(role) = statement.action.role() else { continue };
                    let head = match role {
                        Role::Invariant(check) => {
                            let is_frame = program.checks[check].kind == CheckKind::Assigns;
                            outline.loops_with_invariant.extend(block.span.filter(|_| !is_frame));
                            Some(block)
                        }
                        Role::Variant(_) if !is_before_call => {
                            block.exit.successors().next().map(|head| &blocks[head])
                        }
                        Role::Cut(check) => {
                            outline.midconditions.insert(check);
                            None
                        }
                        _ => None,
                    };
                    outline.loops.extend(role.check().zip(head.and_then(|head| head.span)));
                }
            }
        }
        outline
    }
}

pub(crate) fn describe<'a>(
    places: &Places<'a>,
    outline: &Outline,
    (id, check): (CheckId, &quod_ir::Check),
    found: &'a ledger::Diagnosis,
    is_true: bool,
) -> Diagnosis<'a> {
    let own_loop = outline.loops.get(&id).copied();
    let (premise, of_loop) = match found.premise {
        Premise::InitiallyValid => ("initially valid", own_loop),
        Premise::Preserved => ("preserved", own_loop),
        Premise::UseCase { of_loop } => ("use case", of_loop),
        Premise::Consequence => ("consequence", None),
    };
    let lacks_invariant = of_loop.is_some_and(|it| !outline.loops_with_invariant.contains(&it));
    let of_loop = of_loop.map(|span| places.of(span));
    let the_loop = match &of_loop {
        Some(place) => format!("the loop at {}", place.file_and_line()),
        None => "the loop".into(),
    };
    let conjuncts: Vec<_> = found.conjuncts.iter().map(|&span| places.quote(span)).collect();
    // The smallest part of the clause itself, as against the predicates that it applies.
    let conjunct = conjuncts.iter().rfind(|it| conjuncts[0].place.contains(&it.place)).cloned();
    let inner = conjuncts.last().filter(|&last| Some(last) != conjunct.as_ref()).cloned();
    let subject = subject(check, conjunct.as_ref(), inner.as_ref());
    let mut failure = failure(found.premise, check.kind, &subject, &the_loop);
    let mut advice = advice(found.premise, check.kind, &the_loop);
    if lacks_invariant {
        if matches!(found.premise, Premise::UseCase { .. }) {
            failure += ", which has none";
        }
        advice = format!("give {the_loop} an invariant that rules this failure out");
    } else if found.premise == Premise::Consequence && outline.midconditions.contains(&id) {
        failure = format!(
            "{subject} is not shown to follow from the condition before it and the statement between them"
        );
        advice = "strengthen the condition before it: nothing earlier is used".into();
    }
    let (cause, summary, advice) = match &found.cause {
        Cause::DoesNotFollow => ("does-not-follow", failure, advice),
        Cause::TooHard => (
            "too-hard",
            format!("{failure}, within the solver's effort"),
            format!(
                "{advice}; if it does follow, lead the solver there with an assertion or a lemma"
            ),
        ),
        Cause::Unmodelled(construct) => (
            "unmodelled",
            format!("{subject} rests on {construct}, which Quod does not model"),
            "say it without that construct".into(),
        ),
        Cause::IllFounded(function) => (
            "ill-founded",
            format!("{subject} rests on `{function}`, whose recursion is not shown to end"),
            format!("make an argument of `{function}` fall towards a bound at each recursive use"),
        ),
        Cause::NoVariant(span) => {
            let place = span.map(|span| format!(" at {}", places.of(span).file_and_line()));
            (
                "no-variant",
                format!("the loop or recursive call{} has no variant", place.unwrap_or_default()),
                "give it a measure that falls each time, and is never negative".into(),
            )
        }
    };
    let verdict = match (&found.cause, check.kind) {
        _ if is_true => "the program is right here, and the proof is too weak",
        (Cause::Unmodelled(_) | Cause::IllFounded(_), _) => {
            "the proof is incomplete; nothing shows that the program is wrong"
        }
        (_, CheckKind::Termination) => {
            "the proof is incomplete; nothing shows that the program runs for ever"
        }
        (_, CheckKind::Lemma) => {
            "no instance was found that breaks it, so the proof may just lack a step"
        }
        _ => "no input was found that breaks it, so the proof may just be too weak",
    };
    Diagnosis {
        premise,
        of_loop,
        conjunct,
        inner,
        state: found.state.iter().map(|(name, value)| Value { name, value }).collect(),
        possibly_unreachable: true,
        cause,
        summary,
        verdict,
        advice,
    }
}

fn subject(check: &quod_ir::Check, conjunct: Option<&Quote>, inner: Option<&Quote>) -> String {
    let code = |text: &str| format!("`{}`", abridged(text, CODE_WIDTH));
    let outer = match conjunct {
        Some(conjunct) => code(&conjunct.text),
        None if CheckKind::ANNOTATIONS.contains(&check.kind) => code(&check.text),
        None => format!("the {} check of {}", check.kind.name(), code(&check.text)),
    };
    match inner {
        Some(it) => {
            format!("{outer} (its part {} at {})", code(&it.text), it.place.file_and_line())
        }
        None => outer,
    }
}

fn failure(premise: Premise, kind: CheckKind, subject: &str, the_loop: &str) -> String {
    match (premise, kind) {
        (Premise::InitiallyValid, _) => format!(
            "the premise \"initially valid\" fails: {subject} is not shown to hold when {the_loop} is entered"
        ),
        (Premise::Preserved, CheckKind::Variant) => format!(
            "the premise \"preserved\" fails: {subject} is not shown to fall, from zero or more, in each round of {the_loop}"
        ),
        (Premise::Preserved, _) => format!(
            "the premise \"preserved\" fails: {subject} is not shown to hold again after a round of {the_loop}"
        ),
        (Premise::UseCase { .. }, _) => format!(
            "the premise \"use case\" fails: {subject} is not shown to follow from the invariant of {the_loop}"
        ),
        (Premise::Consequence, CheckKind::Lemma) => {
            format!("{subject} is not shown to follow from the axioms and the earlier lemmas")
        }
        (Premise::Consequence, _) => {
            format!("{subject} is not shown to follow from the annotations and the code before it")
        }
    }
}

fn advice(premise: Premise, kind: CheckKind, the_loop: &str) -> String {
    match (premise, kind) {
        (Premise::InitiallyValid, _) => {
            "strengthen the precondition or an earlier invariant, or weaken this one".into()
        }
        (Premise::Preserved | Premise::UseCase { .. }, _) => {
            format!("add to the invariant of {the_loop} a fact that rules this failure out")
        }
        (Premise::Consequence, CheckKind::Lemma) => {
            "state a more general lemma, or a step towards it, before this one".into()
        }
        (Premise::Consequence, _) => {
            "strengthen the precondition, or the contracts of the functions that are called".into()
        }
    }
}

impl Diagnosis<'_> {
    /// Such as "i = 3, n = 2".
    pub fn state_line(&self, limit: usize) -> Option<String> {
        let values = self.state.iter().take(limit).map(|it| equation(it.name, it.value));
        let more = (self.state.len() > limit).then(|| "...".into());
        (!self.state.is_empty()).then(|| values.chain(more).collect::<Vec<_>>().join(", "))
    }

    /// All but the advice, in one line.
    pub fn sentence(&self) -> String {
        let state = self.state_line(VALUES);
        let state = state.map(|state| format!(", in the state {state} (possibly unreachable)"));
        format!("{}{}; {}", self.summary, state.unwrap_or_default(), self.verdict)
    }
}
