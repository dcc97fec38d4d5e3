//! The successors of a run of states. This is the part of a search that is shared among the cores,
//! so it only reads the store.

use std::ops::Range;

use quod_model::automaton::Automaton;
use quod_model::outcome::Obstacle;
use quod_model::{CheckId, LocationId, Model, ProcessId, Table};

use crate::cycles::{Acceptance, Label};
use crate::layout::{Growth, Layout, Widths};
use crate::machine::{Machine, Node, Registers, Stop, Transition};
use crate::store::{self, NO_STATE, StateId, Store};
use crate::{Job, reduction};

/// The words of one state's successors.
const MAX_WORDS: usize = 1 << 21;
/// A chunk ends early once it has so many words, or has taken so many rounds.
const ENOUGH: usize = 1 << 17;

pub struct Expander<'a> {
    pub machine: Machine<'a>,
    widths: &'a Widths,
    invariants: Vec<(CheckId, Node)>,
    pub watcher: Option<Watcher<'a>>,
    /// The processes that have a safe location, with what must hold at each of those.
    safe: Vec<(ProcessId, Table<LocationId, Option<Node>>)>,
}

pub struct Watcher<'a> {
    automaton: &'a Automaton,
    check: CheckId,
    atoms: Vec<Node>,
    pub acceptance: Acceptance,
}

/// What was met beside successors.
#[derive(Default)]
pub struct Notes {
    /// The first for each check.
    pub failures: Vec<Failure>,
    pub obstacles: Vec<Obstacle>,
    pub growth: Option<Growth>,
}

#[derive(Clone, Copy)]
pub struct Failure {
    pub check: CheckId,
    /// `NO_STATE` for the set-up.
    pub state: StateId,
    /// Whether a step from the state fails, and not the state itself.
    pub is_of_step: bool,
}

#[derive(Default)]
pub struct Chunk {
    pub successors: Vec<u64>,
    /// For each successor: its tag, and its number if the store has it.
    pub found: Vec<(u32, StateId)>,
    /// For each, under a watcher: its label, if it may be on an accepting cycle.
    pub labels: Vec<Option<Label>>,
    /// For each state that was expanded: where its successors end, and the processes that cannot move.
    pub ends: Vec<(u32, u64)>,
    pub unknown: usize,
    pub notes: Notes,
    registers: Registers,
    /// Under a watcher: the model's own successors of one state, and who moves to each.
    plain: Vec<u64>,
    movers: Vec<[Option<ProcessId>; 2]>,
}

impl Notes {
    fn fail(&mut self, check: CheckId, state: StateId, is_of_step: bool) {
        if self.failures.iter().all(|it| it.check != check) {
            self.failures.push(Failure { check, state, is_of_step });
        }
    }

    pub fn hinder(&mut self, obstacle: Obstacle) {
        if !self.obstacles.contains(&obstacle) {
            self.obstacles.push(obstacle);
        }
    }
}

impl Chunk {
    pub fn bytes(&self) -> usize {
        8 * (self.successors.capacity()
            + self.found.capacity()
            + self.labels.capacity()
            + self.plain.capacity())
    }
}

impl<'a> Expander<'a> {
    pub fn new(model: &'a Model, widths: &'a Widths, job: &'a Job, reduces: bool) -> Self {
        let layout =
            Layout::new(model, widths, job.watcher.as_ref().map_or(1, |it| it.states.len()));
        let machine = Machine::new(model, layout, &widths.guesses);
        let fair =
            model.processes.iter().filter(|it| it.1.is_fair).fold(0, |all, it| all | it.0.bit());
        let watcher = job.watcher.as_ref().map(|automaton| Watcher {
            automaton,
            check: job.checks[0],
            atoms: automaton.atoms.iter().map(|it| machine.node(it)).collect(),
            acceptance: Acceptance::new(automaton, fair),
        });
        let mut safe = Vec::new();
        // `next` counts steps, which reduction does not keep.
        if reduces && !job.has_next && model.processes.len() > 1 {
            let atoms = job
                .invariants
                .iter()
                .map(|it| &it.1)
                .chain(job.watcher.iter().flat_map(|it| &it.atoms));
            let is_fair = fair != 0 && job.watcher.as_ref().is_some_and(|it| !it.is_finitary);
            let all = reduction::safe_locations(model, atoms, is_fair);
            let some = all.iter().filter(|it| it.1.values().any(Option::is_some));
            safe.extend(
                some.map(|(id, it)| (id, it.map(|it| it.as_ref().map(|it| machine.node(it))))),
            );
        }
        let invariants =
            job.invariants.iter().map(|(check, it)| (*check, machine.node(it))).collect();
        Self { machine, widths, invariants, watcher, safe }
    }

    pub fn is_reduced(&self) -> bool {
        !self.safe.is_empty()
    }

    #[cold]
    pub fn note(&self, notes: &mut Notes, stop: Stop, state: StateId) {
        let variables = &self.machine.model.variables;
        match stop {
            Stop::Excluded => {}
            Stop::Failed(Model::UNDEFINED) => notes.hinder(Obstacle::Undefined),
            Stop::Failed(check) => notes.fail(check, state, true),
            Stop::Grows(growth) if self.widths.can_grow(growth) => {
                notes.growth = notes.growth.or(Some(growth))
            }
            Stop::Grows(Growth::Unset(it, _)) => {
                notes.hinder(Obstacle::AnyStart(variables[it].name.clone()))
            }
            Stop::Grows(Growth::Value(it, _) | Growth::Index(it, _)) => {
                notes.hinder(Obstacle::TooLarge(Some(variables[it].name.clone())))
            }
            Stop::Overflow => notes.hinder(Obstacle::TooLarge(None)),
            Stop::LongStep => notes.hinder(Obstacle::LongStep),
        }
    }

