//! Fewer blocks: jumps skip empty ones, straight runs merge, and unreachable ones go.

use crate::analysis::Order;
use crate::{Block, BlockId, Exit, Procedure, Table};

pub(super) fn simplify(procedure: &mut Procedure) {
    if procedure.blocks.len() > 1 {
        let order = Order::of(procedure);
        skip_empty_blocks(procedure, &order);
        merge_and_renumber(procedure);
    }
}

fn skip_empty_blocks(procedure: &mut Procedure, order: &Order) {
    let mut destination: Table<BlockId, BlockId> = procedure.blocks.ids().collect();
    // Backwards, a block's successors are settled before it, except loop heads, which all stay.
    for &id in order.blocks.iter().rev() {
        let block = &mut procedure.blocks[id];
        retarget(&mut block.exit, &destination);
        if let Exit::Goto(target) = block.exit
            && block.statements.is_empty()
            && order.loops[id].is_none()
        {
            destination[id] = target;
        }
    }
}

fn merge_and_renumber(procedure: &mut Procedure) {
    let blocks = &mut procedure.blocks;
    let mut edges_into = blocks.map(|_| 0_u32);
    edges_into[BlockId::START] = 1;
    let mut pending = vec![BlockId::START];
    while let Some(block) = pending.pop() {
        for next in blocks[block].exit.successors() {
            edges_into[next] += 1;
            if edges_into[next] == 1 {
                pending.push(next);
            }
        }
    }
    let mut is_kept = edges_into.map(|&edges| edges > 0);
    for id in blocks.ids().filter(|&id| edges_into[id] > 0) {
        if let Exit::Goto(next) = blocks[id].exit {
            // Invariants stay first in their block, even if its loop never goes round.
            let has_invariant =
                blocks[next].statements.first().is_some_and(|it| it.action.is_invariant());
            is_kept[next] &= edges_into[next] > 1 || has_invariant;
        }
    }
    let mut take = |id: BlockId| Block {
        statements: std::mem::take(&mut blocks[id].statements),
        ..blocks[id]
    };
    let mut merged = Table::default();
    let mut number = is_kept.map(|_| BlockId::START);
    for id in is_kept.ids().filter(|&id| is_kept[id]) {
        let mut block = take(id);
        while let Exit::Goto(next) = block.exit
            && !is_kept[next]
        {
            let next = take(next);
            block.statements.extend(next.statements);
            (block.exit, block.span) = (next.exit, next.span);
        }
        number[id] = merged.push(block);
    }
    merged.values_mut().for_each(|block| retarget(&mut block.exit, &number));
    *blocks = merged;
}

fn retarget(exit: &mut Exit, to: &Table<BlockId, BlockId>) {
    *exit = match *exit {
        Exit::Goto(target) => Exit::Goto(to[target]),
        Exit::Branch { then, otherwise, .. } if to[then] == to[otherwise] => Exit::Goto(to[then]),
        Exit::Branch { condition, then, otherwise } => {
            Exit::Branch { condition, then: to[then], otherwise: to[otherwise] }
        }
        end => end,
    };
}
