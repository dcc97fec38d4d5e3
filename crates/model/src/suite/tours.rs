//! Short walks from the start that cover a graph. Each goes by a shortest way to a goal that is not
//! yet met, and on while more are close by.

use rustc_hash::FxHashSet;

use super::observed::Observed;
use super::{Coverage, Criterion, MAX_CALLS};

/// How many actions a walk may add after its first goal.
const EXTENSION: usize = 12;
/// How many edges ahead it looks for the next.
const LOOKAHEAD: usize = 3;
/// The edges that one such look may try.
const MAX_TRIED: usize = 256;

/// A node, an edge, or two edges.
type Goal = (usize, usize);

struct Walker<'o> {
    graph: &'o Observed,
    /// By criterion.
    met: [FxHashSet<Goal>; 3],
    /// The goals after which a test has seen an output, or can see none.
    confirmed: FxHashSet<Goal>,
    criterion: Criterion,
}

/// Each walk is a list of edges.
pub(super) fn cover(
    graph: &Observed,
    criterion: Criterion,
    keep_going: &dyn Fn() -> bool,
) -> (Vec<Vec<usize>>, [Coverage; 3]) {
    let mut first_edge_to = vec![None; graph.nodes.len()];
    for (number, edge) in graph.edges.iter().enumerate().filter(|it| it.1.target != 0).rev() {
        first_edge_to[edge.target] = Some(number);
    }
    let mut walker =
        Walker { graph, met: Default::default(), confirmed: Default::default(), criterion };
    walker.met[Criterion::States as usize].insert((0, 0));
    let (mut walks, mut calls) = (Vec::new(), 0);
    // The deepest come first, since the way to them meets many others.
    for (number, edge) in graph.edges.iter().enumerate().rev() {
        let seconds = graph.nodes[edge.target].clone().filter(|_| criterion == Criterion::Pairs);
        for second in seconds.map(Some).chain([None]) {
            let is_wanted = match (criterion, second) {
                (_, Some(second)) => walker.is_new(Some(number), second),
                (Criterion::Pairs, _) => {
                    !walker.met[Criterion::Transitions as usize].contains(&(number, 0))
                }
                (Criterion::States, _)
                    if edge.target != 0 && first_edge_to[edge.target] != Some(number) =>
                {
                    false
                }
                (Criterion::States, _) if edge.target == 0 => number == 0 && walks.is_empty(),
                _ => walker.is_new(None, number),
            };
            if is_wanted && calls < MAX_CALLS && (walks.is_empty() || keep_going()) {
                let back = std::iter::successors(Some(number), |&it| {
                    first_edge_to[graph.edges[it].source]
                });
                let way = Vec::from_iter(back).into_iter().rev().chain(second);
                walks.push(walker.walk(way));
                calls += walks[walks.len() - 1].len();
            }
        }
    }
    walks.sort_by_key(Vec::len);
    let pairs = graph.edges.iter().map(|it| graph.nodes[it.target].len()).sum();
    let totals = [graph.nodes.len(), graph.edges.len(), pairs];
    (walks, std::array::from_fn(|at| Coverage { covered: walker.met[at].len(), total: totals[at] }))
}

impl Walker<'_> {
    fn goal(&self, criterion: Criterion, before: Option<usize>, edge: usize) -> Option<Goal> {
        match criterion {
            Criterion::States => Some((self.graph.edges[edge].target, 0)),
            Criterion::Transitions => Some((edge, 0)),
            Criterion::Pairs => Some((before?, edge)),
        }
    }

    fn is_new(&self, before: Option<usize>, edge: usize) -> bool {
        self.goal(self.criterion, before, edge).is_some_and(|it| !self.confirmed.contains(&it))
    }

    fn take(&mut self, walk: &mut Vec<usize>, edge: usize) {
        for criterion in Criterion::ALL {
            let goal = self.goal(criterion, walk.last().copied(), edge);
            self.met[criterion as usize].extend(goal);
        }
        let (before, has_outputs) = (walk.last().copied(), self.graph.edges[edge].has_outputs);
        if has_outputs || self.criterion == Criterion::Pairs || self.observer(edge).is_none() {
            self.confirmed.extend(self.goal(self.criterion, before, edge));
        }
        self.confirmed.extend(
            before.filter(|_| has_outputs).and_then(|it| self.goal(self.criterion, None, it)),
        );
        walk.push(edge);
    }

    /// An edge that can follow `edge` and has outputs: a new one, if one of the first is.
    fn observer(&self, edge: usize) -> Option<usize> {
        let mut all = self.graph.nodes[self.graph.edges[edge].target]
            .clone()
            .filter(|&it| self.graph.edges[it].has_outputs);
        all.clone().take(MAX_TRIED).find(|&it| self.is_new(Some(edge), it)).or_else(|| all.next())
    }

    /// What an action with no output has done shows only in a later one.
    fn take_all(&mut self, walk: &mut Vec<usize>, edges: impl IntoIterator<Item = usize>) {
        edges.into_iter().for_each(|edge| self.take(walk, edge));
        let last = walk.last().copied().filter(|&it| !self.graph.edges[it].has_outputs);
        last.and_then(|it| self.observer(it)).into_iter().for_each(|edge| self.take(walk, edge));
    }

    fn walk(&mut self, way: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut walk = Vec::new();
        self.take_all(&mut walk, way);
        let limit = walk.len() + EXTENSION;
        while let Some(more) =
            self.nearest(walk[walk.len() - 1]).filter(|it| walk.len() + it.len() <= limit)
        {
            self.take_all(&mut walk, more);
        }
        walk
    }

    /// The edges that lead on from `last` to a new goal.
    fn nearest(&self, last: usize) -> Option<Vec<usize>> {
        let (mut ways, mut next) = (vec![vec![last]], 0);
        while let Some(way) =
            ways.get(next).filter(|it| it.len() <= LOOKAHEAD && ways.len() < MAX_TRIED).cloned()
        {
            let before = way[way.len() - 1];
            for edge in self.graph.nodes[self.graph.edges[before].target].clone() {
                if self.is_new(Some(before), edge) {
                    return Some([&way[1..], &[edge]].concat());
                }
                ways.extend((ways.len() < MAX_TRIED).then(|| [&way[..], &[edge]].concat()));
            }
            next += 1;
        }
        None
    }
}
