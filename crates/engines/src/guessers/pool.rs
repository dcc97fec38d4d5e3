//! Handing guesses to the checker, and keeping those that failed for another try.

use quod_logic::{Term, TermTable, Terms};
use rustc_hash::FxHashSet;

use super::fitting::Fitter;
use crate::Task;
use crate::checker::{self, Effort};
use crate::symbolic::{Guess, Guesses, Halt};

/// The new guesses of one guesser, and the old ones that go with them.
const MAX_GUESSES: usize = 500;
const MAX_UNPROVED: usize = 200;
/// The most that loops and calls are unfolded to prove the checks. `induction` goes further.
const MAX_ROUNDS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guesser {
    Equalities,
    Bounds,
    Cases,
    Table,
    Cursors,
    Horn,
    /// The guesses that have failed, with more effort.
    Retry,
}

/// One round of the checker.
#[cfg_attr(not(test), expect(dead_code, reason = "only tests observe the guessers so far"))]
pub struct Round<'a> {
    pub guesser: Guesser,
    pub terms: &'a TermTable,
    pub assumed: &'a [Guess],
    /// Positions in `assumed`. If there are none, all of it is accepted.
    pub dropped: &'a [usize],
}

pub type Observer<'a> = &'a mut dyn FnMut(Round<'_>);

pub struct Pool<'a> {
    task: &'a Task<'a>,
    terms: &'a Terms,
    fitters: &'a [Fitter<'a>],
    observe: Observer<'a>,
    seen: FxHashSet<Guess>,
    /// They may yet be inductive beside later ones.
    unproved: Vec<Guess>,
}

impl<'a> Pool<'a> {
    pub fn new(
        task: &'a Task<'a>,
        terms: &'a Terms,
        fitters: &'a [Fitter<'a>],
        observe: Observer<'a>,
    ) -> Self {
        Self { task, terms, fitters, observe, seen: FxHashSet::default(), unproved: Vec::new() }
    }

    /// `guess` gives the guesses for one site. It can ask whether a guess has failed there.
    pub fn offer(
        &mut self,
        guesser: Guesser,
        guess: impl Fn(&Fitter<'_>, &dyn Fn(Term) -> bool) -> Vec<Term>,
    ) -> Result<(), Halt> {
        if self.task.wanted().is_empty() {
            return Ok(());
        }
        let mut list = Vec::new();
        for fitter in self.fitters {
            (self.task.keep_going)().then_some(()).ok_or(Halt::Interrupted)?;
            let site = fitter.samples.site;
            let terms = guess(fitter, &|term| self.unproved.contains(&Guess { site, term }));
            let guesses = terms.into_iter().map(|term| Guess { site, term });
            let new = guesses.filter(|&guess| guess.term != Term::TRUE && self.seen.insert(guess));
            list.extend(new.take(MAX_GUESSES / self.fitters.len()));
        }
        if list.is_empty() {
            Ok(())
        } else {
            self.submit_with_unproved(guesser, list, checker::EFFORT)
        }
    }

    /// Tries the checks again, harder and deeper each time. Once, the failed guesses are tried too.
    pub fn insist(&mut self, nth: u32) -> Result<(), Halt> {
        let effort = Effort { conflicts: checker::EFFORT.conflicts << nth, solves_products: true };
        if nth == 1 && !self.task.wanted().is_empty() {
            self.submit_with_unproved(Guesser::Retry, Vec::new(), effort)?;
        }
        checker::conclude(self.task, nth.min(MAX_ROUNDS), effort)
    }

    fn submit_with_unproved(
        &mut self,
        guesser: Guesser,
        mut list: Vec<Guess>,
        effort: Effort,
    ) -> Result<(), Halt> {
        // Cursors fit no samples, so they must not push the likelier guesses out.
        let first = if guesser == Guesser::Cursors { 0 } else { list.len() };
        list.splice(first..first, self.unproved.drain(..));
        let guesses = Guesses { terms: self.terms.table().clone(), list: list.clone() };
        let accepted = self.submit(guesser, guesses, effort)?;
        list.retain(|guess| !accepted.contains(guess));
        list.truncate(MAX_UNPROVED);
        self.unproved = list;
        Ok(())
    }

    /// Gives the guesses that were accepted.
    pub fn submit(
        &mut self,
        guesser: Guesser,
        guesses: Guesses,
        effort: Effort,
    ) -> Result<FxHashSet<Guess>, Halt> {
        let terms = &guesses.terms.clone();
        let accepted = checker::accept(self.task, guesses, effort, |assumed, dropped| {
            (self.observe)(Round { guesser, terms, assumed, dropped })
        })?;
        if !accepted.list.is_empty() {
            checker::conclude(self.task, 0, effort)?;
        }
        Ok(accepted.list.iter().copied().collect())
    }
}
