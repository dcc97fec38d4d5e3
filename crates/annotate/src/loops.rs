//! From the loops of the IR to those of the source.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::analysis::{Loop, Order};
use quod_ir::{Action, Block, BlockId, ProcedureId, Program, Span, VariableId};

use crate::Site;

/// For each head, the innermost of `statements` that `holds` all the code of its loop and that is
/// not an inner loop's. Inner statements come first.
pub fn statements<S: Copy + PartialEq>(
    program: &Program,
    procedure: ProcedureId,
    statements: &[S],
    holds: impl Fn(S, Span) -> bool,
) -> BTreeMap<BlockId, S> {
    let (order, mut found) = (Order::of(&program.procedures[procedure]), BTreeMap::new());
    for &head in order.blocks.iter().rev() {
        let Some(range) = order.loops[head] else { continue };
        let spans = members(program, procedure, &order, range).flat_map(|block| {
            let code =
                block.statements.iter().filter(|it| !matches!(it.action, Action::Annotation(_)));
            code.filter_map(|it| it.span).chain(block.span)
        });
        let spans: Vec<_> = spans.map(|span| program.sources.spans[span]).collect();
        let is_its = |statement: &&S| {
            !found.values().any(|taken| taken == *statement)
                && !spans.is_empty()
                && spans.iter().all(|&span| holds(**statement, span))
        };
        if let Some(&statement) = statements.iter().find(is_its) {
            found.insert(head, statement);
        }
    }
    found
}

/// The variables that a loop, or else a whole procedure, may write.
pub fn assigned(program: &Program, (procedure, head): Site) -> BTreeSet<VariableId> {
    let order = Order::of(&program.procedures[procedure]);
    let whole = Loop { start: 0, end: order.blocks.len() as u32 };
    let range = head.and_then(|head| order.loops[head]).unwrap_or(whole);
    let mut pending: Vec<_> =
        members(program, procedure, &order, range).map(|it| (it, true)).collect();
    let (mut variables, mut seen) = (BTreeSet::new(), BTreeSet::new());
    while let Some((block, is_own)) = pending.pop() {
        for statement in &block.statements {
            let target = statement.action.target();
            variables.extend(target.filter(|&it| is_own || program.variables[it].owner.is_none()));
            if let Action::Call { callee, .. } = statement.action
                && seen.insert(callee)
            {
                pending.extend(program.procedures[callee].blocks.values().map(|it| (it, false)));
            }
        }
    }
    variables
}

fn members<'a>(
    program: &'a Program,
    procedure: ProcedureId,
    order: &'a Order,
    range: Loop,
) -> impl Iterator<Item = &'a Block> {
    let blocks = &program.procedures[procedure].blocks;
    order.blocks[range.start as usize..range.end as usize].iter().map(move |&id| &blocks[id])
}
