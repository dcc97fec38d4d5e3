//! A bounded search in which each visit of a loop's head may first jump over many rounds.

use quod_ir::{CheckId, Table};
use quod_logic::{Evaluator, Model, Term};

use super::acceleration::{Acceleration, Jump, State, is_below, number};
use crate::Task;
use crate::transitions::{Choice, Edge, LocationId, Queries, Script, Substitution, System};

/// Beyond one for each location.
const MAX_DEPTH: usize = 8;
/// A short execution is replayed sooner and read more easily, so small jumps are tried first.
const ROUND_LIMITS: [i128; 5] = [1 << 8, 1 << 14, 1 << 20, 1 << 26, (1 << 32) - 1];
/// A counterexample holds only so many inputs.
const MAX_ROUNDS_WITH_INPUTS: i128 = 1 << 22;
const MAX_QUERIES: u32 = 300;
const MAX_FAILED_REPLAYS: usize = 3;
const MAX_TERMS: usize = 200_000;

/// Being at one location after some number of edges.
struct Visit<'a> {
    is_reached: Term,
    jumps: Vec<Jump<'a>>,
    /// Those of the edge that follows.
    choices: Vec<Choice>,
}

struct Search<'a> {
    queries: Queries<'a>,
    accelerations: &'a Table<LocationId, Vec<Acceleration>>,
    visits: Vec<Visit<'a>>,
    /// That rounds which once deviated do not.
    lemmas: Vec<Term>,
    /// One entry for each replay that showed nothing.
    missed: Vec<CheckId>,
}

type Layer = Table<LocationId, Option<(Term, State)>>;

pub fn search(task: &Task<'_>, system: &System) -> Option<()> {
    let accelerations = &accelerate(system);
    if accelerations.values().all(Vec::is_empty) {
        return Some(());
    }
    let queries = Queries::new(task, system, MAX_QUERIES);
    let mut search = Search {
        queries,
        accelerations,
        visits: Vec::new(),
        lemmas: Vec::new(),
        missed: Vec::new(),
    };
    let mut layer: Layer = system.locations.map(|_| None);
    layer[LocationId::START] = Some((Term::TRUE, Vec::new()));
    for _ in 0..MAX_DEPTH + system.locations.len() {
        (system.terms.count() < MAX_TERMS).then_some(())?;
        let (mut next, mut failures) = (system.locations.map(|_| None), Vec::new());
        for at in system.locations.ids() {
            if let Some((is_reached, state)) = layer[at].take() {
                (task.keep_going)().then_some(())?;
                search.visit(at, is_reached, state, &mut next, &mut failures);
            }
        }
        search.refute(&failures)?;
        layer = next;
    }
    Some(())
}

/// A loop that tests a counter's parity is uniform only two rounds at a time.
fn accelerate(system: &System) -> Table<LocationId, Vec<Acceleration>> {
    let edges = system.edges.iter().chain(system.failures.iter().map(|it| &it.edge));
    let cone = system.cone(edges.map(|edge| (edge.from, edge.guard)).collect());
    let at = |at| {
        let relevant: Vec<_> = cone.iter().filter(|it| it.0 == at).map(|it| it.1).collect();
        let Some((_, round)) = system.edges_from(at).find(|it| it.1.to == at) else {
            return Vec::new();
        };
        let mut rounds = vec![round.clone()];
        if has_parity_test(system, round) {
            rounds.push(twice(system, round));
        }
        let accelerated = |round| Acceleration::of(system, round, &relevant);
        rounds.into_iter().filter_map(accelerated).collect()
    };
    system.locations.ids().map(at).collect()
}

fn has_parity_test(system: &System, round: &Edge) -> bool {
    use quod_logic::{BinaryOp::*, IntegerOp, Kind};
    let (terms, mut seen, mut found) = (&system.terms, Default::default(), false);
    for root in round.updates.iter().map(|it| it.1).chain([round.guard]) {
        crate::transitions::fold(terms, root, &mut seen, |term, _| {
            found |= match terms.kind(term) {
                Kind::Binary(SRem | Integer(IntegerOp::Rem), _, k) => terms.value(k) == Some(2),
                Kind::Binary(And, _, k) => terms.value(k) == Some(1),
                _ => false,
            }
        });
    }
    found
}

fn twice(system: &System, round: &Edge) -> Edge {
    let terms = &system.terms;
    let mut then =
        Substitution::new(terms, round.updates.iter().copied().chain(system.fresh_inputs([round])));
    Edge {
        guard: terms.and(round.guard, then.apply(round.guard)),
        defined: terms.and(round.defined, then.apply(round.defined)),
        updates: round.updates.iter().map(|&(symbol, value)| (symbol, then.apply(value))).collect(),
        choices: [round.choices.clone(), then.choices(&round.choices)].concat(),
        ..round.clone()
    }
}

