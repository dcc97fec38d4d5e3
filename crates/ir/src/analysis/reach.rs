//! What control can reach, whatever the conditions are.

use rustc_hash::FxHashSet;

use crate::{
    Action, BlockId, CheckId, CheckKind, Condition, Exit, NamedAssumption, ProcedureId, Program,
    Repetition, Statement,
};

/// `root` and all that it may call.
pub fn reachable_procedures(program: &Program, root: ProcedureId) -> Vec<ProcedureId> {
    let (mut found, mut next) = (vec![root], 0);
    let mut seen = FxHashSet::from_iter([root]);
    while let Some(&procedure) = found.get(next) {
        next += 1;
        for statement in statements(program, procedure) {
            if let Action::Call { callee, .. } = statement.action
                && seen.insert(callee)
            {
                found.push(callee);
            }
        }
    }
    found
}

/// The checks in `root` and in all that it may call, with those that they terminate, in order.
pub fn checks_of(program: &Program, root: ProcedureId) -> Vec<CheckId> {
    let procedures = reachable_procedures(program, root);
    let mut checks: Vec<_> = (procedures.iter())
        .flat_map(|&procedure| statements(program, procedure))
        .filter_map(|statement| check_of(program, statement))
        .chain(procedures.iter().filter_map(|&procedure| terminates(program, procedure)))
        .collect();
    checks.sort();
    let is_reached = |repetition: Repetition| match repetition {
        Repetition::Loop(id, _) | Repetition::Recursion(id) => procedures.contains(&id),
        Repetition::Construct(construct) => checks.binary_search(&construct).is_ok(),
    };
    checks.extend(cycle_checks(program, is_reached));
    checks.sort();
    checks.dedup();
    checks
}

fn cycle_checks(program: &Program, picks: impl Fn(Repetition) -> bool) -> Vec<CheckId> {
    program.cycles.checks.iter().filter(|(_, it)| picks(**it)).map(|(&check, _)| check).collect()
}

/// The checks that an execution from `root` may still break after it has passed `check`.
/// Any object may leak later, so these include every leak.
pub fn checks_after(program: &Program, root: ProcedureId, check: CheckId) -> Vec<CheckId> {
    let is_it = |action: &Action| matches!(action, Action::Assert { check: c, .. } if *c == check);
    let mut checks = checks_past(program, root, &is_it);
    checks.extend(cycle_checks(program, |repetition| repetition == Repetition::Construct(check)));
    checks.sort();
    checks.dedup();
    checks
}

/// Likewise, after it has evaluated the condition of `assumption`.
pub fn checks_after_assumption(
    program: &Program,
    root: ProcedureId,
    assumption: &NamedAssumption,
) -> Vec<CheckId> {
    checks_past(program, root, &|action| match assumption.condition {
        Condition::Marked { marker, .. } => action.target() == Some(marker),
        Condition::Holds(check) => action.check() == Some(check),
    })
}

fn checks_past(
    program: &Program,
    root: ProcedureId,
    is_start: &dyn Fn(&Action) -> bool,
) -> Vec<CheckId> {
    /// A place to go on from, and whether its procedure may return to any caller.
    type Point = (ProcedureId, BlockId, usize, bool);
    let procedures = reachable_procedures(program, root);
    let points_after = |matches: &dyn Fn(&Action) -> bool| {
        let mut points: Vec<Point> = Vec::new();
        for &procedure in &procedures {
            for (id, block) in program.procedures[procedure].blocks.iter() {
                let found = block.statements.iter().enumerate().filter(|(_, s)| matches(&s.action));
                points.extend(found.map(|(index, _)| (procedure, id, index + 1, true)));
            }
        }
        points
    };
    let mut pending = points_after(is_start);
    let (mut seen, mut returned) = (FxHashSet::default(), FxHashSet::default());
    let mut checks = checks_of(program, root);
    checks.retain(|&check| program.checks[check].kind == CheckKind::Leak);
    for &procedure in &procedures {
        // A call that is under way at the start has yet to end.
        let is_under_way = |_: &CheckId| {
            let called = reachable_procedures(program, procedure).into_iter();
            called.flat_map(|it| statements(program, it)).any(|it| is_start(&it.action))
        };
        checks.extend(terminates(program, procedure).filter(is_under_way));
    }
    while let Some(point @ (procedure, block, index, returns)) = pending.pop() {
        if !seen.insert(point) {
            continue;
        }
        let block = &program.procedures[procedure].blocks[block];
        for statement in &block.statements[index..] {
            checks.extend(check_of(program, statement));
            if let Action::Call { callee, .. } = statement.action {
                checks.extend(terminates(program, callee));
                pending.push((callee, BlockId::START, 0, false));
            }
        }
        pending.extend(block.exit.successors().map(|next| (procedure, next, 0, returns)));
        if returns && matches!(block.exit, Exit::Return(_)) && returned.insert(procedure) {
            pending.extend(points_after(
                &|action| matches!(action, Action::Call { callee, .. } if *callee == procedure),
            ));
        }
    }
    checks.extend(cycle_checks(program, |repetition| match repetition {
        Repetition::Loop(id, head) => {
            [false, true].iter().any(|&it| seen.contains(&(id, head, 0, it)))
        }
        Repetition::Recursion(id) => seen.contains(&(id, BlockId::START, 0, false)),
        Repetition::Construct(construct) => checks.contains(&construct),
    }));
    checks
}

fn terminates(program: &Program, procedure: ProcedureId) -> Option<CheckId> {
    program.specification.contracts.get(&procedure)?.terminates
}

fn statements(program: &Program, procedure: ProcedureId) -> impl Iterator<Item = &Statement> {
    program.procedures[procedure].blocks.values().flat_map(|block| &block.statements)
}

fn check_of(program: &Program, statement: &Statement) -> Option<CheckId> {
    match statement.action {
        Action::Allocate { site, .. } => program.sites[site].leak,
        _ => statement.action.check(),
    }
}
