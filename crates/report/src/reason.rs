//! Says why a check is open, and what to try.

use quod_driver::Ending;
use quod_ir::{Check, Program};
use quod_ledger::Obstacle;

use crate::model::{Diagnosis, Reason};
use crate::source::Places;

/// A check late in a program may follow hundreds of unmodelled constructs.
const MAX_OBSTACLES: usize = 3;

type Cause = (String, Option<&'static str>);

/// An open check.
pub(crate) struct Open<'r> {
    pub obstacles: &'r [Obstacle],
    pub bound: Option<u32>,
    pub diagnosis: Option<&'r Diagnosis<'r>>,
    /// Whether no bounded search could make it conditional.
    pub needs_deduction: bool,
}

pub(crate) fn explain(
    program: &Program,
    places: &Places<'_>,
    open: Open,
    ending: Ending,
) -> Reason {
    let Open { obstacles, bound, diagnosis, needs_deduction } = open;
    // Beside a diagnosis, the troubles of the search for a failure are no news.
    let is_news = |obstacle: &&Obstacle| {
        diagnosis.is_none() || !matches!(obstacle, Obstacle::TooLarge | Obstacle::NotReplayed)
    };
    let obstacles: Vec<_> = obstacles.iter().filter(is_news).collect();
    let shown = obstacles.iter().take(MAX_OBSTACLES);
    let mut causes: Vec<_> = shown.map(|obstacle| cause(program, places, obstacle)).collect();
    if obstacles.len() > MAX_OBSTACLES {
        causes.push((format!("and {} more", obstacles.len() - MAX_OBSTACLES), None));
    }
    if causes.is_empty() && diagnosis.is_none()
        || matches!(ending, Ending::Interrupted | Ending::Memory)
    {
        let (reason, advice) = cause_of_ending(ending);
        let longer = (ending == Ending::Deadline).then_some("raise `--timeout`");
        causes.push((reason, if needs_deduction { longer } else { advice }));
    }
    let (reasons, mut advice): (Vec<_>, Vec<_>) = causes.into_iter().unzip();
    advice.insert(0, diagnosis.map(|found| found.advice.as_str()));
    advice.retain(Option::is_some);
    advice.dedup();
    let advice: Vec<_> = advice.into_iter().flatten().collect();
    let advice = (!advice.is_empty()).then(|| advice.join("; "));
    let all: Vec<_> =
        diagnosis.map(Diagnosis::sentence).into_iter().chain(reasons.clone()).collect();
    let solver = obstacles.iter().find_map(|obstacle| match obstacle {
        Obstacle::Solver(message) => Some(message.clone()),
        _ => None,
    });
    Reason { reason: all.join("; "), advice, bound, obstacles: reasons, solver }
}

fn cause(program: &Program, places: &Places<'_>, obstacle: &Obstacle) -> Cause {
    let (reason, advice) = match obstacle {
        Obstacle::Unmodelled(construct) => {
            let construct = &program.checks[*construct];
            let place = places.of(construct.span).file_and_line();
            let reason = format!("Quod does not model {} ({place})", construct.failure);
            return (reason, Some("replace it with plain C, or check around it with `--function`"));
        }
        Obstacle::MayEndByFailure(check) if program.cycles.hidden.contains(check) => {
            let Check { failure, text, span, .. } = &program.checks[*check];
            let place = places.of(*span).file_and_line();
            let reason = format!(
                "it may end only by undefined behaviour: `{text}` ({place}) may have {failure}"
            );
            return (reason, Some("check it with every kind on, by `--checks +termination`"));
        }
        Obstacle::NoRanking => (
            "neither a ranking function nor an endless execution was found",
            "give the loop a `loop variant`, or the function a `decreases` clause",
        ),
        Obstacle::MayEndByFailure(check) => {
            let check = &program.checks[*check];
            let (kind, place) = (check.kind.name(), places.of(check.span).file_and_line());
            let reason = format!(
                "it may end only by undefined behaviour: the {kind} check of `{}` ({place}) is not proved",
                check.text
            );
            return (reason, Some("settle that check first"));
        }
        Obstacle::NeedsDeduction => ("only the `wp` engine proves it", "add `wp` to `--engine`"),
        Obstacle::Solver(message) => return (message.clone(), None),
        Obstacle::FixedAddress => (
            "the pointer may be a fixed address, outside every known object",
            "point it at a C object of the right size while checking",
        ),
        Obstacle::HiddenPointer => (
            "the block may be reached only through an address held as an integer",
            "keep a pointer to it, or switch leaks off with `--checks -leak`",
        ),
        Obstacle::LostBeforeFailure => (
            "the block is lost on an execution that then fails another check",
            "repair that fault first",
        ),
        Obstacle::TooLarge => (
            "the formula outgrew the memory that Quod allows itself",
            "bound the search with `--unwind N`, or check one `--function` at a time",
        ),
        Obstacle::NotReplayed => (
            "a solver found a failure that the interpreter could not replay",
            "try another `--engine`; this may be a fault in Quod",
        ),
    };
    (reason.into(), Some(advice))
}

pub(crate) fn cause_of_ending(ending: Ending) -> Cause {
    let (reason, advice) = match ending {
        Ending::Deadline => (
            "time ran out",
            Some("raise `--timeout`, or give `--unwind N` for a proof up to N rounds"),
        ),
        Ending::Stalled => (
            "no proof was found, and the search for a failure made no progress",
            Some("raise `--timeout` for a longer search, or give `--timeout 0` for an endless one"),
        ),
        Ending::Interrupted => ("the run was interrupted", None),
        Ending::Memory => ("memory ran out", Some("raise `--memory`")),
        Ending::Refutation => ("the run stopped at the first refutation", None),
        Ending::Finished => (
            "the engines found neither a proof nor a failure",
            Some("use every engine and solver, or give `--unwind N` for a proof up to N rounds"),
        ),
    };
    (reason.into(), advice)
}
