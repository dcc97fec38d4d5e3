//! What annotations need beside their own statements.

use quod_ir::analysis::Order;
use quod_ir::{
    Action, Annotation, BlockId, Exit, Procedure, ProcedureId, Program, Role, VariableId,
};
use quod_logic::{Kind, Term};
use rustc_hash::FxHashSet;

use super::past_empty_blocks;
use crate::code::Aside;

/// The asides of one procedure.
pub(super) struct Asides<'p> {
    procedure: &'p Procedure,
    has_snapshots: bool,
    /// Only if it has invariants.
    order: Option<Order>,
    /// In the harness of an entry with a precondition, the blocks after which one may still come.
    before_precondition: Option<FxHashSet<BlockId>>,
}

fn role(action: &Action) -> Option<Role> {
    let Action::Annotation(Annotation::Judge { role, .. }) = action else { return None };
    Some(*role)
}

fn actions(procedure: &Procedure) -> impl Iterator<Item = &Action> {
    procedure.blocks.values().flat_map(|block| &block.statements).map(|it| &it.action)
}

impl<'p> Asides<'p> {
    pub fn of(program: &'p Program, id: ProcedureId) -> Self {
        let procedure = &program.procedures[id];
        let is_snapshot = |it: &Action| matches!(it, Action::Annotation(Annotation::Snapshot(_)));
        let has_invariants =
            actions(procedure).any(|it| matches!(role(it), Some(Role::Invariant(_))));
        let entries = &program.specification.entries_with_precondition;
        let seals = entries.iter().any(|&entry| program.entries[entry].harness == id);
        let mut asides = Asides {
            procedure,
            has_snapshots: actions(procedure).any(is_snapshot),
            order: has_invariants.then(|| Order::of(procedure)),
            before_precondition: seals.then(FxHashSet::default),
        };
        while let Some(found) =
            seals.then(|| asides.more_before_precondition()).filter(|it| !it.is_empty())
        {
            asides.before_precondition.get_or_insert_default().extend(found);
        }
        asides
    }

    fn more_before_precondition(&self) -> Vec<BlockId> {
        let is_new = |id: &BlockId| {
            self.before_precondition.as_ref().is_some_and(|known| !known.contains(id))
                && self.procedure.blocks[*id].exit.successors().any(|next| self.awaits(next, 0))
        };
        self.procedure.blocks.ids().filter(is_new).collect()
    }

    /// Whether a precondition may come at or after a statement.
    fn awaits(&self, block: BlockId, index: usize) -> bool {
        let rest = &self.procedure.blocks[block].statements[index..];
        self.before_precondition.as_ref().is_some_and(|blocks| blocks.contains(&block))
            || rest.iter().any(|statement| role(&statement.action) == Some(Role::Precondition))
    }

    pub fn before_statement(&self, block: BlockId, index: usize) -> Option<Aside> {
        let action = &self.procedure.blocks[block].statements[index].action;
        let may_seal = self.before_precondition.is_some() && matches!(action, Action::Call { .. });
        (may_seal && !self.awaits(block, index)).then_some(Aside::Seal)
    }

    pub fn before_exit(&self, block: BlockId) -> Vec<Aside> {
        let exit = self.procedure.blocks[block].exit;
        if self.has_snapshots && matches!(exit, Exit::Return(_)) {
            return vec![Aside::ForgetSnapshots];
        }
        let Some(order) = &self.order else { return Vec::new() };
        let next = exit.successors().map(|next| past_empty_blocks(self.procedure, next));
        let entered = next.filter(|&next| order.position[block] < order.position[next]);
        let statements = entered.flat_map(|next| &self.procedure.blocks[next].statements);
        let aside = |action| match role(action)? {
            Role::Invariant(check) => Some(Aside::EnterLoop(check)),
            _ => None,
        };
        statements.filter_map(|statement| aside(&statement.action)).collect()
    }
}

/// The targets of `Evaluate` that are only ever handed to formulas as they are, so that an
/// execution can go on without their values.
pub(super) fn logical_variables(program: &Program) -> FxHashSet<VariableId> {
    let all = || program.procedures.values().flat_map(actions);
    let targets = all().filter(|action| matches!(action, Action::Annotation(_)));
    let mut logical: FxHashSet<_> = targets.filter_map(Action::target).collect();
    if logical.is_empty() {
        return logical;
    }
    let mut read = |term: Term| {
        program.terms.for_each_symbol(term, |symbol| {
            logical.remove(&VariableId::from(symbol));
        })
    };
    for action in all() {
        action.for_each_term(|term| {
            let is_bare = matches!(program.terms.kind(term), Kind::Symbol(_));
            if !(is_bare && matches!(action, Action::Annotation(_))) {
                read(term);
            }
        });
    }
    let blocks = program.procedures.values().flat_map(|procedure| procedure.blocks.values());
    blocks.filter_map(|block| block.exit.term()).for_each(read);
    logical
}

/// An alignment for a caller's pointer of unknown type that keeps every access aligned.
pub(super) fn least_alignment(program: &Program) -> u32 {
    let most = program.specification.access_alignment.max(1);
    let mut widest = 1;
    for action in program.procedures.values().flat_map(actions).take_while(|_| most > 1) {
        if let Action::Load { access, .. } | Action::Store { access, .. } = action {
            widest = widest.max(access.bytes());
        }
    }
    let functions = program.specification.logic.functions.values();
    for formula in functions.flat_map(|function| function.meaning.formulas()) {
        formula.walk(&mut |part| {
            if let quod_ir::Node::Load { access, .. } = *part.node {
                widest = widest.max(access.bytes());
            }
        });
    }
    widest.next_power_of_two().min(most)
}