    pub fn note_samples(&self, notes: &mut Notes, registers: &mut Registers) {
        if let Some(variable) = registers.sampled.take() {
            notes.hinder(Obstacle::AnyValue(self.machine.model.variables[variable].name.clone()));
        }
    }

    /// It may stop before the end of `states`, though never before the first.
    pub fn expand(&self, store: &Store, states: Range<StateId>, chunk: &mut Chunk) {
        chunk.successors.clear();
        chunk.labels.clear();
        chunk.ends.clear();
        if chunk.registers.next.is_empty() {
            chunk.registers = self.machine.registers();
        }
        let (words, mut rounds) = (self.machine.layout.words, 0);
        for id in states {
            let idle = match &self.watcher {
                None => self.visit(id, store.state(id), chunk),
                Some(watcher) => self.watch(watcher, id, store.state(id), chunk),
            };
            chunk.ends.push((chunk.successors.len() as u32 / words as u32, idle));
            rounds += std::mem::take(&mut chunk.registers.rounds) as usize;
            if chunk.successors.len().max(rounds) > ENOUGH || chunk.notes.growth.is_some() {
                break;
            }
        }
        self.note_samples(&mut chunk.notes, &mut chunk.registers);
        chunk.found.clear();
        chunk
            .found
            .extend(chunk.successors.chunks_exact(words).map(|it| (store::tag(it), NO_STATE)));
        // These reads do not wait for each other, so their misses of the cache overlap.
        std::hint::black_box(chunk.found.iter().fold(0, |all, it| all ^ store.touch(it.0)));
        for (state, (tag, id)) in chunk.successors.chunks_exact(words).zip(&mut chunk.found) {
            *id = store.find(state, *tag).unwrap_or(NO_STATE);
        }
        chunk.unknown = chunk.found.iter().filter(|it| it.1 == NO_STATE).count();
    }

    fn visit(&self, id: StateId, state: &[u64], chunk: &mut Chunk) -> u64 {
        let Chunk { successors, notes, registers, .. } = chunk;
        for (check, formula) in &self.invariants {
            match self.machine.value(formula, state) {
                Ok(0) | Err(Stop::Failed(_)) => notes.fail(*check, id, false),
                Ok(_) => {}
                Err(stop) => self.note(notes, stop, id),
            }
        }
        if !self.successors(id, state, (registers, notes), successors, |_| {})
            && !self.machine.may_rest(state)
        {
            notes.fail(Model::DEADLOCK, id, false);
        }
        0
    }

    /// Appends those of an ample set, if there is one, and otherwise all. Gives whether any step is enabled.
    #[inline]
    fn successors(
        &self,
        id: StateId,
        state: &[u64],
        (registers, notes): (&mut Registers, &mut Notes),
        successors: &mut Vec<u64>,
        mut taken: impl FnMut(&Transition),
    ) -> bool {
        let (machine, start) = (&self.machine, successors.len());
        let mut take = |process, successors: &mut Vec<u64>| {
            machine.moves(process, state, registers, &mut |transition, ended, registers| {
                match ended {
                    Ok(()) => {
                        successors.extend(registers.next[..state.len()].iter().copied());
                        taken(transition);
                    }
                    Err(stop) => self.note(notes, stop, id),
                }
                successors.len() - start < MAX_WORDS
            })
        };
        for (process, conditions) in &self.safe {
            let condition = conditions[machine.location(*process, state)].as_ref();
            // Steps that all fail, or are all assumed away, would hide what the others can do.
            if condition.is_some_and(|it| matches!(machine.value(it, state), Ok(1)))
                && take(*process, successors)
                && successors.len() > start
            {
                return true;
            }
        }
        machine.model.processes.ids().fold(false, |any, process| take(process, successors) | any)
    }

    /// The automaton reads `state`, and the model moves on. Gives the processes that cannot move.
    fn watch(
        &self,
        Watcher { automaton, check, atoms, acceptance }: &Watcher,
        id: StateId,
        state: &[u64],
        chunk: &mut Chunk,
    ) -> u64 {
        let (Chunk { successors, labels, notes, registers, plain, movers, .. }, field) =
            (chunk, self.machine.layout.watcher);
        let truth = atoms.iter().enumerate().try_fold(0, |all, (at, it)| {
            Ok(all | u64::from(self.machine.value(it, state)? != 0) << at)
        });
        let Ok(truth) = truth.map_err(|stop| self.note(notes, stop, id)) else { return 0 };
        let own = field.code(state) as usize;
        let open = automaton.states[own].iter().enumerate().filter(|it| it.1.is_open(truth));
        if open.clone().any(|it| Some(it.1.target) == automaton.settled) {
            notes.fail(*check, id, false);
            return 0;
        } else if open.clone().next().is_none() {
            return 0;
        }
        plain.clear();
        movers.clear();
        if !self.successors(id, state, (registers, notes), plain, |it| {
            movers.push([Some(it.process), it.partner])
        }) {
            plain.extend(state);
            movers.push([None; 2]);
        }
        let mut may_recur = false;
        for (at, edge) in open {
            let (number, first) = (acceptance.number(own, at), successors.len());
            successors.extend(&*plain);
            successors[first..]
                .chunks_exact_mut(state.len())
                .for_each(|it| field.put(it, edge.target as u64));
            labels.extend(movers.iter().map(|&it| Some(Label::new(number?, it))));
            may_recur |= number.is_some();
        }
        if may_recur && acceptance.is_fair() { !self.machine.movers(state) } else { 0 }
    }
}
