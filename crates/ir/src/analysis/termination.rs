//! What the termination of a procedure rests on.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Order, reachable_procedures};
use crate::{
    Action, Annotation, Block, BlockId, CheckId, Contract, ProcedureId, Program, Repetition, Role,
    SpanId, Statement,
};

/// With no `unguarded` cycle, the root terminates if the `variants` hold and the `contracts`
/// terminate. It does so by its own doing if the `run_time_checks` hold too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Termination {
    pub variants: BTreeSet<CheckId>,
    /// The procedures with a contract that it calls, and whose bodies were not looked into.
    pub contracts: BTreeSet<ProcedureId>,
    /// The checks for undefined behaviour in a cycle, or in what one calls.
    pub run_time_checks: BTreeSet<CheckId>,
    pub unguarded: Vec<Cycle>,
    /// The procedures whose bodies were looked into.
    pub visited: BTreeSet<ProcedureId>,
}

/// A loop, or a recursive call, with no `Variant` claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    pub procedure: ProcedureId,
    /// `None` for a call.
    pub head: Option<BlockId>,
    pub span: Option<SpanId>,
    pub is_recursion: bool,
}

/// Follows the calls of `root`, except to the contracts that `stops_at` picks. It never stops
/// inside a recursion, or two contracts would vouch for each other. Loops and recursions of library
/// models count as ending.
pub fn termination(
    program: &Program,
    root: ProcedureId,
    stops_at: impl Fn(ProcedureId, &Contract) -> bool,
) -> Termination {
    let contracts = &program.specification.contracts;
    let component = components(program, root);
    let is_source = |procedure: ProcedureId| program.procedures[procedure].function.is_some();
    let with_source: FxHashSet<_> =
        component.iter().filter(|(member, _)| is_source(**member)).map(|(_, &id)| id).collect();
    let mut found = Termination::default();
    let (mut pending, mut seen) = (vec![root], FxHashSet::from_iter([root]));
    let mut repeated = Vec::new();
    while let Some(id) = pending.pop() {
        let procedure = &program.procedures[id];
        let order = Order::of(procedure);
        let is_recursive = callees(program, id).any(|callee| component[&callee] == component[&id]);
        let mut loops_end = 0;
        for (position, &block_id) in (0..).zip(&order.blocks) {
            let block = &procedure.blocks[block_id];
            if let Some(range) = order.loops[block_id] {
                loops_end = loops_end.max(range.end);
                let members = &order.blocks[range.start as usize..range.end as usize];
                let members = || members.iter().map(|&member| &procedure.blocks[member]);
                if is_source(id) && !members().all(|member| guards(member, block_id)) {
                    let span = members().find_map(|member| member.span).or(procedure.span);
                    let head = Some(block_id);
                    found.unguarded.push(Cycle { procedure: id, head, span, is_recursion: false });
                }
            }
            if is_recursive || position < loops_end {
                repeated.extend(&block.statements);
            }
            let mut is_guarded = false;
            for statement in &block.statements {
                if let Some(check) = variant(statement) {
                    found.variants.insert(check);
                    is_guarded = true;
                }
                let Some(callee) = callee(statement) else { continue };
                let is_cyclic = component[&callee] == component[&id];
                let is_wrapping = contracts.get(&id).is_some_and(|own| own.body == callee);
                // One call with no claim may raise the measure again, so each needs its own.
                let needs_claim =
                    is_cyclic && !is_wrapping && with_source.contains(&component[&id]);
                if !std::mem::take(&mut is_guarded) && needs_claim {
                    let span = statement.span.or(procedure.span);
                    found.unguarded.push(Cycle {
                        procedure: id,
                        head: None,
                        span,
                        is_recursion: true,
                    });
                }
                if !is_cyclic && contracts.get(&callee).is_some_and(|it| stops_at(callee, it)) {
                    found.contracts.insert(callee);
                } else if seen.insert(callee) {
                    pending.push(callee);
                }
            }
        }
    }
    found.run_time_checks = run_time_checks(program, repeated);
    found.visited = seen.into_iter().collect();
    found
}

