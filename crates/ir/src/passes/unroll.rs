//! Unrolls loops whose rounds are counted, by making the count a part of the place in the program.
//!
//! Each block is copied once for each value that the counters can have there. That keeps every
//! execution whatever the shape of the graph, and a bounded loop comes out with no cycle.

use quod_logic::{Term, Terms};
use rustc_hash::FxHashMap;

use super::substitute::{map_terms, substitute};
use crate::analysis::{Liveness, Order};
use crate::*;

/// A procedure that would have more statements and blocks than this keeps its counters.
const MAX_SIZE: usize = 20_000;

/// The value of each counter that is still needed.
type Counts = Vec<(VariableId, Term)>;

/// The `counters` are locals that are computed from themselves alone.
pub(super) fn unroll(program: &mut Program, id: ProcedureId, counters: Vec<VariableId>) {
    if counters.is_empty() {
        return;
    }
    let liveness = Liveness::of(program, id);
    let terms = Terms::from(std::mem::take(&mut program.terms));
    let zero =
        |&counter: &VariableId| (counter, terms.constant(program.variables[counter].sort, 0));
    let zeros = counters.iter().map(zero).collect();
    let copies = copies(&program.procedures[id], &terms, &liveness, zeros);
    program.terms = terms.into_table();
    let Some(blocks) = copies else { return };
    let procedure = &mut program.procedures[id];
    procedure.blocks = blocks;
    let order = Order::of(procedure);
    for block in procedure.blocks.ids().filter(|&block| order.loops[block].is_none()) {
        for statement in &mut procedure.blocks[block].statements {
            if let Action::Annotation(Annotation::Judge { role, .. }) = &mut statement.action
                && let Role::Invariant(check) = *role
            {
                *role = Role::Claim(check);
            }
        }
    }
}

fn copies(
    procedure: &Procedure,
    terms: &Terms,
    liveness: &Liveness,
    zeros: Counts,
) -> Option<Table<BlockId, Block>> {
    let is_counter = |variable| zeros.iter().any(|&(counter, _)| counter == variable);
    let (mut numbers, mut places) = (FxHashMap::default(), Vec::new());
    let mut number = |places: &mut Vec<(BlockId, Counts)>, block, counts: &Counts| {
        let mut counts = counts.clone();
        counts.retain(|&(counter, _)| liveness.at_start(block).contains(counter));
        counts.sort_by_key(|&(counter, _)| counter);
        *numbers.entry((block, counts.clone())).or_insert_with(|| {
            places.push((block, counts));
            BlockId::new(places.len() - 1)
        })
    };
    number(&mut places, BlockId::START, &zeros);
    let (mut blocks, mut size) = (Table::<BlockId, Block>::default(), 0);
    while let Some((original, mut counts)) = places.get(blocks.len()).cloned() {
        let Block { statements, exit, span } = &procedure.blocks[original];
        let mut copy = Block { statements: Vec::new(), exit: *exit, span: *span };
        for mut statement in statements.iter().cloned() {
            let mut is_counted = false;
            statement.action.for_each_term(|term| {
                terms.table().for_each_symbol(term, |it| is_counted |= is_counter(it.into()))
            });
            let count = |variable| counts.iter().find(|it| it.0 == variable).map(|it| it.1);
            map_terms(&mut statement.action, |term| substitute(terms, term, count));
            match statement.action {
                Action::Assign { target, value } if is_counter(target) => {
                    terms.value(value)?;
                    counts.retain(|&(counter, _)| counter != target);
                    counts.push((target, value));
                }
                Action::Assume { property: Property::Holds(Term::TRUE), .. } => {}
                // Any other false assertion may be an unmodelled construct, which keeps its edges.
                Action::Assume { property: Property::Holds(Term::FALSE), .. }
                | Action::Assert { property: Property::Holds(Term::FALSE), .. }
                    if is_counted =>
                {
                    copy.statements.push(statement);
                    copy.exit = Exit::Stop(None);
                    break;
                }
                _ => copy.statements.push(statement),
            }
        }
        match &mut copy.exit {
            Exit::Goto(next) => *next = number(&mut places, *next, &counts),
            Exit::Branch { then, otherwise, .. } => {
                *then = number(&mut places, *then, &counts);
                *otherwise = number(&mut places, *otherwise, &counts);
            }
            Exit::Return(_) | Exit::Stop(_) => {}
        }
        size += copy.statements.len() + 1;
        if size > MAX_SIZE {
            return None;
        }
        blocks.push(copy);
    }
    Some(blocks)
}
