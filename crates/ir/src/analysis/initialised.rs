//! Definitely initialised variables.
//!
//! A front end gives each variable that may be read unwritten a Boolean flag, which an `uninit`
//! check tests. The variable is initialised where the flag has been set, or has passed its check.

use quod_domains::Domain;
use quod_domains::fixpoint::Direction;
use quod_logic::{Kind, Term};

use super::liveness::{Liveness, VariableSet, solve_blocks};
use crate::{Action, BlockId, CheckKind, ProcedureId, Program, Property, Role, Table, VariableId};

/// The flags that are set on every path to a point. A larger set describes fewer states.
#[derive(Clone, Debug, Default)]
pub struct Initialised(VariableSet);

impl Domain for Initialised {
    fn is_within(&self, other: &Self) -> bool {
        other.0.is_within(&self.0)
    }

    fn join(&mut self, other: Self) {
        self.0.retain(|flag| other.0.contains(flag));
    }
}

impl Initialised {
    /// At the start of each block, of the flags that are live there.
    pub fn of(program: &Program, id: ProcedureId) -> Table<BlockId, Initialised> {
        let (procedure, liveness) = (&program.procedures[id], Liveness::of(program, id));
        let mut at_start = procedure.blocks.map(|_| Initialised::default());
        let starts = [(BlockId::START, Initialised::default())];
        solve_blocks(procedure, Direction::Forward, starts, |block, mut state| {
            state.0.retain(|flag| liveness.at_start(block).contains(flag));
            at_start[block] = state.clone();
            let statements = procedure.blocks[block].statements.iter();
            statements.for_each(|statement| state.pass(program, &statement.action));
            state
        });
        at_start
    }

    /// The local flag that the action tests, if it is an `uninit` check of one.
    pub fn flag_of(program: &Program, action: &Action) -> Option<VariableId> {
        let Action::Assert { check, property: Property::Holds(condition) } = *action else {
            return None;
        };
        let Kind::Symbol(symbol) = program.terms.kind(condition) else { return None };
        let is_local = program.variables[symbol.into()].owner.is_some();
        (is_local && program.checks[check].kind == CheckKind::Uninit).then_some(symbol.into())
    }

    pub fn contains(&self, flag: VariableId) -> bool {
        self.0.contains(flag)
    }

    /// Moves past a statement.
    pub fn pass(&mut self, program: &Program, action: &Action) {
        match *action {
            Action::Assign { target, value: Term::TRUE } => self.0.insert(target),
            // What follows a cut may use nothing from before it.
            _ if matches!(action.role(), Some(Role::Cut(_))) => *self = Initialised::default(),
            _ => action.target().into_iter().for_each(|target| self.0.remove(target)),
        }
        // An execution that fails the check ends there.
        Self::flag_of(program, action).into_iter().for_each(|flag| self.0.insert(flag));
    }
}
