//! Shows that a region cannot be entered, and widens it for as long as that stays so.

use quod_ir::Table;
use quod_logic::{Evaluator, Model, Term};
use rustc_hash::FxHashMap;

use super::counters::Counters;
use super::projection::{Region, eliminate_inputs, implicant};
use crate::transitions::{LocationId, Queries, Reply, Substitution};

pub struct Blocker<'a> {
    pub queries: Queries<'a>,
    /// The ledger's invariants.
    pub assumed: Table<LocationId, Vec<Term>>,
    /// How many sets of them there were.
    revision: usize,
    /// For each edge, its updates.
    updates: Vec<Substitution<'a>>,
    counters: FxHashMap<LocationId, Counters>,
}

/// An edge into a region's location, and what is known at its source.
pub struct Approach {
    pub edge: usize,
    pub known: Vec<Term>,
    /// Whether the source is outside the region too, by induction.
    pub is_inductive: bool,
}

impl<'a> Blocker<'a> {
    pub fn new(queries: Queries<'a>) -> Self {
        let system = queries.system;
        let updates = system.edges.iter().map(|it| it.updates.iter().copied());
        Self {
            queries,
            assumed: system.locations.map(|_| Vec::new()),
            revision: 0,
            updates: updates.map(|updates| Substitution::new(&system.terms, updates)).collect(),
            counters: FxHashMap::default(),
        }
    }

    /// Takes in what other engines have found.
    pub fn refresh(&mut self) {
        let Queries { task, system, .. } = self.queries;
        let revision = task.ledger.invariants(task.goal.entry).len();
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.assumed = system.assumed(task).map(|&all| vec![all]);
        }
    }

    pub fn after(&mut self, edge: usize, term: Term) -> Term {
        self.updates[edge].apply(term)
    }

    /// Whether the goals can hold at a location, given what is `known` there.
    pub fn meets(&mut self, at: LocationId, known: &[Term], goals: &[Term]) -> Option<Reply> {
        self.queries.ask(at, &[&self.assumed[at][..], known, goals].concat())
    }

    /// States around the model's, from which some inputs meet the goals.
    pub fn region(
        &mut self,
        at: LocationId,
        model: &mut Evaluator<Model>,
        goals: &[Term],
    ) -> Option<Region> {
        let (system, terms) = (self.queries.system, &self.queries.system.terms);
        let mut literals = implicant(system, model, goals);
        if self.queries.has_cores() {
            let misses = terms.not(terms.all(goals.iter().copied()));
            let conditions = [&[misses], &literals[..]].concat();
            if let Reply::Impossible(core) = self.queries.ask(at, &conditions)? {
                literals.retain(|literal| core.contains(literal));
            }
        }
        let cube = eliminate_inputs(system, model, literals);
        if !self.counters.contains_key(&at) {
            let counters = Counters::of(&mut self.queries, at)?;
            self.counters.insert(at, counters);
        }
        Some(self.counters[&at].region(system, model, cube))
    }

    fn goals(&mut self, edge: usize, cube: &[Term]) -> Vec<Term> {
        let enabled = self.queries.system.enabled(&self.queries.system.edges[edge]);
        [enabled].into_iter().chain(cube.iter().map(|&it| self.after(edge, it))).collect()
    }

    pub fn enters(&mut self, approach: &Approach, cube: &[Term]) -> Option<Reply> {
        let (system, mut goals) = (self.queries.system, self.goals(approach.edge, cube));
        if approach.is_inductive {
            goals.insert(0, system.terms.not(system.terms.all(cube.iter().copied())));
        }
        self.meets(system.edges[approach.edge].from, &approach.known, &goals)
    }

    /// A region from which the cube is entered, if there is one.
    pub fn predecessor(&mut self, approach: &Approach, cube: &[Term]) -> Option<Option<Region>> {
        let Some(mut model) = self.enters(approach, cube)?.model() else { return Some(None) };
        let (from, goals) =
            (self.queries.system.edges[approach.edge].from, self.goals(approach.edge, cube));
        self.region(from, &mut model, &goals).map(Some)
    }

    /// If no approach enters the cube, those of its literals that are needed for that.
    pub fn blocks(&mut self, approaches: &[Approach], cube: &[Term]) -> Option<Option<Vec<Term>>> {
        let mut is_needed = vec![false; cube.len()];
        for approach in approaches {
            let Reply::Impossible(core) = self.enters(approach, cube)? else { return Some(None) };
            for (is_needed, &literal) in is_needed.iter_mut().zip(cube) {
                *is_needed |= core.contains(&self.after(approach.edge, literal));
            }
        }
        Some(Some(cube.iter().zip(is_needed).filter(|it| it.1).map(|it| *it.0).collect()))
    }

    /// Drops literals while the region stays blocked, the least lasting first.
    pub fn generalise(&mut self, approaches: &[Approach], region: &Region) -> Option<Vec<Term>> {
        let mut cube = region.literals();
        // A core would choose at random between a relation and the literals that it came from.
        if region.relations.is_empty() {
            cube = self.blocks(approaches, &cube)?.unwrap_or(cube);
        }
        for literal in region.literals() {
            let Some(at) = cube.iter().position(|&it| it == literal) else { continue };
            cube.remove(at);
            match self.blocks(approaches, &cube).flatten() {
                Some(core) if region.relations.is_empty() => cube = core,
                Some(_) => {}
                None => cube.insert(at, literal),
            }
        }
        cube.sort();
        Some(cube)
    }
}
