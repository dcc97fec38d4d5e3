//! Which procedures can be replaced by summaries, and what their calls may change.

use std::collections::BTreeMap;

use quod_ir::analysis::reachable_procedures;
use quod_ir::{Action, Annotation, CheckKind, ProcedureId, Program, VariableId};
use quod_logic::Kind;
use rustc_hash::FxHashSet;

/// Each cycle of calls passes through one of these procedures, unless it changes memory or gives
/// back a pointer.
pub struct Recursions(pub BTreeMap<ProcedureId, Recursion>);

pub struct Recursion {
    /// The globals that a call may assign.
    pub changed: Vec<VariableId>,
    /// For each parameter, whether it seems to be passed on as it is. The executor checks that.
    pub is_steady: Vec<bool>,
    /// Whether a call may break a precondition.
    pub has_requires: bool,
}

impl Recursions {
    pub fn of(program: &Program, root: ProcedureId) -> Self {
        let mut found = BTreeMap::new();
        let (mut seen, mut active) = (FxHashSet::from_iter([root]), FxHashSet::from_iter([root]));
        let mut path = vec![(root, calls(program, root))];
        while let Some((caller, pending)) = path.last_mut() {
            match pending.next() {
                Some((callee, _)) if seen.insert(callee) => {
                    active.insert(callee);
                    path.push((callee, calls(program, callee)));
                }
                Some((callee, _)) if active.contains(&callee) => {
                    found.entry(callee).or_insert_with(|| Recursion::of(program, callee));
                }
                Some(_) => {}
                None => {
                    active.remove(caller);
                    path.pop();
                }
            }
        }
        // A summarised call must not lead into a cycle that has no summary.
        let is_closed = |id: ProcedureId| {
            let below = reachable_procedures(program, id);
            below.iter().all(|it| found.get(it).is_none_or(Option::is_some))
        };
        let closed: Vec<_> = found.keys().copied().filter(|&id| is_closed(id)).collect();
        Self(closed.into_iter().filter_map(|id| Some((id, found.remove(&id)??))).collect())
    }
}

impl Recursion {
    fn of(program: &Program, id: ProcedureId) -> Option<Self> {
        let (procedure, below) = (&program.procedures[id], reachable_procedures(program, id));
        let is_pointer = |id: VariableId| program.variables[id].sort.is_pointer();
        let (mut assigned, mut has_requires) = (FxHashSet::default(), false);
        for action in below.iter().flat_map(|&it| actions(program, it)) {
            let leaves_memory = match *action {
                Action::Havoc { target, .. } => !is_pointer(target),
                Action::Annotation(ref it) => !matches!(it, Annotation::Overwrite { .. }),
                Action::Assign { .. }
                | Action::Assume { .. }
                | Action::Assert { .. }
                | Action::Call { .. }
                | Action::Load { .. }
                | Action::SizeOf { .. }
                | Action::Compare { .. } => true,
                _ => false,
            };
            leaves_memory.then_some(())?;
            assigned.extend(action.target());
            has_requires |=
                action.check().is_some_and(|it| program.checks[it].kind == CheckKind::Requires);
        }
        let is_global = |id: &VariableId| program.variables[*id].owner.is_none();
        let mut changed: Vec<_> = assigned.iter().copied().filter(is_global).collect();
        changed.sort();
        if changed.iter().any(|&it| is_pointer(it))
            || procedure.result.is_some_and(|it| it.is_pointer())
        {
            return None;
        }
        let own_calls = || below.iter().flat_map(|&it| calls(program, it)).filter(|it| it.0 == id);
        let is_steady = procedure.parameters.iter().enumerate().map(|(position, &parameter)| {
            let itself = Kind::Symbol(parameter.into());
            !assigned.contains(&parameter)
                && own_calls()
                    .all(|(_, arguments)| program.terms.kind(arguments[position]) == itself)
        });
        Some(Self { changed, is_steady: is_steady.collect(), has_requires })
    }
}

fn actions(program: &Program, id: ProcedureId) -> impl Iterator<Item = &Action> {
    let blocks = program.procedures[id].blocks.values();
    blocks.flat_map(|block| &block.statements).map(|statement| &statement.action)
}

fn calls(
    program: &Program,
    id: ProcedureId,
) -> impl Iterator<Item = (ProcedureId, &[quod_logic::Term])> {
    actions(program, id).filter_map(|action| match action {
        Action::Call { callee, arguments, .. } => Some((*callee, &arguments[..])),
        _ => None,
    })
}
