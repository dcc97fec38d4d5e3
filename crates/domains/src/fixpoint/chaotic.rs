//! The iterations that keep a state at every node: Kleene's, round-robin and worklist.
//!
//! A node whose inputs have not changed would give what it gave before, so it is not run.

use super::{Edges, Iteration, Node, Phase, Step, Strategy, System, Unfinished};
use crate::Domain;

pub(super) fn solve<S: System>(
    system: &mut S,
    starts: Edges<S::State>,
    strategy: Strategy,
) -> Result<Edges<S::State>, Unfinished> {
    let (size, findings) = (system.size(), system.findings());
    let mut solver = Solver { system, strategy, states: vec![None; size as usize] };
    let kept = (strategy.narrowing > 0).then(|| starts.clone());
    let mut departures = solver.ascend(starts)?;
    if let Some(starts) = kept {
        departures = solver.descend(&starts, findings)?;
    }
    for (node, state) in (0..size).zip(solver.states) {
        if let Some(state) = state.filter(|_| system.loop_end(node).is_some()) {
            system.settle(node, state);
        }
    }
    Ok(departures)
}

struct Solver<'s, S: System> {
    system: &'s mut S,
    strategy: Strategy,
    states: Vec<Option<S::State>>,
}

impl<S: System> Solver<'_, S> {
    fn ascend(&mut self, mut edges: Edges<S::State>) -> Result<Edges<S::State>, Unfinished> {
        let (size, iteration) = (self.system.size(), self.strategy.iteration);
        let (mut growths, mut round) = (vec![0; size as usize], 0);
        while edges.first_in(0..size).is_some() {
            round += 1;
            let mut earlier = (iteration == Iteration::Kleene).then(|| edges.take_all(0..size));
            let mut next = 0;
            while let inputs = earlier.as_mut().unwrap_or(&mut edges)
                && let Some(node) = inputs.first_in(next..size)
                && let Some(arrived) = inputs.take(node)
            {
                next = if iteration == Iteration::Worklist { size } else { node + 1 };
                if self.grow(node, arrived, &mut growths[node as usize])? {
                    self.observe(Phase::Ascending, round, node);
                    self.run(node, &mut edges)?;
                }
            }
        }
        Ok(edges)
    }

    /// Gives whether the node's state had to grow.
    fn grow(&mut self, node: Node, new: S::State, growths: &mut u32) -> Result<bool, Unfinished> {
        let Some(state) = &mut self.states[node as usize] else {
            self.states[node as usize] = Some(new);
            return Ok(true);
        };
        if self.system.loop_end(node).is_none() {
            return Ok(state.cover(new));
        }
        let grew =
            self.strategy.extrapolate(state, &new, *growths, self.system.thresholds(node))?;
        if grew {
            *growths += 1;
        }
        Ok(grew)
    }

    /// A state is narrowed to the join of all its inputs, so each round runs every node. The first
    /// only gathers those inputs.
    fn descend(
        &mut self,
        starts: &Edges<S::State>,
        findings: usize,
    ) -> Result<Edges<S::State>, Unfinished> {
        let (size, mut edges) = (self.system.size(), Edges::default());
        let is_kleene = self.strategy.iteration == Iteration::Kleene;
        // In Kleene's iteration, a change moves by one edge in a round.
        let rounds = self.strategy.narrowing.saturating_mul(if is_kleene { size } else { 1 });
        for round in 0..=rounds {
            self.system.retract(findings);
            let mut earlier = edges.take_all(0..size);
            earlier.absorb(starts.clone());
            edges = if is_kleene { Edges::default() } else { std::mem::take(&mut earlier) };
            let mut has_changed = round == 0;
            for node in 0..size {
                let arrived = if is_kleene { earlier.take(node) } else { edges.take(node) };
                if round > 0 && self.shrink(node, arrived) {
                    has_changed = true;
                    self.observe(Phase::Descending, round, node);
                }
                self.run(node, &mut edges)?;
            }
            if !has_changed {
                break;
            }
        }
        edges.take_all(0..size);
        Ok(edges)
    }

    /// Gives whether the node's state changed.
    fn shrink(&mut self, node: Node, new: Option<S::State>) -> bool {
        match (&mut self.states[node as usize], new) {
            (Some(state), Some(new)) if self.system.loop_end(node).is_some() => state.narrow(new),
            (Some(state), Some(new)) => !std::mem::replace(state, new).is_within(state),
            (state, _) => state.take().is_some(),
        }
    }

    fn run(&mut self, node: Node, edges: &mut Edges<S::State>) -> Result<(), Unfinished> {
        let state = self.states[node as usize].clone();
        state.map_or(Ok(()), |state| self.system.run(node, state, edges))
    }

    fn observe(&mut self, phase: Phase, round: u32, node: Node) {
        let state = self.states[node as usize].as_ref();
        self.system.observe(Step { phase, round, node, state });
    }
}