impl<'a> Search<'a> {
    /// The guards of a location's edges exclude each other, so the inputs decide the path.
    fn visit(
        &mut self,
        at: LocationId,
        mut is_reached: Term,
        mut state: State,
        next: &mut Layer,
        failures: &mut Vec<(CheckId, Term)>,
    ) {
        let (system, terms) = (self.queries.system, &self.queries.system.terms);
        let mut jumps = Vec::new();
        for acceleration in &self.accelerations[at] {
            let jump = acceleration.jump(system, state);
            let has_inputs = terms.any(jump.choices.iter().map(|choice| choice.guard));
            let is_short =
                is_below(system, jump.count, number(system, jump.count, MAX_ROUNDS_WITH_INPUTS));
            is_reached =
                terms.all([is_reached, jump.condition, terms.implies(has_inputs, is_short)]);
            state = jump.after.clone();
            jumps.push(jump);
        }
        let failing = system.failures_at(at, &self.queries.task.wanted());
        let edges =
            || system.edges_from(at).map(|it| it.1).chain(failing.iter().map(|it| &it.edge));
        state.extend(system.fresh_inputs(edges()));
        let mut before = Substitution::new(terms, state);
        for failure in &failing {
            failures.push((
                failure.check,
                terms.and(is_reached, before.apply(system.enabled(&failure.edge))),
            ));
        }
        for (_, edge) in system.edges_from(at) {
            let is_taken = terms.and(is_reached, before.apply(system.enabled(edge)));
            let values = edge.updates.iter().map(|&(symbol, value)| (symbol, before.apply(value)));
            match &mut next[edge.to] {
                _ if is_taken == Term::FALSE => {}
                Some((is_reached, state)) => {
                    *is_reached = terms.or(*is_reached, is_taken);
                    state
                        .iter_mut()
                        .zip(values)
                        .for_each(|(old, new)| old.1 = terms.ite(is_taken, new.1, old.1));
                }
                empty => *empty = Some((is_taken, values.collect())),
            }
        }
        let choices = edges().next().map_or(Vec::new(), |edge| before.choices(&edge.choices));
        self.visits.push(Visit { is_reached, jumps, choices });
    }

    fn refute(&mut self, failures: &[(CheckId, Term)]) -> Option<()> {
        let Queries { task, system, .. } = self.queries;
        let mut tried = Vec::new();
        loop {
            let is_open = |check: &CheckId| {
                !tried.contains(check)
                    && self.missed.iter().filter(|&it| it == check).count() < MAX_FAILED_REPLAYS
            };
            let wanted: Vec<_> = task.wanted().into_iter().filter(is_open).collect();
            let open: Vec<_> = failures.iter().filter(|it| wanted.contains(&it.0)).collect();
            let fails = system.terms.any(open.iter().map(|it| it.1));
            let Some(mut model) = self.shortest(fails)? else { return Some(()) };
            let &&(check, _) = open.iter().find(|it| system.holds(&mut model, it.1))?;
            tried.push(check);
            if !self.script(model).replay(task) {
                self.missed.push(check);
            }
        }
    }

    fn shortest(&mut self, goal: Term) -> Option<Option<Evaluator<Model>>> {
        let [smaller @ .., largest] = ROUND_LIMITS;
        let Some(model) = self.execution(goal, largest)? else { return Some(None) };
        for limit in smaller {
            if let Some(Some(model)) = self.execution(goal, limit) {
                return Some(Some(model));
            }
        }
        Some(Some(model))
    }

    /// One that meets the goal, and whose jumps are uniform over their whole range.
    fn execution(&mut self, goal: Term, limit: i128) -> Option<Option<Evaluator<Model>>> {
        let (system, terms) = (self.queries.system, &self.queries.system.terms);
        let counts = self.visits.iter().flat_map(|visit| &visit.jumps).map(|it| it.count);
        let is_short = terms.all(counts.map(|it| is_below(system, it, number(system, it, limit))));
        loop {
            let conditions = [&[goal, is_short], &self.lemmas[..]].concat();
            let Some(mut model) = self.queries.ask(LocationId::START, &conditions)?.model() else {
                return Some(None);
            };
            match self.deviation(&mut model)? {
                Some(lemma) => self.lemmas.push(lemma),
                None => return Some(Some(model)),
            }
        }
    }

    /// A lemma against a round of the model's that does not go as its jump's first.
    fn deviation(&mut self, model: &mut Evaluator<Model>) -> Option<Option<Term>> {
        let (system, terms) = (self.queries.system, &self.queries.system.terms);
        for visit in &self.visits {
            for jump in &visit.jumps {
                if !system.holds(model, visit.is_reached)
                    || system.holds(model, terms.is_zero(jump.count))
                {
                    continue;
                }
                // A periodic condition deviates early, and a lemma on an early round rules out most.
                let early =
                    (1..=16).map(|round| jump.deviates(system, number(system, jump.count, round)));
                if let Some(deviates) = early.into_iter().find(|&it| system.holds(model, it)) {
                    return Some(Some(terms.not(deviates)));
                }
                let round = system.fresh(terms.sort(jump.count));
                let deviates = jump.deviates(system, round);
                let others = system
                    .symbols_of([deviates])
                    .into_iter()
                    .filter(|&it| system.term(it) != round);
                let values: Vec<_> =
                    others.map(|it| (it, system.value_in(model, system.term(it)))).collect();
                let deviates = Substitution::new(terms, values).apply(deviates);
                if let Some(mut example) = self.queries.ask_apart(&[deviates])?.model() {
                    return Some(Some(
                        terms.not(jump.deviates(system, system.value_in(&mut example, round))),
                    ));
                }
            }
        }
        Some(None)
    }

    fn script(&self, model: Evaluator<Model>) -> Script {
        let (system, mut script) = (self.queries.system, Script::new(model));
        for visit in &self.visits {
            if system.holds(&mut script.model, visit.is_reached) {
                for jump in &visit.jumps {
                    let count = script.model.value(&system.terms.table(), jump.count) as u64;
                    script.push(system, &jump.choices, count);
                }
                script.push(system, &visit.choices, 1);
            }
        }
        script
    }
}
