//! Bourdoncle's recursive iteration strategy (1993), with widening and then narrowing at loop heads.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use quod_ir::BlockId;
use quod_ir::analysis::{Loop, Order};

use super::domain::Domain;

/// The analysis was told to stop, or ran past a limit. Nothing that it found may be used.
#[derive(Clone, Copy, Debug)]
pub struct Unfinished;

/// The effect of one procedure's blocks. It may log findings as it goes.
pub trait Semantics {
    type State: Domain;

    /// Runs a block, and sends on the state of each edge out of it.
    fn run(
        &mut self,
        block: BlockId,
        state: Self::State,
        edges: &mut Edges<'_, Self::State>,
    ) -> Result<(), Unfinished>;

    /// `state` covers all that reach this loop head.
    fn settle(&mut self, head: BlockId, state: Self::State);

    fn findings(&self) -> usize;

    /// Keeps only the first `count` findings: the rest came from a pass that is to be repeated.
    fn retract(&mut self, count: usize);
}

/// States that reach one block are joined only if they have the same case.
pub type Case = u8;

/// The states that wait at blocks, by position in the order.
pub struct Edges<'a, D> {
    order: &'a Order,
    waiting: BTreeMap<(u32, Case), D>,
}

const RETURN: u32 = u32::MAX;
/// Widening ends long before this; a domain at fault must not hang the engine.
pub const MAX_ROUNDS: u32 = 500;

/// The states in which the procedure returns, one for each case.
pub fn solve<S: Semantics>(
    semantics: &mut S,
    order: &Order,
    start: S::State,
) -> Result<Vec<S::State>, Unfinished> {
    let mut edges = Edges { order, waiting: BTreeMap::from([((0, 0), start)]) };
    edges.run_range(semantics, 0, order.blocks.len() as u32)?;
    Ok(edges.waiting.into_values().collect())
}

impl<D: Domain> Edges<'_, D> {
    /// A loop head has a single case.
    pub fn jump(&mut self, target: BlockId, case: Case, state: D) {
        let case = if self.order.loops[target].is_some() { 0 } else { case };
        self.add((self.order.position[target], case), state);
    }

    pub fn leave(&mut self, case: Case, state: D) {
        self.add((RETURN, case), state);
    }

    fn add(&mut self, key: (u32, Case), state: D) {
        match self.waiting.entry(key) {
            Entry::Occupied(mut entry) => entry.get_mut().join(state),
            Entry::Vacant(entry) => drop(entry.insert(state)),
        }
    }

    fn run_range<S>(&mut self, semantics: &mut S, start: u32, end: u32) -> Result<(), Unfinished>
    where
        S: Semantics<State = D>,
    {
        let mut position = start;
        while position < end {
            let block = self.order.blocks[position as usize];
            if let Some(range) = self.order.loops[block] {
                self.run_loop(semantics, range)?;
                position = range.end;
            } else {
                while let Some((&key, _)) =
                    self.waiting.range((position, 0)..(position + 1, 0)).next()
                    && let Some(state) = self.waiting.remove(&key)
                {
                    semantics.run(block, state, self)?;
                }
                position += 1;
            }
        }
        Ok(())
    }

    fn run_loop<S>(&mut self, semantics: &mut S, range: Loop) -> Result<(), Unfinished>
    where
        S: Semantics<State = D>,
    {
        // In an irreducible graph, states may also enter past the head.
        let inside = self.waiting.range((range.start, 0)..(range.end, 0));
        let mut entering: BTreeMap<_, D> = inside.map(|(&at, s)| (at, s.clone())).collect();
        if entering.is_empty() {
            return Ok(());
        }
        self.waiting.retain(|key, _| !entering.contains_key(key));
        let entry = entering.remove(&(range.start, 0));
        let (order, findings) = (self.order, semantics.findings());
        let block = order.blocks[range.start as usize];
        let pass = |semantics: &mut S, head: &Option<D>| {
            semantics.retract(findings);
            let mut edges = Edges { order, waiting: entering.clone() };
            if let Some(head) = head {
                semantics.run(block, head.clone(), &mut edges)?;
            }
            edges.run_range(semantics, range.start + 1, range.end)?;
            Ok((edges.waiting.remove(&(range.start, 0)), edges.waiting))
        };

        let (mut head, mut round) = (entry.clone(), 0);
        let (mut back, mut exits) = pass(semantics, &head)?;
        while let Some(state) = &back {
            match &mut head {
                None => head = Some(state.clone()),
                Some(head) => match head.widen(state, round) {
                    true if round < MAX_ROUNDS => round += 1,
                    true => return Err(Unfinished),
                    false => break,
                },
            }
            (back, exits) = pass(semantics, &head)?;
        }
        // One more round from a state that covers all executions still covers them, and is
        // often smaller.
        if round > 1
            && let Some(mut narrowed) = back
        {
            entry.into_iter().for_each(|entry| narrowed.join(entry));
            if head.as_ref().is_some_and(|head| narrowed.clone().widen(head, MAX_ROUNDS)) {
                head = Some(narrowed);
                exits = pass(semantics, &head)?.1;
            }
        }
        head.into_iter().for_each(|state| semantics.settle(block, state));
        exits.into_iter().for_each(|(key, state)| self.add(key, state));
        Ok(())
    }
}
