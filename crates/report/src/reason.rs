//! Says why a check is open, and what to try.

use quod_driver::Ending;
use quod_ir::Program;
use quod_ledger::Obstacle;

use crate::model::Reason;
use crate::source::Places;

/// A check late in a program may follow hundreds of unmodelled constructs.
const MAX_OBSTACLES: usize = 3;

type Cause = (String, Option<&'static str>);

pub(crate) fn explain(
    program: &Program,
    places: &Places<'_>,
    obstacles: &[Obstacle],
    bound: Option<u32>,
    ending: Ending,
) -> Reason {
    let shown = obstacles.iter().take(MAX_OBSTACLES);
    let mut causes: Vec<_> = shown.map(|obstacle| cause(program, places, obstacle)).collect();
    if obstacles.len() > MAX_OBSTACLES {
        causes.push((format!("and {} more", obstacles.len() - MAX_OBSTACLES), None));
    }
    if causes.is_empty() || ending == Ending::Interrupted {
        causes.push(cause_of_ending(ending));
    }
    let (reasons, mut advice): (Vec<_>, Vec<_>) = causes.into_iter().unzip();
    advice.retain(Option::is_some);
    advice.dedup();
    let advice: Vec<_> = advice.into_iter().flatten().collect();
    let advice = (!advice.is_empty()).then(|| advice.join("; "));
    Reason { reason: reasons.join("; "), advice, bound }
}

fn cause(program: &Program, places: &Places<'_>, obstacle: &Obstacle) -> Cause {
    let (reason, advice) = match obstacle {
        Obstacle::Unmodelled(construct) => {
            let construct = &program.checks[*construct];
            let place = places.of(construct.span).file_and_line();
            let reason = format!("Quod does not model {} ({place})", construct.failure);
            return (reason, Some("replace it with plain C, or check around it with `--function`"));
        }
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
        Ending::Interrupted => ("the run was interrupted", None),
        Ending::Refutation => ("the run stopped at the first refutation", None),
        Ending::Finished => (
            "the engines found neither a proof nor a failure",
            Some("use every engine and solver, or give `--unwind N` for a proof up to N rounds"),
        ),
    };
    (reason.into(), advice)
}
