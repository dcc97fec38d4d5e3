//! Samples: the states at each loop head, from many small executions.

use fastrand::Rng;
use quod_ir::{Action, CheckId, EntryId, ProcedureId, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use super::simulation::{Event, Machine, Place, Simulator};

/// The samples that are enough for a loop, and the most that one execution gives it.
const ENOUGH: usize = 500;
const SAMPLES_PER_RUN: usize = 5;
const MAX_RUNS: u32 = 20_000;
const MAX_VISITS: usize = 2000;
const MAX_ROUNDS: u32 = 36;
/// The runs with small arguments that are tried before any with large ones.
const TIMID_RUNS: u32 = 400;
/// The work for the executions from one root, and while a loop still has few samples.
const WORK: u64 = 600_000;
const PATIENT_WORK: u64 = 4_000_000;
const FEW: usize = 100;

#[derive(Default)]
pub struct Traces {
    pub loops: FxHashMap<Place, Samples>,
    /// The checks that an execution has failed, which no invariant will prove.
    pub broken: FxHashSet<CheckId>,
}

#[derive(Default)]
pub struct Samples {
    /// In no order.
    pub states: Vec<Machine>,
    /// The states before and after one round.
    pub rounds: Vec<[Machine; 2]>,
}

/// Where executions start: a contract holds for any call, so it gets executions of its own.
pub struct Root {
    procedure: ProcedureId,
    entry: Option<EntryId>,
    /// Those that it reaches through no other contract.
    pub procedures: Vec<ProcedureId>,
}

pub fn roots(program: &Program, entry: EntryId) -> Vec<Root> {
    let (contracts, harness) = (&program.specification.contracts, program.entries[entry].harness);
    let mut roots = vec![Root { procedure: harness, entry: Some(entry), procedures: Vec::new() }];
    let mut next = 0;
    while let Some(root) = roots.get(next) {
        let (mut procedures, mut pending) = (Vec::new(), vec![root.procedure]);
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        while let Some(id) = pending.pop() {
            procedures.push(id);
            for statement in program.procedures[id].blocks.values().flat_map(|it| &it.statements) {
                let Action::Call { callee, .. } = statement.action else { continue };
                match contracts.get(&callee) {
                    _ if !seen.insert(callee) => {}
                    None => pending.push(callee),
                    Some(contract)
                        if contract.is_trusted || roots.iter().any(|it| it.procedure == callee) => {
                    }
                    Some(_) => {
                        roots.push(Root { procedure: callee, entry: None, procedures: Vec::new() })
                    }
                }
            }
        }
        roots[next].procedures = procedures;
        next += 1;
    }
    roots
}

impl Root {
    pub fn loops(&self, simulator: &Simulator<'_>) -> Vec<Place> {
        let heads = |&id: &ProcedureId| {
            let order = &simulator.task.subject.shape(id).order;
            order.blocks.iter().filter(|&&it| order.loops[it].is_some()).map(move |&it| (id, it))
        };
        self.procedures.iter().flat_map(heads).collect()
    }
}

impl Traces {
    pub fn collect(simulator: &Simulator<'_>, roots: &[Root], rng: &mut Rng) -> Traces {
        let mut traces = Traces::default();
        for root in roots {
            let (places, start) = (root.loops(simulator), simulator.work());
            let (mut counts, mut long_runs) = (vec![0; places.len()], 0);
            for run in 0..MAX_RUNS {
                let fewest = counts.iter().copied().min().unwrap_or(ENOUGH);
                if fewest >= ENOUGH
                    || !simulator.has_time(start + if fewest < FEW { PATIENT_WORK } else { WORK })
                {
                    break;
                }
                let is_bold = fewest == 0 && run >= TIMID_RUNS;
                simulator.is_bold.set(is_bold || (simulator.is_bold.get() && run > 0));
                let mut visits = traces.run(simulator, root, rng);
                // The ranges of a long run are too long to evaluate.
                if let Some(long) = visits.iter().position(|it| it.1.round() > MAX_ROUNDS) {
                    long_runs += 1;
                    visits.truncate(if 2 * long_runs > run + 8 { long } else { 0 });
                }
                for (place, count) in places.iter().zip(&mut counts).filter(|it| *it.1 < 2 * ENOUGH)
                {
                    let own: Vec<_> =
                        visits.iter().filter(|it| it.0 == *place).map(|it| &it.1).collect();
                    *count += traces.loops.entry(*place).or_default().take_from(&own, rng);
                }
            }
            for place in &places {
                rng.shuffle(&mut traces.loops.entry(*place).or_default().states);
            }
        }
        traces
    }

    fn run(
        &mut self,
        simulator: &Simulator<'_>,
        root: &Root,
        rng: &mut Rng,
    ) -> Vec<(Place, Machine)> {
        let mut machine = Machine::start(simulator, root.procedure, root.entry, rng);
        let mut visits = Vec::new();
        for _ in 0..MAX_VISITS {
            match machine.advance(simulator, rng) {
                Event::Head(place) => {
                    visits.push((place, machine.clone()));
                    if machine.round() > MAX_ROUNDS {
                        break;
                    }
                }
                Event::Failed(check) => {
                    self.broken.insert(check);
                    if simulator.program.checks[check].kind.is_run_time() {
                        break;
                    }
                }
                Event::Ended => break,
            }
        }
        visits
    }
}

impl Samples {
    /// Takes the last visit, at which the loop ends, and some others. Gives how many.
    fn take_from(&mut self, visits: &[&Machine], rng: &mut Rng) -> usize {
        let Some(last) = visits.len().checked_sub(1) else { return 0 };
        let mut chosen = rng.choose_multiple(0..last, SAMPLES_PER_RUN - 1);
        for &index in chosen.iter().filter(|&&it| visits[it + 1].round() == visits[it].round() + 1)
        {
            self.rounds.push([visits[index].clone(), visits[index + 1].clone()]);
        }
        chosen.push(last);
        self.states.extend(chosen.iter().map(|&it| visits[it].clone()));
        chosen.len()
    }
}