/// The same for the one cycle that `check` is about, if it is among [`Cycles`](crate::Cycles).
pub fn cycle_termination(program: &Program, check: CheckId) -> Option<Termination> {
    let repetition = *program.cycles.checks.get(&check)?;
    let Some(id) = repetition.procedure() else { return Some(Termination::default()) };
    let mut unguarded = termination(program, id, |_, _| true).unguarded;
    let blocks: Vec<&Block> = if let Repetition::Loop(_, head) = repetition {
        unguarded.retain(|cycle| cycle.procedure == id && cycle.head == Some(head));
        let (procedure, order) = (&program.procedures[id], Order::of(&program.procedures[id]));
        let range = order.loops[head].map_or(0..0, |it| it.start as usize..it.end as usize);
        order.blocks[range].iter().map(|&block| &procedure.blocks[block]).collect()
    } else {
        let members = recursions(program, id).into_iter().find(|it| it.contains(&id));
        let members = members.unwrap_or_default();
        unguarded.retain(|cycle| cycle.is_recursion && members.contains(&cycle.procedure));
        members.iter().flat_map(|&member| program.procedures[member].blocks.values()).collect()
    };
    let statements = || blocks.iter().flat_map(|block| &block.statements);
    Some(Termination {
        variants: statements().filter_map(variant).collect(),
        run_time_checks: run_time_checks(program, statements().collect()),
        unguarded,
        ..Termination::default()
    })
}

/// The groups of procedures that `root` reaches and that call each other, each in order.
pub fn recursions(program: &Program, root: ProcedureId) -> Vec<Vec<ProcedureId>> {
    let (component, mut groups) = (components(program, root), BTreeMap::<_, Vec<_>>::new());
    for (&id, &first) in &component {
        if callees(program, id).any(|callee| component[&callee] == first) {
            groups.entry(first).or_default().push(id);
        }
    }
    groups.values_mut().for_each(|members| members.sort());
    groups.into_values().collect()
}

/// Whether `block` goes back to `head` only after a `Variant` claim that is not a call's.
fn guards(block: &Block, head: BlockId) -> bool {
    let mut after_calls = block.statements.iter().rev().take_while(|it| callee(it).is_none());
    block.exit.successors().all(|next| next != head) || after_calls.any(|it| variant(it).is_some())
}

fn run_time_checks<'p>(program: &'p Program, mut pending: Vec<&'p Statement>) -> BTreeSet<CheckId> {
    let (mut checks, mut seen) = (BTreeSet::new(), FxHashSet::default());
    let contracts = &program.specification.contracts;
    while let Some(statement) = pending.pop() {
        let check = statement.action.check();
        checks.extend(check.filter(|&check| program.checks[check].kind.is_undefined_behaviour()));
        if let Some(callee) = callee(statement)
            && !contracts.get(&callee).is_some_and(|contract| contract.is_trusted)
            && seen.insert(callee)
        {
            pending.extend(program.procedures[callee].blocks.values().flat_map(|b| &b.statements));
        }
    }
    checks
}

/// For each procedure that `root` reaches, one that stands for its strongly connected component of
/// the call graph (Kosaraju's method).
fn components(program: &Program, root: ProcedureId) -> FxHashMap<ProcedureId, ProcedureId> {
    let mut callers: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for caller in reachable_procedures(program, root) {
        callees(program, caller).for_each(|callee| callers.entry(callee).or_default().push(caller));
    }
    let (mut finished, mut seen) = (Vec::new(), FxHashSet::from_iter([root]));
    let mut path = vec![(root, callees(program, root))];
    while let Some((procedure, rest)) = path.last_mut() {
        if let Some(callee) = rest.find(|&callee| seen.insert(callee)) {
            path.push((callee, callees(program, callee)));
        } else {
            finished.push(*procedure);
            path.pop();
        }
    }
    let mut component = FxHashMap::default();
    for first in finished.into_iter().rev() {
        let mut pending = vec![first];
        while let Some(member) = pending.pop() {
            component.entry(member).or_insert_with(|| {
                pending.extend(callers.get(&member).into_iter().flatten());
                first
            });
        }
    }
    component
}

fn callees(program: &Program, procedure: ProcedureId) -> impl Iterator<Item = ProcedureId> {
    let blocks = program.procedures[procedure].blocks.values();
    blocks.flat_map(|block| &block.statements).filter_map(callee)
}

fn callee(statement: &Statement) -> Option<ProcedureId> {
    match statement.action {
        Action::Call { callee, .. } => Some(callee),
        _ => None,
    }
}

fn variant(statement: &Statement) -> Option<CheckId> {
    match statement.action {
        Action::Annotation(Annotation::Judge { role: Role::Variant(check), .. }) => Some(check),
        _ => None,
    }
}
