//! The edges of a model's product with an automaton, and the search among them for a cycle that the
//! automaton accepts and that is fair to each process.

use std::collections::{TryReserveError, VecDeque};

use quod_model::ProcessId;
use quod_model::automaton::Automaton;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::components;
use crate::store::StateId;

const NOBODY: u8 = u8::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Label {
    /// Among the edges of the automaton that may be on an accepting cycle.
    edge: u16,
    movers: [u8; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub target: StateId,
    pub label: Label,
}

/// Which edges of an automaton are worth keeping.
pub struct Acceptance {
    /// By state and edge.
    numbers: Vec<Vec<Option<u16>>>,
    /// By those numbers: the eventualities that it does not put off.
    met: Vec<u64>,
    needs: Needs,
}

/// What a cycle has yet to do: meet these eventualities, and let these processes move or be unable to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Needs {
    eventualities: u64,
    processes: u64,
}

/// For each state that has been expanded.
#[derive(Default)]
pub struct Graph {
    ends: Vec<u32>,
    edges: Vec<Edge>,
    /// The processes that cannot move. It is empty where none is fair.
    idle: Vec<u64>,
}

impl Label {
    /// With no process, the last state of an execution stays.
    pub fn new(edge: u16, movers: [Option<ProcessId>; 2]) -> Self {
        Self { edge, movers: movers.map(|it| it.map_or(NOBODY, |it| it.0 as u8)) }
    }

    pub fn movers(self) -> u64 {
        self.movers.iter().filter(|&&it| it != NOBODY).fold(0, |all, it| all | 1 << it)
    }
}

impl Acceptance {
    pub fn new(automaton: &Automaton, fair: u64) -> Self {
        let (states, eventualities) = (&automaton.states, automaton.eventualities);
        let (mut numbers, mut met) =
            (Vec::from_iter(states.iter().map(|it| vec![None; it.len()])), Vec::new());
        let successor =
            |state: u32, nth: u32| Some(states[state as usize].get(nth as usize)?.target as u32);
        components::for_each(states.len(), successor, |members, is_member| {
            let all = members.iter().flat_map(|&from| {
                states[from as usize].iter().enumerate().map(move |(at, it)| (from, at, it))
            });
            let inner: Vec<_> = all.filter(|it| is_member(it.2.target as u32)).collect();
            if inner.iter().fold(eventualities, |all, it| all & it.2.pending) == 0 {
                for (from, at, edge) in inner {
                    numbers[from as usize][at] = Some(met.len() as u16);
                    met.push(!edge.pending);
                }
            }
            true
        });
        Self { numbers, met, needs: Needs { eventualities, processes: fair } }
    }

    #[inline]
    pub fn number(&self, state: usize, edge: usize) -> Option<u16> {
        self.numbers[state][edge]
    }

    pub fn is_fair(&self) -> bool {
        self.needs.processes != 0
    }
}

impl Graph {
    pub fn bytes(&self) -> usize {
        (4 + components::BYTES_PER_NODE) * self.ends.len()
            + size_of::<Edge>() * self.edges.len()
            + 8 * self.idle.len()
    }

    /// `None` if their numbers would not fit.
    pub fn reserve(&mut self, edges: usize) -> Option<Result<(), TryReserveError>> {
        u32::try_from(self.edges.len() + edges).ok().map(|_| self.edges.try_reserve(edges))
    }

    pub fn add(&mut self, edge: Edge) {
        self.edges.push(edge);
    }

    /// The edges that have been added since the last are this state's.
    pub fn end_state(&mut self, idle: Option<u64>) {
        self.ends.push(self.edges.len() as u32);
        self.idle.extend(idle);
    }

    fn edges(&self, state: StateId) -> &[Edge] {
        let Some(&end) = self.ends.get(state as usize) else { return &[] };
        &self.edges
            [state.checked_sub(1).map_or(0, |it| self.ends[it as usize]) as usize..end as usize]
    }

    fn after(&self, acceptance: &Acceptance, needs: Needs, from: StateId, edge: &Edge) -> Needs {
        let served = edge.label.movers() | self.idle.get(from as usize).unwrap_or(&0);
        Needs {
            eventualities: needs.eventualities & !acceptance.met[edge.label.edge as usize],
            processes: needs.processes & !served,
        }
    }

    /// A state, and the edges that lead back to it. Of all such cycles, it is in the component that
    /// is nearest the start. It is an error if the search is cut short.
    pub fn lasso(
        &self,
        acceptance: &Acceptance,
        states: usize,
        keep_going: &dyn Fn() -> bool,
    ) -> Result<Option<(StateId, Vec<Edge>)>, ()> {
        let (mut best, mut count, mut is_cut) = (None::<(StateId, Vec<StateId>)>, 0_u32, false);
        let successor = |state, nth: u32| Some(self.edges(state).get(nth as usize)?.target);
        components::for_each(states, successor, |members, is_member| {
            let all =
                members.iter().flat_map(|&from| self.edges(from).iter().map(move |it| (from, it)));
            let mut needs = acceptance.needs;
            let is_accepted = all.filter(|it| is_member(it.1.target)).any(|(from, edge)| {
                needs = self.after(acceptance, needs, from, edge);
                needs == Needs::default()
            });
            if let Some(&first) = members.iter().filter(|_| is_accepted).min()
                && best.as_ref().is_none_or(|it| first < it.0)
            {
                best = Some((first, members.to_vec()));
            }
            count += 1;
            is_cut = count % (1 << 16) == 0 && !keep_going();
            !is_cut
        });
        match best {
            Some((first, members)) => {
                Ok(Some((first, self.cycle(acceptance, first, &members.into_iter().collect()))))
            }
            None if is_cut => Err(()),
            None => Ok(None),
        }
    }

    fn cycle(
        &self,
        acceptance: &Acceptance,
        first: StateId,
        members: &FxHashSet<StateId>,
    ) -> Vec<Edge> {
        let (mut cycle, mut needs, mut at) = (Vec::new(), acceptance.needs, first);
        while needs != Needs::default() || at != first || cycle.is_empty() {
            let is_goal = |from, edge: &Edge| match needs == Needs::default() {
                true => edge.target == first,
                false => self.after(acceptance, needs, from, edge) != needs,
            };
            for edge in self.shortest_way(at, members, is_goal) {
                (needs, at) = (self.after(acceptance, needs, at, &edge), edge.target);
                cycle.push(edge);
            }
        }
        cycle
    }

    /// It ends with an edge that is a goal.
    fn shortest_way(
        &self,
        start: StateId,
        members: &FxHashSet<StateId>,
        is_goal: impl Fn(StateId, &Edge) -> bool,
    ) -> Vec<Edge> {
        let (mut pending, mut came_by) = (VecDeque::from([start]), FxHashMap::default());
        while let Some(from) = pending.pop_front() {
            for edge in self.edges(from).iter().filter(|it| members.contains(&it.target)) {
                if is_goal(from, edge) {
                    let back = std::iter::successors(Some((from, *edge)), |it| {
                        came_by.get(&it.0).copied()
                    });
                    return Vec::from_iter(back).into_iter().rev().map(|it| it.1).collect();
                } else if edge.target != start && !came_by.contains_key(&edge.target) {
                    came_by.insert(edge.target, (from, *edge));
                    pending.push_back(edge.target);
                }
            }
        }
        unreachable!("the component is strongly connected, and has such an edge")
    }
}
