//! Inference of loop invariants, frames and variants: guessed formulas, checked on the conditions
//! of [`wp`](crate::wp) (Weiß, "Inferring Invariants by Static Analysis in KeY", 2007).
//!
//! On a program with annotations, wp drives the [`Search`] between its own rounds. The engine here
//! does so on the others.

mod argument;
mod findings;
mod fixpoint;
mod guesses;
mod lifting;
mod obligations;
mod search;
mod sources;

use std::time::Duration;

use quod_ir::{Action, Block, Program, SpanId, World};
use quod_logic::{BinaryOp, Kind, Term};

use self::guesses::Place;
pub use self::search::Search;
use crate::wp::{Session, WeakestPreconditions};
use crate::{Engine, Task};

const NAME: &str = "infer";

pub struct Inference;

/// Which of the loops that an entry reaches have invariants of the user's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Written {
    /// It is so too if there is no loop.
    Everywhere,
    Somewhere,
    Nowhere,
}

impl Engine for Inference {
    fn name(&self) -> &'static str {
        NAME
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Any]
    }

    fn share(&self) -> u32 {
        4
    }

    fn applies(&self, program: &Program) -> bool {
        !WeakestPreconditions.applies(program)
    }

    fn delay(&self, _: &Program) -> Duration {
        Duration::from_millis(150)
    }

    fn run(&self, task: &Task<'_>) {
        // Where annotations are wanted, wp runs on any program.
        let is_of_use = !task.options.wants_annotations
            && (!self.applies(task.subject.program) || walks_arrays(task));
        if is_of_use && !task.options.asks_for_bounded_search() && !task.wanted().is_empty() {
            Session::hold(task, |session| Search::new(session).try_everything());
        }
    }
}

/// The blocks of each loop in the user's own code.
fn loops<'t>(task: &'t Task<'_>) -> impl Iterator<Item = Vec<&'static Block>> + 't {
    let all =
        sources::loops(task).map(|(id, members)| (&task.subject.program.procedures[id], members));
    all.filter(|it| it.0.function.is_some())
        .map(|(procedure, members)| members.iter().map(|&it| &procedure.blocks[it]).collect())
}

/// Whether some loop accesses memory, and indexes or steps a pointer. Lists and trees do neither.
fn walks_arrays(task: &Task<'_>) -> bool {
    let Program { terms, variables, .. } = task.subject.program;
    let is_indexed = |pointer: Term| {
        let mut has_index = false;
        terms.for_each_symbol(pointer, |it| has_index |= !variables[it.into()].sort.is_pointer());
        has_index
    };
    let moves = |action: &Action| match *action {
        Action::Load { pointer, .. } | Action::Store { pointer, .. } => is_indexed(pointer),
        Action::Assign { target, value } => {
            matches!(terms.kind(value), Kind::Binary(BinaryOp::Pointer, ..))
                && (variables[target].shown.is_some() || is_indexed(value))
        }
        _ => false,
    };
    loops(task).any(|blocks| {
        let mut actions = blocks.iter().flat_map(|it| &it.statements).map(|it| &it.action);
        actions.clone().any(moves)
            && actions.any(|it| matches!(it, Action::Load { .. } | Action::Store { .. }))
    })
}

fn span_of(program: &Program, (procedure, head): Place) -> Option<SpanId> {
    let procedure = &program.procedures[procedure];
    head.and_then(|it| procedure.blocks[it].span).or(procedure.span)
}

impl Written {
    pub fn of(task: &Task<'_>) -> Written {
        let is_written =
            |blocks: Vec<&Block>| blocks[0].statements.iter().any(|it| it.action.is_invariant());
        let all: Vec<_> = loops(task).map(is_written).collect();
        match (all.contains(&true), all.contains(&false)) {
            (_, false) => Written::Everywhere,
            (true, true) => Written::Somewhere,
            (false, true) => Written::Nowhere,
        }
    }
}
