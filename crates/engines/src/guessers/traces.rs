//! Concrete runs, which fill the samples of each site.

use std::collections::VecDeque;

use fastrand::Rng;
use quod_interpreter::{Event, Machine};
use quod_ir::{BlockId, ProcedureId};
use quod_logic::Sort;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::Inputs;
use super::samples::{Row, Samples};
use crate::Task;
use crate::symbolic::{Halt, Recursions, Site, Word};

const RUNS: u64 = 1_200;
const STATEMENTS: u64 = 400_000;
const STATEMENTS_PER_RUN: u64 = 2_500;
const FIRST_LONG_RUN: u64 = 8;
const MAX_ROWS: usize = 900;
/// Of one run's states at a site, so many first and last ones are kept, and a few from between.
const FIRST_OF_RUN: usize = 12;
const LAST_OF_RUN: usize = 2;
/// The last calls to return are the outermost, which say most of a recursion.
const LAST_RETURNS: usize = 64;
const FORMULA_WORK: u64 = 2_000;
const BYTES_OF_INTEGERS: u64 = 1 << 20;

/// A call that is under way.
struct Call {
    procedure: ProcedureId,
    /// Its state at the start, if it is summarised.
    start: Option<Row>,
    /// The loops that it is in, each with the state in which it was entered.
    loops: Vec<(BlockId, Row)>,
}

/// One run's states at one site.
#[derive(Clone, Default)]
struct Visits {
    count: usize,
    kept: Vec<(Row, bool)>,
    last: VecDeque<(Row, bool)>,
}

struct Tracer<'a> {
    task: &'a Task<'a>,
    recursions: &'a Recursions,
    samples: &'a [Samples],
    positions: &'a FxHashMap<Site, usize>,
    rng: Rng,
    calls: Vec<Call>,
    visits: Vec<Visits>,
    is_tame: bool,
    /// The results of calls that change nothing, which are not run again.
    results: FxHashMap<(ProcedureId, Row), u128>,
}

/// Adds rows from runs on small inputs. Runs that reach new blocks are varied by later ones.
pub fn collect(
    task: &Task<'_>,
    recursions: &Recursions,
    constants: &[i128],
    samples: &mut [Samples],
) -> Result<(), Halt> {
    let harness = task.subject.program.entries[task.goal.entry].harness;
    let positions = samples.iter().enumerate().map(|(at, it)| (it.site, at)).collect();
    let mut machine = task.subject.interpreter().machine();
    machine.economise(FORMULA_WORK, BYTES_OF_INTEGERS);
    let mut seen = vec![FxHashSet::default(); samples.len()];
    let mut is_covered = vec![false; machine.visits().len()];
    let (mut rng, mut patterns, mut work) = (Rng::with_seed(1), Vec::new(), 0);
    for run in 0..RUNS {
        if !(task.keep_going)() {
            return Err(Halt::Interrupted);
        } else if work > STATEMENTS || samples.iter().all(|it| it.rows.len() >= MAX_ROWS) {
            break;
        }
        let pattern = rng.choice(&patterns).filter(|_| run % 3 > 0).cloned();
        let mut inputs = Inputs::new(rng.u64(..), constants, pattern.unwrap_or_default());
        let mut tracer = Tracer {
            task,
            recursions,
            samples,
            positions: &positions,
            rng: rng.fork(),
            calls: vec![Call { procedure: harness, start: None, loops: Vec::new() }],
            visits: vec![Visits::default(); samples.len()],
            is_tame: true,
            results: FxHashMap::default(),
        };
        machine.start(task.goal.entry);
        // Now and then a run is long, for the loops that come after a long one.
        let length =
            if run % 64 == FIRST_LONG_RUN { 16 * STATEMENTS_PER_RUN } else { STATEMENTS_PER_RUN };
        machine.watch(&mut inputs, length, &mut |machine, event| tracer.observe(machine, event));
        work += machine.work();
        let mut is_new = false;
        for (was_covered, &visits) in is_covered.iter_mut().zip(machine.visits()) {
            is_new |= visits > 0 && !std::mem::replace(was_covered, true);
        }
        for (position, visits) in tracer.visits.into_iter().enumerate() {
            let at_site = &mut samples[position];
            for (row, is_tame) in visits.kept.into_iter().chain(visits.last) {
                if at_site.rows.len() < MAX_ROWS && seen[position].insert(row.clone()) {
                    at_site.rows.push(row);
                    at_site.is_tame.push(is_tame);
                    is_new = true;
                }
            }
        }
        // With no choices, runs differ only in their length and in which states are kept.
        if inputs.given.is_empty() && !machine.has_memory_choices() && run >= FIRST_LONG_RUN {
            break;
        }
        patterns.extend(is_new.then_some(inputs.given));
    }
    Ok(())
}

