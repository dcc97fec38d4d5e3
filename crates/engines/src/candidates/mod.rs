//! Guesses at the invariants, frames and variants of loops, from the contract, the guards and the
//! writes (Weiß, "Inferring Invariants by Static Analysis in KeY", 2007).
//!
//! Thousands are tried on the states of small executions, and a few are chosen among those that
//! survive. Nothing here is trusted: each is only a guess until a solver has shown it inductive.

mod expr;
mod guesses;
mod reading;
mod selection;
mod simulation;
mod site;
mod traces;

use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use quod_ir::analysis::reachable_procedures;
use quod_ir::{Action, BlockId, CheckId, Clause, Inferred, ProcedureId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Task;
use expr::{Exporter, Expr};
use guesses::Breadth;
use reading::Reading;
use selection::{Choice, Selection};
use simulation::{Place, Simulator};
use site::Site;
use traces::{Samples, Traces};

/// The loops past this many get no guesses.
const MAX_LOOPS: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tier {
    /// What executions show to be needed, among the likeliest guesses.
    Likely,
    /// Likewise, among all.
    Searched,
    /// And more that seem true.
    Generous,
}

struct Guesser<'t> {
    simulator: Simulator<'t>,
    loops: Vec<(Place, Rc<Samples>, Rc<Reading>)>,
    broken: FxHashSet<CheckId>,
    recursive: Vec<ProcedureId>,
    exporter: Exporter<'t>,
}

/// Sets of guesses for all loops of the entry, the cheapest first. Each set is meant to do alone.
/// A loop's frames and its variants are alternatives, the likeliest first.
pub fn tiers<'t>(task: &'t Task<'t>) -> impl Iterator<Item = Vec<Inferred>> {
    let mut guesser = None;
    let tiers = [Tier::Likely, Tier::Searched, Tier::Generous].into_iter();
    tiers.filter_map(move |tier| guesser.get_or_insert_with(|| Guesser::new(task)).tier(tier))
}

impl<'t> Guesser<'t> {
    fn new(task: &'t Task<'t>) -> Self {
        let program = task.subject.program;
        let roots = traces::roots(program, task.goal.entry);
        let mut procedures: Vec<_> = roots.iter().flat_map(|it| it.procedures.clone()).collect();
        procedures.sort_unstable();
        procedures.dedup();
        let simulator = Simulator::new(task, &procedures);
        let mut traces = Traces::collect(&simulator, &roots, &mut Rng::with_seed(1));
        let (mut readings, mut loops) = (FxHashMap::default(), Vec::new());
        for place in roots.iter().flat_map(|it| it.loops(&simulator)).take(MAX_LOOPS) {
            let Some(samples) = traces.loops.remove(&place) else { continue };
            let reading = readings
                .entry(place.0)
                .or_insert_with(|| Rc::new(Reading::of(&simulator, place.0)));
            loops.push((place, Rc::new(samples), reading.clone()));
        }
        let is_recursive = |id: &ProcedureId| {
            let mut statements =
                program.procedures[*id].blocks.values().flat_map(|it| &it.statements);
            statements.any(|it| matches!(it.action, Action::Call { callee, .. } if reachable_procedures(program, callee).contains(id)))
        };
        let bodies = program.specification.contracts.values().map(|it| it.body);
        let recursive = bodies.filter(|it| procedures.contains(it)).filter(is_recursive).collect();
        Guesser {
            simulator,
            loops,
            broken: traces.broken,
            recursive,
            exporter: Exporter::new(program),
        }
    }

    fn tier(&mut self, tier: Tier) -> Option<Vec<Inferred>> {
        let simulator = &self.simulator;
        let loops = self.loops.iter().take_while(|_| simulator.has_time(u64::MAX)).cloned();
        let sites: Vec<_> = loops
            .map(|(place, samples, reading)| Site::new(simulator, place, samples, reading))
            .collect();
        let breadth = if tier == Tier::Likely { Breadth::Narrow } else { Breadth::Wide };
        let mut selection = Selection::new(simulator, &sites, &self.broken, breadth);
        match tier {
            // The solver's time is better spent on the next tier than on a set that falls short.
            Tier::Likely if !selection.is_enough() => return None,
            Tier::Likely | Tier::Searched => selection.add_extras(2, 5),
            Tier::Generous => selection.add_extras(8, 20),
        }
        if !simulator.has_time(u64::MAX) {
            return None;
        }
        let mut clauses: Vec<(ProcedureId, Option<BlockId>, Clause)> = Vec::new();
        for choice in &selection.loops {
            let (procedure, head) = choice.site.place;
            clauses.extend(
                clauses_of(choice, &mut self.exporter)
                    .into_iter()
                    .map(|it| (procedure, Some(head), it)),
            );
        }
        for &procedure in &self.recursive {
            let measures = guesses::measures(simulator, procedure);
            clauses.extend(
                measures
                    .iter()
                    .filter_map(|it| variant(it, &mut self.exporter))
                    .map(|it| (procedure, None, it)),
            );
        }
        let vocabulary = Arc::new(self.exporter.vocabulary.clone());
        let inferred = |(procedure, head, clause)| Inferred {
            procedure,
            head,
            clause,
            vocabulary: vocabulary.clone(),
        };
        Some(clauses.into_iter().map(inferred).collect())
    }
}

fn clauses_of(choice: &Choice<'_>, exporter: &mut Exporter<'_>) -> Vec<Clause> {
    let (site, program) = (choice.site, choice.site.simulator.program);
    let mut invariants: Vec<_> =
        choice.invariants().cloned().chain(guesses::blind_guesses(site)).collect();
    invariants.sort_by_key(|it| !it.is_plain());
    let mut clauses: Vec<_> =
        invariants.iter().filter_map(|it| exporter.formula(it)).map(Clause::Invariant).collect();
    let written = site.scope.effects.variables.iter().copied();
    let variables: Vec<_> = written.filter(|&it| program.variables[it].shown.is_some()).collect();
    let frames =
        choice.frames.iter().filter(|_| !site.scope.is_while).filter_map(|it| exporter.regions(it));
    clauses.extend(frames.map(|regions| Clause::Frame { variables: variables.clone(), regions }));
    clauses.extend(choice.variants.iter().filter_map(|it| variant(it, exporter)));
    clauses
}

fn variant(terms: &[Expr], exporter: &mut Exporter<'_>) -> Option<Clause> {
    terms.iter().map(|it| exporter.formula(it)).collect::<Option<_>>().map(Clause::Variant)
}
