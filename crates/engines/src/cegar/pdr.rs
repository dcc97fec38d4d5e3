//! Property-directed reachability (Bradley, "SAT-based model checking without unrolling", 2011),
//! with frames for each location.
//!
//! It learns the same lemmas as the refiner, but for all paths of one length at once, which suits
//! a state machine with many of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use quod_ir::{CheckId, Table};
use quod_logic::Term;

use super::blocking::{Approach, Blocker};
use super::projection::Region;
use crate::transitions::{Edge, LocationId, Queries, Reply, System, SystemSearch};
use crate::{Task, checker};

const MAX_QUERIES: u32 = 400_000;
/// Beyond one for each location.
const MAX_LEVELS: usize = 60;
/// A longer chain of predecessors is unrolling a loop.
const MAX_CHAIN: usize = 150;

/// No execution is in the cube after `level` edges or fewer.
struct Lemma {
    cube: Vec<Term>,
    clause: Term,
    level: usize,
}

/// A region from which a check can fail.
struct Obligation<'a> {
    at: LocationId,
    region: Region,
    /// The way on, and the obligation that it leads to. A failure's edge leads to none.
    edge: &'a Edge,
    next: Option<usize>,
}

struct Frames<'a> {
    blocker: Blocker<'a>,
    lemmas: Table<LocationId, Vec<Lemma>>,
    depth: usize,
}

pub const PDR: SystemSearch = SystemSearch {
    name: "cegar",
    share: 2,
    delay: Duration::from_millis(100),
    search: |task, system| _ = verify(task, system),
};

pub(super) fn verify(task: &Task<'_>, system: &System) -> Option<()> {
    let blocker = Blocker::new(Queries::new(task, system, MAX_QUERIES));
    let mut frames = Frames { blocker, lemmas: system.locations.map(|_| Vec::new()), depth: 1 };
    let mut checks = system.open_checks(task);
    while frames.depth <= MAX_LEVELS + system.locations.len() {
        frames.blocker.refresh();
        let wanted = task.wanted();
        checks.retain(|check| wanted.contains(check));
        for at in system.locations.ids() {
            while let Some(check) = frames.block_failures(at, &checks)? {
                checks.retain(|&other| other != check);
            }
        }
        if checks.is_empty() {
            return Some(());
        }
        frames.depth += 1;
        if let Some(level) = frames.propagate()? {
            let lemmas = frames.needed(level, &checks)?;
            checker::submit(task, system.invariants(task.subject.program, lemmas));
            break;
        }
    }
    Some(())
}

impl<'a> Frames<'a> {
    fn frame(&self, at: LocationId, level: usize) -> Vec<Term> {
        match (at, level) {
            (LocationId::START, _) => Vec::new(),
            (_, 0) => vec![Term::FALSE],
            _ => {
                self.lemmas[at].iter().filter(|it| it.level >= level).map(|it| it.clause).collect()
            }
        }
    }

    /// The ways to arrive at a location within `level` edges.
    fn approaches(&self, at: LocationId, level: usize) -> Vec<Approach> {
        let approach = |(index, edge): (usize, &Edge)| Approach {
            edge: index,
            known: self.frame(edge.from, level - 1),
            is_inductive: edge.from == at,
        };
        self.blocker.queries.system.edges_into(at).map(approach).collect()
    }

    /// Strengthens the last frame until no check fails from it, or gives a check that defies that.
    fn block_failures(&mut self, at: LocationId, checks: &[CheckId]) -> Option<Option<CheckId>> {
        let system = self.blocker.queries.system;
        let failures = system.failures_at(at, checks);
        let fails = system.any_failure(&failures);
        while let Some(mut model) =
            self.blocker.meets(at, &self.frame(at, self.depth), &[fails])?.model()
        {
            let failure = system.failure_in(&mut model, &failures)?;
            let region = self.blocker.region(at, &mut model, &[system.enabled(&failure.edge)])?;
            if !self.block(Obligation { at, region, edge: &failure.edge, next: None })? {
                return Some(Some(failure.check));
            }
        }
        Some(None)
    }

