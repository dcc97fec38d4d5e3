//! Bourdoncle's recursive iteration strategy (1993), with widening and then narrowing at loop heads.

use std::ops::Range;

use super::{Edges, Node, Phase, Step, Strategy, System, Unfinished};
use crate::Domain;

pub(super) fn solve<S: System>(
    system: &mut S,
    mut edges: Edges<S::State>,
    strategy: Strategy,
) -> Result<Edges<S::State>, Unfinished> {
    let nodes = 0..system.size();
    Solver { system, strategy }.run_range(&mut edges, nodes, (Phase::Ascending, 1))?;
    Ok(edges)
}

struct Solver<'s, S> {
    system: &'s mut S,
    strategy: Strategy,
}

impl<S: System> Solver<'_, S> {
    fn run_range(
        &mut self,
        edges: &mut Edges<S::State>,
        nodes: Range<Node>,
        (phase, round): (Phase, u32),
    ) -> Result<(), Unfinished> {
        let mut node = nodes.start;
        while node < nodes.end {
            if let Some(end) = self.system.loop_end(node) {
                self.run_loop(edges, node..end)?;
                node = end;
                continue;
            }
            while let Some(state) = edges.take_case(node) {
                self.system.observe(Step { phase, round, node, state: Some(&state) });
                self.system.run(node, state, edges)?;
            }
            node += 1;
        }
        Ok(())
    }

    fn run_loop(
        &mut self,
        edges: &mut Edges<S::State>,
        nodes: Range<Node>,
    ) -> Result<(), Unfinished> {
        if edges.first_in(nodes.clone()).is_none() {
            return Ok(());
        }
        let (node, findings, strategy) = (nodes.start, self.system.findings(), self.strategy);
        let entry = edges.take(node);
        // In an irreducible graph, states may also enter past the head.
        let entering = edges.take_all(nodes.clone());
        let pass = |this: &mut Self, head: &Option<S::State>, phase, round| {
            this.system.retract(findings);
            let mut edges = entering.clone();
            this.system.observe(Step { phase, round, node, state: head.as_ref() });
            if let Some(head) = head {
                this.system.run(node, head.clone(), &mut edges)?;
            }
            this.run_range(&mut edges, node + 1..nodes.end, (phase, round))?;
            Ok((edges.take(node), edges))
        };

        let (mut head, mut round, mut passes) = (entry.clone(), 0, 1);
        let (mut back, mut exits) = pass(self, &head, Phase::Ascending, passes)?;
        while let Some(state) = &back {
            if let Some(head) = &mut head {
                if !strategy.extrapolate(head, state, round, self.system.thresholds(node))? {
                    break;
                }
                round += 1;
            }
            head.get_or_insert_with(|| state.clone());
            passes += 1;
            (back, exits) = pass(self, &head, Phase::Ascending, passes)?;
        }
        // One more round from a state that covers all executions still covers them, and is
        // often smaller.
        for round in (1..=strategy.narrowing).filter(|_| round > strategy.delay) {
            let (Some(state), Some(mut next)) = (&mut head, back) else { break };
            entry.iter().for_each(|entry| next.join(entry.clone()));
            if !state.narrow(next) {
                break;
            }
            (back, exits) = pass(self, &head, Phase::Descending, round)?;
        }
        head.into_iter().for_each(|state| self.system.settle(node, state));
        edges.absorb(exits);
        Ok(())
    }
}
