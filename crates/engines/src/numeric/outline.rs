//! What the analysis works out once for each procedure.

use std::collections::BTreeSet;

use quod_ir::analysis::Order;
use quod_ir::*;
use quod_logic::{BinaryOp, Kind, Sort, Term, TermTable, integer, signed};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Shape;
use crate::abstraction::plan::Plan;

/// How many branches a history can tell apart.
const DECISIONS: u32 = 7;
/// Each costs a round. A procedure with no more than this gives all its own to each loop.
const MAX_CONSTANTS: usize = 8;

/// How many variables of one loop have their first values kept.
const MAX_ORIGINS: usize = 4;

pub struct Outline {
    pub plan: Plan,
    /// For each successor of each block, its number as a decision, or 0 if it is no real choice.
    pub decisions: Table<BlockId, [u8; 2]>,
    /// By loop head; sorted.
    pub thresholds: FxHashMap<BlockId, Vec<i128>>,
    /// By loop head, some live numbers that the loop changes.
    pub movers: FxHashMap<BlockId, Vec<VariableId>>,
}

/// Whether the term only tells which way a test went.
pub fn is_condition(terms: &TermTable, term: Term) -> bool {
    match terms.kind(term) {
        Kind::Ite(_, a, b) if terms.value(a).and(terms.value(b)).is_some() => true,
        kind => terms.sort(term) == Sort::Bool && !matches!(kind, Kind::Const(_)),
    }
}

impl Outline {
    pub fn of(program: &Program, id: ProcedureId, shape: &Shape) -> Outline {
        let (procedure, order) = (&program.procedures[id], &shape.order);
        let compared = |blocks: &[BlockId]| compared_constants(program, procedure, blocks);
        let all = Some(compared(&order.blocks)).filter(|all| all.len() <= MAX_CONSTANTS);
        let thresholds = order.loops.iter().filter_map(|(head, range)| {
            let blocks =
                &order.blocks[range.as_ref()?.start as usize..range.as_ref()?.end as usize];
            let constants = all.clone().unwrap_or_else(|| compared(blocks));
            let near = constants.into_iter().chain([0]).flat_map(|it| [it - 1, it, it + 1]);
            Some((head, near.collect::<BTreeSet<_>>().into_iter().collect()))
        });
        let movers = order.loops.iter().filter_map(|(head, range)| {
            let blocks =
                order.blocks[range.as_ref()?.start as usize..range.as_ref()?.end as usize].iter();
            let actions =
                blocks.flat_map(|&it| &procedure.blocks[it].statements).map(|it| &it.action);
            let assigned =
                actions.filter(|it| matches!(it, Action::Assign { .. })).filter_map(Action::target);
            let is_live = |&it: &VariableId| {
                program.variables[it].owner.is_none() || shape.liveness.at_start(head).contains(it)
            };
            let is_number = |&it: &VariableId| {
                matches!(program.variables[it].sort, Sort::Int | Sort::Bits(..=64))
            };
            let movers: BTreeSet<_> = assigned.filter(is_live).filter(is_number).collect();
            Some((head, movers.into_iter().take(MAX_ORIGINS).collect()))
        });
        let (plan, decisions) = (Plan::of(program, id, shape), decisions(procedure, order));
        Outline { plan, decisions, thresholds: thresholds.collect(), movers: movers.collect() }
    }
}

/// The first few that these blocks compare anything with, and then one more.
fn compared_constants(program: &Program, procedure: &Procedure, blocks: &[BlockId]) -> Vec<i128> {
    use BinaryOp::{Eq, Integer, Slt, Ult};
    let (terms, mut seen, mut found) = (&program.terms, FxHashSet::default(), Vec::new());
    let mut visit = |seen: &mut FxHashSet<Term>, term| {
        seen.insert(term);
        let kind @ Kind::Binary(op @ (Eq | Slt | Ult | Integer(_)), ..) = terms.kind(term) else {
            return;
        };
        for operand in kind.operands().filter(|_| op.is_predicate()) {
            let Some(bits) = terms.value(operand) else { continue };
            let value = match terms.sort(operand) {
                Sort::Int => integer::small(bits).filter(|it| it.unsigned_abs() < 1 << 56),
                Sort::Bits(width @ ..=64) => Some(signed(bits, width.into())),
                _ => None,
            };
            let is_new = |value: &i128| found.len() <= MAX_CONSTANTS && !found.contains(value);
            found.extend(value.filter(is_new));
        }
    };
    let blocks = || blocks.iter().map(|&block| &procedure.blocks[block]);
    let mut search =
        |term| terms.post_order(term, &mut seen, |seen, it| seen.contains(&it), &mut visit);
    blocks().filter_map(|block| block.exit.term()).for_each(&mut search);
    for Statement { action, .. } in blocks().flat_map(|block| &block.statements) {
        let is_limit = match *action {
            Action::Assume { reason, .. } => reason == Assumed::SwitchedOff,
            _ => action.check().is_some_and(|it| program.checks[it].kind == CheckKind::Overflow),
        };
        if !is_limit {
            action.for_each_term(&mut search);
        }
    }
    found
}

/// A branch is no real choice if its other side only stops, or leaves the loop that it stays in.
fn decisions(procedure: &Procedure, order: &Order) -> Table<BlockId, [u8; 2]> {
    let mut goes_on = order.loops.map(Option::is_some);
    for &block in order.blocks.iter().rev() {
        let exit = procedure.blocks[block].exit;
        goes_on[block] |=
            matches!(exit, Exit::Return(_)) || exit.successors().any(|it| goes_on[it]);
    }
    let (mut decisions, mut around, mut count) = (procedure.blocks.map(|_| [0; 2]), Vec::new(), 0);
    for &block in &order.blocks {
        around.extend(order.loops[block]);
        around.retain(|range| range.end > order.position[block]);
        let Exit::Branch { then, otherwise, .. } = procedure.blocks[block].exit else { continue };
        let stays =
            |to| around.last().is_none_or(|it| (it.start..it.end).contains(&order.position[to]));
        for (side, (taken, other)) in [(then, otherwise), (otherwise, then)].into_iter().enumerate()
        {
            if goes_on[taken] && goes_on[other] && stays(other) {
                decisions[block][side] = (1 + count % DECISIONS) as u8;
                count += 1;
            }
        }
    }
    decisions
}
