//! The states of a small model, all kept with their edges, for views and for tests.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::execution::{Halt, Interpreter, Outcome, State};
use crate::schedule::Move;
use crate::{ActionId, Role};

/// The moves from one state, and the ways to start.
const MAX_MOVES: usize = 1 << 16;
/// For each state that is allowed.
const EDGES_PER_STATE: usize = 32;

#[derive(Default)]
pub struct Graph {
    /// In the order of a breadth-first search.
    pub states: IndexSet<State, FxBuildHasher>,
    /// How many of the first states it may start in.
    pub initial: usize,
    /// For each of the first states, all its edges. The later states have not been looked into.
    pub edges: Vec<Vec<Edge>>,
    /// Whether an action's unbounded input was given only samples.
    pub has_sampled_inputs: bool,
    /// Whether any other choice or start was left out, so that there may be more edges.
    pub is_guessed: bool,
}

pub struct Edge {
    pub taken: Move,
    pub action: Option<(ActionId, Vec<i64>)>,
    /// `None` if the move fails a check.
    pub target: Option<usize>,
}

impl Graph {
    /// From `root`, or else from the start.
    pub fn explore(
        interpreter: &Interpreter,
        root: Option<&State>,
        max_states: usize,
        keep_going: &dyn Fn() -> bool,
    ) -> Self {
        let (mut graph, mut count) = (Self::default(), 0);
        graph.states.extend(root.cloned());
        let mut starts = interpreter.starts().take_while(|_| root.is_none());
        for (_, outcome) in starts.by_ref().take(MAX_MOVES).take_while(|_| keep_going()) {
            graph.add(interpreter, outcome);
        }
        graph.is_guessed |= starts.next().is_some();
        graph.initial = graph.states.len();
        while let Some(state) = graph.states.get_index(graph.edges.len()).cloned() {
            if graph.states.len() > max_states || count > max_states * EDGES_PER_STATE {
                break;
            }
            let moves: Vec<_> =
                interpreter.moves(&state).take(MAX_MOVES).take_while(|_| keep_going()).collect();
            if moves.len() == MAX_MOVES || !keep_going() {
                break;
            }
            let edges = moves.into_iter().filter(|it| it.1.1 != Err(Halt::Excluded)).map(
                |(taken, outcome)| Edge {
                    taken,
                    action: outcome.0.action.clone(),
                    target: graph.add(interpreter, outcome),
                },
            );
            let edges: Vec<_> = edges.collect();
            count += edges.len();
            graph.edges.push(edges);
        }
        graph.is_guessed |= !interpreter.inputs().is_empty();
        graph
    }

    fn add(&mut self, interpreter: &Interpreter, (record, next): Outcome) -> Option<usize> {
        for &variable in &record.sampled {
            match interpreter.model.variables[variable].role {
                Role::Input => self.has_sampled_inputs = true,
                _ => self.is_guessed = true,
            }
        }
        self.is_guessed |= matches!(next, Err(Halt::Stuck(_)));
        Some(self.states.insert_full(next.ok()?).0)
    }

    pub fn is_whole(&self) -> bool {
        self.edges.len() == self.states.len()
    }
}