impl Tracer<'_> {
    fn observe(&mut self, machine: &Machine<'_>, event: Event) -> Option<u128> {
        match event {
            Event::Call(procedure) => {
                let start = self.record(machine, Site::Call(procedure), None, None);
                let known = start.clone().and_then(|start| self.results.get(&(procedure, start)));
                if known.is_some() {
                    return known.copied();
                }
                self.calls.push(Call { procedure, start, loops: Vec::new() });
            }
            Event::Block(block) => self.enter(machine, block)?,
            Event::Return(result) => {
                let Call { procedure, start, .. } = self.calls.pop()?;
                self.record(machine, Site::Return(procedure), Some(start.as_ref()?), result);
                if self.recursions.0[&procedure].changed.is_empty() {
                    self.results.insert((procedure, start?), result?);
                }
            }
        }
        None
    }

    fn enter(&mut self, machine: &Machine<'_>, block: BlockId) -> Option<()> {
        let call = self.calls.last_mut()?;
        let (procedure, order) = (call.procedure, &self.task.subject.shape(call.procedure).order);
        let is_within = |head: BlockId| {
            order.loops[head].is_some_and(|it| (it.start..it.end).contains(&order.position[block]))
        };
        call.loops.retain(|&(head, _)| is_within(head));
        order.loops[block]?;
        let entry = call.loops.pop_if(|(head, _)| *head == block).map(|(_, entry)| entry);
        let row = self.record(machine, Site::Head(procedure, block), entry.as_ref(), None);
        self.calls.last_mut()?.loops.push((block, entry.or(row)?));
        Some(())
    }

    /// The `Earlier` columns are the first of `earlier`, in order. With none, they are as now.
    fn record(
        &mut self,
        machine: &Machine<'_>,
        site: Site,
        earlier: Option<&Row>,
        result: Option<u128>,
    ) -> Option<Row> {
        let position = *self.positions.get(&site)?;
        let (columns, visits) = (&self.samples[position].columns, &mut self.visits[position]);
        let mut earlier = earlier.map(|row| row.iter().copied());
        let values = columns.iter().map(|column| match (column.word, &mut earlier) {
            (Word::Earlier(_), Some(earlier)) => earlier.next(),
            (Word::Now(id) | Word::Earlier(id), _) => column.number(machine.read(id)),
            (Word::Result, _) => column.number(result?),
            (Word::Cell { .. }, _) => None,
        });
        let row: Row = values.collect::<Option<_>>()?;
        if let Some((previous, _)) = visits.last.back() {
            // Only unsigned words wrap, and one that has grown this large may be about to.
            self.is_tame &=
                columns.iter().zip(&row).zip(previous).all(|((column, &now), &before)| {
                    let Sort::Bits(width @ 32..) = column.sort else { return true };
                    column.is_signed || (now - before).abs() < 1 << (width - 10)
                });
        }
        visits.count += 1;
        if visits.count <= FIRST_OF_RUN || self.rng.usize(..visits.count) < 2 {
            visits.kept.push((row.clone(), self.is_tame));
        }
        visits.last.push_back((row.clone(), self.is_tame));
        if visits.last.len()
            > if matches!(site, Site::Return(_)) { LAST_RETURNS } else { LAST_OF_RUN }
        {
            visits.last.pop_front();
        }
        Some(row)
    }
}
