//! What a loop or a call may change, as far as its text shows.

use std::collections::BTreeSet;

use quod_ir::*;
use quod_logic::{BinaryOp, Kind, Term, UnaryOp, pointer_parts};

use crate::wp::theory::Use;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub variables: BTreeSet<VariableId>,
    /// Those of the variables that may get a value other than true.
    pub lowered: BTreeSet<VariableId>,
    pub snapshots: Vec<SnapshotId>,
    /// The objects that it stores to.
    pub stores: BTreeSet<Target>,
    /// Whether a written byte may become unwritten.
    pub copies: bool,
    /// Whether it may leave a new object alive.
    pub allocates: bool,
    pub ends: Ends,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Object(u32),
    /// The one that this variable, which does not change, points to.
    PointedTo(VariableId),
    Any,
}

/// Which of the objects that were alive before it may end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ends {
    #[default]
    None,
    Freeable,
    Any,
}

impl Effects {
    /// As callers see them: a procedure's own variables and stack objects end with it.
    pub fn of_procedures(program: &Program) -> Table<ProcedureId, Effects> {
        let mut all = program.procedures.map(|_| Effects::default());
        loop {
            let mut grew = false;
            for (id, procedure) in program.procedures.iter().rev() {
                let blocks: Vec<_> = procedure.blocks.ids().collect();
                let mut effects = Effects::gather(program, id, &blocks, &all, false);
                effects.variables.retain(|&variable| program.variables[variable].owner.is_none());
                effects.lowered.retain(|variable| effects.variables.contains(variable));
                effects.snapshots.clear();
                if effects.stores.iter().any(|target| !matches!(target, Target::Object(_))) {
                    effects.stores = BTreeSet::from([Target::Any]);
                }
                grew |= all[id] != effects;
                all[id] = effects;
            }
            if !grew {
                return all;
            }
        }
    }

    pub fn of_loop(
        program: &Program,
        procedure: ProcedureId,
        blocks: &[BlockId],
        callees: &Table<ProcedureId, Effects>,
    ) -> Effects {
        let mut effects = Effects::gather(program, procedure, blocks, callees, true);
        let moves = |target: &Target| matches!(target, Target::PointedTo(it) if effects.variables.contains(it));
        if effects.stores.iter().any(moves) {
            effects.stores.insert(Target::Any);
        }
        effects
    }

    /// Whether the objects that are alive after it are just those that were before.
    pub fn keeps_objects(&self) -> bool {
        !self.allocates && self.ends == Ends::None
    }

    /// How to assume what was proved of it. A frame says nothing of an object that began or ended.
    pub fn assumed_as(&self) -> Use {
        if self.keeps_objects() { Use::AssumedOfSameObjects } else { Use::Exact }
    }

    fn gather(
        program: &Program,
        procedure: ProcedureId,
        blocks: &[BlockId],
        callees: &Table<ProcedureId, Effects>,
        keeps_stack: bool,
    ) -> Effects {
        let all = &program.procedures[procedure].blocks;
        let actions =
            |block: BlockId| all[block].statements.iter().map(|statement| &statement.action);
        // The variables that only ever point to stack objects that these blocks allocate.
        let on_stack = |action: &Action| match *action {
            Action::Allocate { target, site, .. }
                if program.sites[site].storage == Storage::Stack =>
            {
                program.variables[target].owner.map(|_| target)
            }
            _ => None,
        };
        let mut own: BTreeSet<_> =
            blocks.iter().flat_map(|&it| actions(it)).filter_map(on_stack).collect();
        let (inside, mut freed, mut stack) = (BTreeSet::from_iter(blocks), Vec::new(), Vec::new());
        for (block, action) in all.ids().flat_map(|block| actions(block).map(move |it| (block, it)))
        {
            if let Some(target) =
                action.target().filter(|_| !inside.contains(&block) || on_stack(action).is_none())
            {
                own.remove(&target);
            }
            if let Action::Assert { property: Property::Freeable(pointer), .. }
            | Action::Assume { property: Property::Freeable(pointer), .. } = *action
            {
                freed.push(pointer);
            }
            stack.extend(on_stack(action).map(Target::PointedTo));
        }
        program.procedures[procedure]
            .parameters
            .iter()
            .for_each(|parameter| _ = own.remove(parameter));
        let foreign = |pointer| {
            Some(target_of(program, pointer))
                .filter(|it| !matches!(it, Target::PointedTo(it) if own.contains(it)))
        };
        let mut effects = Effects::default();
        for action in blocks.iter().flat_map(|&block| actions(block)) {
            effects.variables.extend(action.target());
            effects.lowered.extend(
                action
                    .target()
                    .filter(|_| !matches!(action, Action::Assign { value: Term::TRUE, .. })),
            );
            match *action {
                Action::Store { pointer: to, .. }
                | Action::Fill { to, .. }
                | Action::Copy { to, .. } => {
                    effects.stores.extend(foreign(to));
                    effects.copies |=
                        matches!(action, Action::Copy { .. }) && foreign(to).is_some();
                }
                Action::Clobber { .. } | Action::Annotation(Annotation::Overwrite { .. }) => {
                    effects.stores.insert(Target::Any);
                }
                Action::Annotation(Annotation::Snapshot(id)) => effects.snapshots.push(id),
                Action::Allocate { .. } => {
                    effects.allocates |= keeps_stack || on_stack(action).is_none()
                }
                Action::Release { pointer } if foreign(pointer).is_some() => {
                    let is_free =
                        freed.contains(&pointer) && !stack.contains(&target_of(program, pointer));
                    effects.ends =
                        effects.ends.max(if is_free { Ends::Freeable } else { Ends::Any })
                }
                Action::Call { callee, .. } => effects.absorb(&callees[callee]),
                _ => {}
            }
        }
        effects
    }

    fn absorb(&mut self, callee: &Effects) {
        self.variables.extend(&callee.variables);
        self.lowered.extend(&callee.lowered);
        self.stores.extend(&callee.stores);
        self.copies |= callee.copies;
        self.allocates |= callee.allocates;
        self.ends = self.ends.max(callee.ends);
    }
}

fn target_of(program: &Program, pointer: Term) -> Target {
    let known =
        |number: u32| if number == object::FIXED { Target::Any } else { Target::Object(number) };
    match program.terms.kind(pointer) {
        Kind::Symbol(symbol) => Target::PointedTo(symbol.into()),
        Kind::Const(value) => known(pointer_parts(value).0),
        Kind::Binary(BinaryOp::Pointer, object, _) => match program.terms.kind(object) {
            Kind::Const(number) => known(number as u32),
            Kind::Unary(UnaryOp::ObjectOf, base) => target_of(program, base),
            _ => Target::Any,
        },
        _ => Target::Any,
    }
}
