//! Predicates that rule out a spurious path.
//!
//! Working back from the failure, each node is strengthened with lemmas until it rules out the
//! rest of the path, and each lemma follows from the node before: they are sequence interpolants.
//! Each lemma becomes a predicate, so the abstract step along this path finds it true from then on,
//! and the path is never found again. A node whose trivector is already enough gets nothing.

use quod_logic::Term;

use super::Predicates;
use super::abstractor::Node;
use super::blocking::{Approach, Blocker};
use super::projection::Region;
use crate::transitions::{Failure, LocationId, Queries, Reply, Stage, Substitution};

const MAX_LEMMAS: usize = 400;

/// `None` if the path could not be ruled out.
pub fn refine(
    blocker: &mut Blocker<'_>,
    path: &[&Node],
    stages: &[Stage],
    failure: &Failure,
    predicates: &mut Predicates,
) -> Option<()> {
    let (system, last) = (blocker.queries.system, path.len() - 1);
    let mut known: Vec<Vec<Term>> = path.iter().map(|node| node.literals.clone()).collect();
    // Regions that lead to the failure, at the last node, the one before it, and so on.
    let mut regions: Vec<Region> = Vec::new();
    let mut lemmas = Vec::new();
    while lemmas.len() < MAX_LEMMAS {
        let Some(region) = regions.last() else {
            let (at, fails) = (path[last].location, system.enabled(&failure.edge));
            let Some(mut model) = blocker.meets(at, &known[last], &[fails])?.model() else {
                return add(predicates, lemmas);
            };
            let region = blocker.region(at, &mut model, &[fails])?;
            regions.push(widen(&mut blocker.queries, &stages[..=last], region));
            continue;
        };
        let position = last + 1 - regions.len();
        let (node, edge) = (path[position], path[position].parent?.edge);
        let along_path = Approach { edge, known: known[position - 1].clone(), is_inductive: false };
        if let Some(predecessor) = blocker.predecessor(&along_path, &region.cube)? {
            regions.push(widen(&mut blocker.queries, &stages[..position], predecessor));
            continue;
        }
        // A lemma that the loop keeps will hold at the later visits too.
        let mut approaches = vec![along_path];
        for (edge, _) in system.edges_into(node.location).filter(|it| it.1.from == node.location) {
            let around = Approach { edge, known: known[position].clone(), is_inductive: true };
            if blocker.blocks(std::slice::from_ref(&around), &region.literals())?.is_some() {
                approaches.push(around);
            }
        }
        let predicate = system.terms.all(blocker.generalise(&approaches, region)?);
        known[position].push(system.terms.not(predicate));
        lemmas.push((node.location, predicate));
        regions.pop();
    }
    None
}

/// `None` if none is new.
fn add(predicates: &mut Predicates, lemmas: Vec<(LocationId, Term)>) -> Option<()> {
    let mut has_grown = false;
    for (at, predicate) in lemmas {
        if predicate != Term::TRUE && !predicates[at].contains(&predicate) {
            predicates[at].push(predicate);
            has_grown = true;
        }
    }
    has_grown.then_some(())
}

/// The widest region that a loop's relations give, and that the path does not reach at its last
/// stage. It is this that the earlier nodes must then rule out, so the relations are passed back.
fn widen(queries: &mut Queries<'_>, stages: &[Stage], region: Region) -> Region {
    let Some((here, earlier)) = stages.split_last().filter(|_| !region.relations.is_empty()) else {
        return region;
    };
    let mut state = Substitution::new(&queries.system.terms, here.state.iter().copied());
    let mut is_unreached = |cube: &[Term]| {
        let path = earlier.iter().map(|stage| stage.condition);
        let conditions: Vec<_> = path.chain(cube.iter().map(|&it| state.apply(it))).collect();
        matches!(queries.ask(LocationId::START, &conditions), Some(Reply::Impossible(_)))
    };
    let mut cube = region.literals();
    if !is_unreached(&cube) {
        return region;
    }
    for literal in region.literals() {
        let rest: Vec<_> = cube.iter().copied().filter(|&it| it != literal).collect();
        if is_unreached(&rest) {
            cube = rest;
        }
    }
    Region { cube, relations: Vec::new() }
}
