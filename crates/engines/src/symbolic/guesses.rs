//! Facts about the states at loop heads, calls and returns, and which of them an unrolling can use.

use std::sync::Arc;

use quod_ir::{BlockId, ProcedureId, Program, VariableId};
use quod_ledger::Invariants;
use quod_logic::{Kind, Sort, Symbol, Term, TermTable, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::executor::Workspace;
use super::recursion::Recursions;
use crate::Task;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Site {
    /// Each arrival at the head of a loop.
    Head(ProcedureId, BlockId),
    /// Each start of a recursive procedure, and each return from it.
    Call(ProcedureId),
    Return(ProcedureId),
}

/// What a symbol in a guess stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Word {
    Now(VariableId),
    /// The value when the loop was entered, or when the procedure that returns was called.
    Earlier(VariableId),
    Result,
    /// What the subject's cell of this number holds. A guess with one also says that it can be read.
    Cell {
        number: u32,
        is_earlier: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Guess {
    pub site: Site,
    /// A condition on [`Word`]s. Of a pointer it may read only the offset.
    pub term: Term,
}

#[derive(Clone, Debug, Default)]
pub struct Guesses {
    pub terms: TermTable,
    pub list: Vec<Guess>,
}

/// Guesses of one table at one site, each with its position among those on trial, if it is on trial.
pub(super) struct Batch<'a> {
    pub table: &'a TermTable,
    pub terms: Vec<(Term, Option<usize>)>,
}

/// What an unrolling assumes of its general states.
#[derive(Default)]
pub struct Hypotheses<'a> {
    pub(super) at: FxHashMap<Site, Vec<Batch<'a>>>,
    /// If present, recursive calls are replaced by what is assumed of them.
    pub recursions: Option<&'a Recursions>,
}

impl Word {
    /// A variable's present value has the variable's own symbol.
    pub fn symbol(self, program: &Program) -> Symbol {
        let count = program.variables.len() as u32;
        Symbol(match self {
            Word::Now(id) => id.0,
            Word::Earlier(id) => count + id.0,
            Word::Result => 2 * count,
            Word::Cell { number, is_earlier } => 2 * (count + 1 + number) + u32::from(is_earlier),
        })
    }

    pub fn of(Symbol(number): Symbol, program: &Program) -> Word {
        let count = program.variables.len() as u32;
        match number {
            _ if number < count => Word::Now(VariableId(number)),
            _ if number < 2 * count => Word::Earlier(VariableId(number - count)),
            _ if number < 2 * (count + 1) => Word::Result,
            _ => Word::Cell { number: number / 2 - count - 1, is_earlier: number % 2 == 1 },
        }
    }
}

impl From<Invariants> for Guesses {
    fn from(invariants: Invariants) -> Self {
        let mut list: Vec<_> = guesses_in(&invariants).collect();
        list.sort_by_key(|guess| guess.site);
        Self { terms: invariants.terms, list }
    }
}

fn guesses_in(invariants: &Invariants) -> impl Iterator<Item = Guess> {
    invariants.at.iter().flat_map(|(&(procedure, head), terms)| {
        terms.iter().map(move |&term| Guess { site: Site::Head(procedure, head), term })
    })
}

impl<'a> Hypotheses<'a> {
    /// From facts that have been proved.
    pub fn new(
        task: &Task<'_>,
        workspace: &Workspace,
        invariants: &'a [Arc<Invariants>],
        accepted: &'a [Arc<Guesses>],
    ) -> Self {
        let mut hypotheses = Self::default();
        let known = invariants.iter().map(|it| (&it.terms, guesses_in(it).collect()));
        for (table, list) in known.chain(accepted.iter().map(|it| (&it.terms, it.list.clone()))) {
            let usable = list.into_iter().filter(|&it| is_meaningful(task, workspace, table, it));
            hypotheses.add(table, usable.map(|guess| (guess, None)));
        }
        hypotheses
    }

    /// These are assumed too, and the unrolling has claims for them. All are [`is_meaningful`].
    pub fn put_on_trial(&mut self, table: &'a TermTable, guesses: &[Guess]) {
        self.add(table, guesses.iter().enumerate().map(|(index, &guess)| (guess, Some(index))));
    }

    fn add(&mut self, table: &'a TermTable, guesses: impl Iterator<Item = (Guess, Option<usize>)>) {
        for (Guess { site, term }, trial) in guesses {
            let batches = self.at.entry(site).or_default();
            match batches.last_mut() {
                Some(batch) if std::ptr::eq(batch.table, table) => batch.terms.push((term, trial)),
                _ => batches.push(Batch { table, terms: vec![(term, trial)] }),
            }
        }
    }
}

/// Whether the guess is a condition on values that the executor has at its site. It does not have
/// dead locals, and in a general state it does not know which object a pointer is in.
pub fn is_meaningful(
    task: &Task<'_>,
    workspace: &Workspace,
    table: &TermTable,
    Guess { site, term }: Guess,
) -> bool {
    let program = task.subject.program;
    let is_there = |id: VariableId, is_earlier: bool| match (site, program.variables[id].owner) {
        (Site::Call(_), _) if is_earlier => false,
        (_, None) => true,
        (Site::Head(procedure, head), _) => {
            task.subject.shape(procedure).liveness.at_start(head).contains(id)
        }
        (Site::Return(_), _) if !is_earlier => false,
        (Site::Call(procedure) | Site::Return(procedure), _) => {
            program.procedures[procedure].parameters.contains(&id)
        }
    };
    let sort_of = |symbol| match (Word::of(symbol, program), site) {
        (Word::Now(id), _) => is_there(id, false).then(|| workspace.layout.scope.sort(id)),
        (Word::Earlier(id), _) => is_there(id, true).then(|| workspace.layout.scope.sort(id)),
        (Word::Result, Site::Return(procedure)) => program.procedures[procedure].result,
        (Word::Cell { number, .. }, Site::Head(procedure, _)) => {
            let cell = task.subject.cells().get(number as usize)?;
            (cell.procedure == procedure && is_there(cell.pointer, false)).then_some(cell.sort)
        }
        (Word::Result | Word::Cell { .. }, _) => None,
    };
    let mut is_meaningful = table.sort(term) == Sort::Bool;
    let done = |seen: &FxHashSet<Term>, term| seen.contains(&term);
    table.post_order(term, &mut FxHashSet::default(), done, |seen, term| {
        seen.insert(term);
        is_meaningful &= match table.kind(term) {
            Kind::Symbol(symbol) => sort_of(symbol) == Some(table.sort(term)),
            Kind::Select(..) => false,
            Kind::Unary(UnaryOp::OffsetOf, _) => true,
            kind => !kind.operands().any(|operand| table.sort(operand).is_pointer()),
        };
    });
    is_meaningful
}
