//! Solves constraints of the form "the state at `q` covers the effect of `p` on the state at `p`"
//! (Cousot and Cousot, 1977): upwards from nothing with widening, then downwards with narrowing.

mod chaotic;
mod dataflow;
mod edges;
mod recursive;

pub use dataflow::{Direction, dataflow};
pub use edges::{Case, Edges};

use crate::{Domain, Widening};

/// Nodes are numbered from 0, in the order in which they are best visited.
pub type Node = u32;

/// Widening ends long before this; a domain at fault must not hang the engine.
pub const MAX_ROUNDS: u32 = 500;

/// The analysis was told to stop, or ran past a limit. Nothing that it found may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unfinished;

/// A graph, and the effect of its nodes. It may log findings as it goes.
pub trait System {
    type State: Domain;

    /// The number of nodes.
    fn size(&self) -> Node;

    /// Runs a node, and sends on the state of each edge out of it.
    fn run(
        &mut self,
        node: Node,
        state: Self::State,
        edges: &mut Edges<Self::State>,
    ) -> Result<(), Unfinished>;

    /// If the node is the head of a loop, the first node past that loop. Only heads are widened.
    /// [`Iteration::Recursive`] needs nested loops, in which each edge that does not go forward
    /// goes to the head of a loop that holds its source.
    fn loop_end(&self, _: Node) -> Option<Node> {
        None
    }

    /// Sorted numbers at which widening may stop at this head.
    fn thresholds(&self, _head: Node) -> &[i128] {
        &[]
    }

    /// `state` covers all that reach this loop head.
    fn settle(&mut self, _head: Node, _: Self::State) {}

    fn findings(&self) -> usize {
        0
    }

    /// Keeps only the first `count` findings: the rest came from a pass that is to be repeated.
    fn retract(&mut self, _count: usize) {}

    /// Told of each new state of a node, which makes an iteration table.
    fn observe(&mut self, _: Step<'_, Self::State>) {}
}

/// One entry of an iteration table.
pub struct Step<'a, D> {
    pub phase: Phase,
    /// From 1 in each phase. With a worklist, each visit is a round. In a recursive iteration, it
    /// is the pass through the innermost loop.
    pub round: u32,
    pub node: Node,
    pub state: Option<&'a D>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Ascending,
    Descending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Iteration {
    /// Each round computes all nodes from the states of the round before.
    Kleene,
    /// Each round computes the nodes in order, from the latest states.
    RoundRobin,
    /// The first node whose inputs have changed comes next.
    Worklist,
    /// Each loop is stable before what follows it is begun. Only loop heads keep a state.
    Recursive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extrapolation {
    /// Joins alone. On an infinite chain, only the system can end the iteration.
    None,
    Plain,
    Thresholds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strategy {
    pub iteration: Iteration,
    pub widening: Extrapolation,
    /// See [`Widening::delay`].
    pub delay: u32,
    /// The most passes of narrowing. Each is sound by itself, so they may stop anywhere.
    pub narrowing: u32,
}

/// Solves the system from these states, and gives those that left it, one for each case.
pub fn solve<S: System>(
    system: &mut S,
    starts: impl IntoIterator<Item = (Node, S::State)>,
    strategy: Strategy,
) -> Result<Vec<S::State>, Unfinished> {
    let mut edges = Edges::default();
    starts.into_iter().for_each(|(node, state)| edges.send(node, state));
    let edges = match strategy.iteration {
        Iteration::Recursive => recursive::solve(system, edges, strategy)?,
        _ => chaotic::solve(system, edges, strategy)?,
    };
    Ok(edges.into_departures())
}

impl Strategy {
    /// The least solution, for a domain with no infinite chains.
    pub fn exact(iteration: Iteration) -> Strategy {
        Strategy { iteration, widening: Extrapolation::None, delay: 0, narrowing: 0 }
    }

    /// Makes the state of a loop head cover `next`, and gives whether it had to grow.
    fn extrapolate<D: Domain>(
        self,
        head: &mut D,
        next: &D,
        round: u32,
        thresholds: &[i128],
    ) -> Result<bool, Unfinished> {
        let thresholds = match self.widening {
            Extrapolation::None => return Ok(head.cover(next.clone())),
            _ if round > MAX_ROUNDS => return Err(Unfinished),
            Extrapolation::Plain => &[],
            Extrapolation::Thresholds => thresholds,
        };
        Ok(head.widen(next, Widening { round, delay: self.delay, thresholds }))
    }
}
