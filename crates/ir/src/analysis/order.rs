//! A weak topological order (Bourdoncle, 1993): the blocks in a line, with loops as nested ranges.

use crate::{BlockId, Procedure, Table};

/// Every edge goes forward in the order, or back to the head of a loop that holds its source.
#[derive(Clone, Debug)]
pub struct Order {
    /// The reachable blocks.
    pub blocks: Vec<BlockId>,
    /// Where each block is in `blocks`; `u32::MAX` if it is unreachable.
    pub position: Table<BlockId, u32>,
    /// The loop that each block is the head of.
    pub loops: Table<BlockId, Option<Loop>>,
}

/// The positions from `start`, which is the head, up to `end`. In an irreducible graph, edges from
/// outside may enter past the head.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    pub start: u32,
    pub end: u32,
}

impl Order {
    pub fn of(procedure: &Procedure) -> Order {
        let mut order = Order {
            blocks: Vec::new(),
            position: procedure.blocks.map(|_| u32::MAX),
            loops: procedure.blocks.map(|_| None),
        };
        let mut search = Search { procedure, number: procedure.blocks.map(|_| 0), count: 0 };
        let components = search.components([BlockId::START]);
        order.place(&mut search, components);
        order
    }

    fn place(&mut self, search: &mut Search<'_>, components: Vec<Vec<BlockId>>) {
        for component in components.into_iter().rev() {
            let (head, start) = (component[0], self.blocks.len() as u32);
            self.position[head] = start;
            self.blocks.push(head);
            let successors = || search.procedure.blocks[head].exit.successors();
            if component.len() > 1 || successors().any(|next| next == head) {
                component[1..].iter().for_each(|&block| search.number[block] = 0);
                let inner = search.components(successors().rev());
                self.place(search, inner);
                self.loops[head] = Some(Loop { start, end: self.blocks.len() as u32 });
            }
        }
    }

    pub fn has_loops(&self) -> bool {
        self.loops.values().any(Option::is_some)
    }
}

/// Tarjan's search for strongly connected components, among the blocks whose number is 0.
struct Search<'a> {
    procedure: &'a Procedure,
    number: Table<BlockId, u32>,
    count: u32,
}

impl Search<'_> {
    /// In reverse topological order, each with the block that was reached first in front.
    fn components(&mut self, roots: impl IntoIterator<Item = BlockId>) -> Vec<Vec<BlockId>> {
        let (mut found, mut open, mut path) = (Vec::new(), Vec::new(), Vec::new());
        for root in roots {
            let mut next = Some(root).filter(|&root| self.number[root] == 0);
            loop {
                if let Some(block) = next.take() {
                    self.count += 1;
                    self.number[block] = self.count;
                    let successors = self.procedure.blocks[block].exit.successors().rev();
                    path.push((block, open.len(), self.count, successors));
                    open.push(block);
                }
                let Some((block, depth, lowest, successors)) = path.last_mut() else { break };
                match successors.next() {
                    Some(successor) if self.number[successor] == 0 => next = Some(successor),
                    Some(successor) => *lowest = self.number[successor].min(*lowest),
                    None => {
                        let lowest = *lowest;
                        if lowest == self.number[*block] {
                            let component = open.split_off(*depth);
                            component.iter().for_each(|&block| self.number[block] = u32::MAX);
                            found.push(component);
                        }
                        path.pop();
                        if let Some(parent) = path.last_mut() {
                            parent.2 = parent.2.min(lowest);
                        }
                    }
                }
            }
        }
        found
    }
}
