//! The one induction checker. Guessers are free to be wrong; this part must be right.
//!
//! Each loop is cut at its head and each recursion at its calls. All guesses are assumed there, and
//! claimed wherever an execution arrives; those that may fail are dropped, until none may.

mod houdini;
#[cfg(test)]
pub mod tests;
mod trial;

use std::sync::{Arc, Mutex, PoisonError};

pub use houdini::houdini;
use quod_ir::{CheckKind, EntryId, World};
use quod_ledger::{Goal, Invariants};

use crate::symbolic::{Guess, Guesses, Halt, Site, Word};
use crate::{Subject, Task};
use trial::Trial;

/// How hard the checker tries. What it cannot show, it drops.
#[derive(Clone, Copy)]
pub struct Effort {
    /// For one query.
    pub conflicts: u32,
    /// Whether solvers get products. If not, only normal forms speak of them.
    pub solves_products: bool,
}

/// What suits a first attempt.
pub const EFFORT: Effort = Effort { conflicts: 4_000, solves_products: false };

/// The accepted guesses that the ledger has no form for.
#[derive(Default)]
struct Accepted(Mutex<Vec<(EntryId, Arc<Guesses>)>>);

/// Keeps the guesses that are inductive together, given the ledger's invariants. Adds them to the
/// ledger, proves the wanted checks that follow, and gives them back.
pub fn submit(task: &Task<'_>, guesses: Invariants) -> Invariants {
    let Ok(accepted) = accept(task, guesses.into(), EFFORT, |_, _| {}) else {
        return Invariants::default();
    };
    let _halted = conclude(task, 0, EFFORT);
    invariants_among(task, &accepted)
}

/// Publishes the guesses that are inductive together, and gives them back. `observe` is told of
/// each round, as by [`houdini`].
pub fn accept(
    task: &Task<'_>,
    Guesses { terms, list }: Guesses,
    effort: Effort,
    observe: impl FnMut(&[Guess], &[usize]),
) -> Result<Arc<Guesses>, Halt> {
    // What is published must hold in both worlds.
    let task = &in_world(task, World::Any);
    let mut trial = Trial::new(task);
    let list = list.into_iter().filter(|&guess| trial.can_judge(&terms, guess)).collect();
    let list = trial.inductive(&terms, list, effort, observe)?;
    let accepted = Arc::new(Guesses { terms, list });
    if !accepted.list.is_empty() {
        let is_special = |guess: &&Guess| !is_invariant(task, &accepted, **guess);
        let list: Vec<_> = accepted.list.iter().filter(is_special).copied().collect();
        if !list.is_empty() {
            let special = Arc::new(Guesses { terms: accepted.terms.clone(), list });
            let memo = &task.subject.memo::<Accepted>().0;
            memo.lock().unwrap_or_else(PoisonError::into_inner).push((task.goal.entry, special));
        }
        // Even if there are none, this tells the other engines that more is known.
        task.ledger.add_invariants(task.goal.entry, invariants_among(task, &accepted));
    }
    Ok(accepted)
}

/// Proves the wanted checks that follow from what has been accepted, with each loop and recursion
/// unfolded `rounds` times. It refutes nothing.
pub fn conclude(task: &Task<'_>, rounds: u32, effort: Effort) -> Result<(), Halt> {
    let program = task.subject.program;
    let has_assumption = program.entries[task.goal.entry].assumption.is_some();
    for world in [World::Any, World::Separate].into_iter().take(if has_assumption { 2 } else { 1 })
    {
        let local = in_world(task, world);
        Trial::new(&local).prove_checks(rounds, effort, |mut checks| {
            checks.retain(|&it| {
                !matches!(program.checks[it].kind, CheckKind::Termination | CheckKind::Lemma)
            });
            task.ledger.prove(local.goal, checks, task.engine, None);
        })?;
    }
    Ok(())
}

/// What has been accepted at the task's entry beside the ledger's invariants: summaries, and facts
/// that speak of the values with which a loop was entered.
pub fn accepted(task: &Task<'_>) -> Vec<Arc<Guesses>> {
    accepted_at(task.subject, task.goal.entry)
}

pub fn accepted_at(subject: &Subject<'_>, entry: EntryId) -> Vec<Arc<Guesses>> {
    let all = subject.memo::<Accepted>().0.lock().unwrap_or_else(PoisonError::into_inner);
    all.iter().filter(|it| it.0 == entry).map(|it| it.1.clone()).collect()
}

fn in_world<'a>(task: &Task<'a>, world: World) -> Task<'a> {
    let (goal, keep_going) = (Goal { world, ..task.goal }, task.keep_going.clone());
    Task { engine: "induction", goal, keep_going, ..*task }
}

fn is_invariant(task: &Task<'_>, guesses: &Guesses, guess: Guess) -> bool {
    let mut is_invariant = matches!(guess.site, Site::Head(..));
    guesses.terms.for_each_symbol(guess.term, |symbol| {
        is_invariant &= matches!(Word::of(symbol, task.subject.program), Word::Now(_));
    });
    is_invariant
}

fn invariants_among(task: &Task<'_>, guesses: &Guesses) -> Invariants {
    let mut invariants = Invariants { terms: guesses.terms.clone(), ..Invariants::default() };
    for &guess in guesses.list.iter().filter(|&&guess| is_invariant(task, guesses, guess)) {
        if let Site::Head(procedure, head) = guess.site {
            invariants.at.entry((procedure, head)).or_default().push(guess.term);
        }
    }
    invariants
}
