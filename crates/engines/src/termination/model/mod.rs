//! An entry's loops and recursions as relations on the integers.
//!
//! The entry is executed symbolically once, with calls inlined and paths merged. At the head of a
//! cycle, what its rounds change becomes unknown, and one round is executed. All that was known
//! before the cycle stays known.
//!
//! Invariants:
//! - Each execution of the entry has a model of the guards along its way, with every switch on.
//! - Where a check for undefined behaviour in a cycle fails, the relations go on all the same
//!   unless its switch is on: an overflow then gives any value of its type.

mod calls;
mod cycles;
mod evaluate;
mod formulas;
mod memory;
mod operators;
mod ranges;
mod state;
mod statements;
mod symbols;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::{CheckId, InputId, Repetition, VariableId};
use quod_logic::Term;

pub use self::symbols::Symbols;
use self::{cycles::Frames, ranges::Range, walk::Walk};
use crate::Task;

/// Each execution may find that the cycles change more than the last one took them to.
const MAX_EXECUTIONS: usize = 40;

pub struct Model {
    pub symbols: Symbols,
    /// One for each cycle and chain of calls to it. An outer one comes before those inside it.
    pub cycles: Vec<Cycle>,
    /// For each check for undefined behaviour in a cycle, a Boolean under which it passes.
    pub switches: BTreeMap<CheckId, Term>,
    pub choices: Vec<Choice>,
}

pub struct Cycle {
    pub repetition: Repetition,
    /// Symbols of an earlier epoch are the same in all its rounds.
    pub epoch: u32,
    pub changing: Vec<Changing>,
    /// The guard on entry, and that of a round which leads to another.
    pub entered: Term,
    pub round: Term,
    /// Stands in the guards for what holds at the start of each round.
    pub invariant: Term,
    pub summary: Option<Summary>,
    /// The conditions that a round tests, and the checks for undefined behaviour that it meets.
    pub conditions: Vec<Term>,
    pub checks: BTreeSet<CheckId>,
    /// The offsets of loads, each with one at which a terminator may lie.
    pub stops: Vec<(Term, Term)>,
    /// The ledger's invariants.
    pub hints: Vec<Term>,
    /// The values of the source's integer variables at the start of a round.
    pub names: Vec<(Term, VariableId)>,
}

/// A variable, a cell of memory, or one half of a pointer, that the rounds may change.
pub struct Changing {
    /// Its value at the start of a round, on entry, and at the start of the next round.
    pub symbol: Term,
    pub first: Term,
    pub next: Term,
    /// The values that its type has.
    pub range: Option<Range>,
    /// The number of an object means nothing from one round to the next.
    pub is_object: bool,
}

/// What is known after a recursive call.
pub struct Summary {
    /// The first of the cycle's changing symbols, and then the outputs.
    pub parameters: Vec<Term>,
    pub inputs: usize,
    /// The guard at the procedure's return, and the values of the parameters there.
    pub returned: (Term, Vec<Term>),
    /// For each call, a Boolean that stands for the summary, and the values of the parameters.
    pub calls: Vec<(Term, Vec<Term>)>,
}

/// An execution of a `Havoc`.
pub struct Choice {
    pub input: InputId,
    pub guard: Term,
    pub value: Term,
}

impl Model {
    /// `None` if the entry is too large, or the engine is told to stop.
    pub fn of(task: &Task<'_>) -> Option<Model> {
        let mut frames = Frames::default();
        for _ in 0..MAX_EXECUTIONS {
            let symbols = Symbols::default();
            let Walk { cycles, switches, choices, .. } = Walk::entry(task, &symbols, &mut frames)?;
            if !std::mem::take(&mut frames.grew) {
                return Some(Model { symbols, cycles, switches, choices });
            }
        }
        None
    }
}

impl Cycle {
    /// The changing values that one round hands to the next.
    pub fn state(&self) -> impl Iterator<Item = &Changing> {
        self.changing.iter().filter(|it| !it.is_object)
    }
}