    /// Gives false if the region can be reached, or is too far from the start to tell.
    fn block(&mut self, first: Obligation<'a>) -> Option<bool> {
        let system = self.blocker.queries.system;
        let mut obligations = vec![first];
        // The lowest level first, and the latest within it.
        let mut queue = BinaryHeap::from([(Reverse(self.depth), 0)]);
        'queue: while let Some((Reverse(level), index)) = queue.pop() {
            let chain = std::iter::successors(Some(index), |&it| obligations[it].next);
            let Obligation { at, ref region, .. } = obligations[index];
            if at == LocationId::START {
                let path =
                    self.blocker.queries.unroll(chain.map(|it| obligations[it].edge.into()))?;
                self.blocker.queries.execute(&path)?;
                return Some(false);
            } else if chain.count() > MAX_CHAIN {
                return Some(false);
            }
            let literals = region.literals();
            let covers = |lemma: &&Lemma| lemma.cube.iter().all(|it| literals.contains(it));
            let mut blocked =
                self.lemmas[at].iter().filter(covers).map(|it| it.level).max().unwrap_or(0);
            if blocked < level {
                let approaches = self.approaches(at, level);
                for approach in &approaches {
                    if let Some(region) = self.blocker.predecessor(approach, &region.cube)? {
                        let edge = &system.edges[approach.edge];
                        queue.extend([
                            (Reverse(level), index),
                            (Reverse(level - 1), obligations.len()),
                        ]);
                        obligations.push(Obligation {
                            at: edge.from,
                            region,
                            edge,
                            next: Some(index),
                        });
                        continue 'queue;
                    }
                }
                let cube = self.generalise(&approaches, region)?;
                blocked = self.learn(at, cube, level)?;
            }
            if blocked < self.depth {
                queue.push((Reverse(blocked + 1), index));
            }
        }
        Some(true)
    }

    /// The region's relations narrow it, which weakens the hypothesis of the induction.
    fn generalise(&mut self, approaches: &[Approach], region: &Region) -> Option<Vec<Term>> {
        if region.relations.is_empty()
            || self.blocker.blocks(approaches, &region.literals())?.is_some()
        {
            return self.blocker.generalise(approaches, region);
        }
        self.blocker
            .generalise(approaches, &Region { cube: region.cube.clone(), relations: Vec::new() })
    }

    /// Adds a lemma at the highest level at which it holds, and gives that level.
    fn learn(&mut self, at: LocationId, cube: Vec<Term>, mut level: usize) -> Option<usize> {
        while level < self.depth && self.holds(at, &cube, level + 1)? {
            level += 1;
        }
        let terms = &self.blocker.queries.system.terms;
        self.lemmas[at]
            .retain(|old| old.level > level || !cube.iter().all(|it| old.cube.contains(it)));
        self.lemmas[at].push(Lemma {
            clause: terms.not(terms.all(cube.iter().copied())),
            cube,
            level,
        });
        Some(level)
    }

    fn holds(&mut self, at: LocationId, cube: &[Term], level: usize) -> Option<bool> {
        Some(self.blocker.blocks(&self.approaches(at, level), cube)?.is_some())
    }

    /// Moves lemmas to later frames. A frame that keeps none of its own is inductive.
    fn propagate(&mut self) -> Option<Option<usize>> {
        for level in 1..self.depth {
            let mut is_fixed = true;
            for at in self.lemmas.ids() {
                for index in 0..self.lemmas[at].len() {
                    if self.lemmas[at][index].level != level {
                        continue;
                    }
                    match self.holds(at, &self.lemmas[at][index].cube.clone(), level + 1)? {
                        true => self.lemmas[at][index].level += 1,
                        false => is_fixed = false,
                    }
                }
            }
            if is_fixed {
                return Some(Some(level));
            }
        }
        Some(None)
    }

    /// The lemmas of an inductive frame that the checks rest on.
    fn needed(&mut self, level: usize, checks: &[CheckId]) -> Option<Vec<(LocationId, Term)>> {
        let system = self.blocker.queries.system;
        let mut pending = Vec::new();
        for at in system.locations.ids() {
            let fails = system.any_failure(&system.failures_at(at, checks));
            pending.push((at, self.blocker.meets(at, &self.frame(at, level), &[fails])?));
        }
        let mut needed = Vec::new();
        while let Some((at, reply)) = pending.pop() {
            let Reply::Impossible(core) = reply else { return None };
            for lemma in self.lemmas[at].iter().filter(|it| core.contains(&it.clause)) {
                if lemma.level >= level && !needed.contains(&(at, lemma.clause)) {
                    needed.push((at, lemma.clause));
                    for approach in self.approaches(at, level + 1) {
                        let from = system.edges[approach.edge].from;
                        pending.push((from, self.blocker.enters(&approach, &lemma.cube)?));
                    }
                }
            }
        }
        Some(needed)
    }
}
