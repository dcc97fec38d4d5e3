//! Constrained Horn clauses over the integers, solved by Z3's Spacer (Komuravelli, Gurfinkel and
//! Chaki, 2014). Nothing here is checked: a solution is a guess.

mod read;
mod write;

use std::time::Duration;

use quod_logic::{Term, Terms};

use crate::pulse::Pulse;
use crate::smt::{Process, nonsense};
use crate::{KeepGoing, Tool, Unknown};

const MAX_REPLY: usize = 1 << 20;
/// Each predicate keeps its arguments and its own definition.
const OPTIONS: &str = "(set-option :fp.engine spacer) (set-option :fp.xform.slice false)
(set-option :fp.xform.inline_linear false) (set-option :fp.xform.inline_eager false)";
/// It finds sums and remainders that plain Spacer misses. An old Z3 refuses it, which does no harm.
const GLOBAL_GUIDANCE: &str = "(set-option :fp.spacer.global true)";

/// Its terms are integers and Booleans. Any other term, and any that is not linear, may have any value.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    /// For each predicate, the symbols that its solution is to speak of.
    pub predicates: Vec<Vec<Term>>,
    pub clauses: Vec<Clause>,
}

/// If all of the body and the constraint hold, so does the head. With no head, they must not.
#[derive(Clone, Debug)]
pub struct Clause {
    pub body: Vec<Application>,
    pub constraint: Term,
    pub head: Option<Application>,
}

#[derive(Clone, Debug)]
pub struct Application {
    pub predicate: usize,
    pub arguments: Vec<Term>,
}

#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub patience: Duration,
    pub has_global_guidance: bool,
}

/// For each predicate, the conjuncts of its solution that are terms. `None` if there is no solution.
pub fn solve(
    terms: &Terms,
    problem: &Problem,
    attempt: Attempt,
    keep_going: KeepGoing,
) -> Result<Option<Vec<Vec<Term>>>, Unknown> {
    let path = Tool::Z3.locate().map_err(Unknown::Failed)?;
    let (mut patience, mut pulse) = (attempt.patience, Pulse::new(keep_going));
    let script = write::script(&terms.table(), problem, &mut pulse)?;
    let process = Process::solver(Tool::Z3, &path)?;
    let mut ask = |request: String| process.ask(request, MAX_REPLY, &mut patience, &mut pulse);
    ask(format!("{OPTIONS} {}", if attempt.has_global_guidance { GLOBAL_GUIDANCE } else { "" }))?;
    match ask(script)?.trim() {
        "unsat" => Ok(None),
        "sat" => {
            let reply = ask("(get-model)".into())?;
            read::solution(terms, problem, &reply).map(Some).ok_or_else(|| nonsense(&reply))
        }
        "unknown" => Err(Unknown::OutOfEffort),
        other => Err(nonsense(other)),
    }
}
