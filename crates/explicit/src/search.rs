//! One breadth-first search. The cores expand a batch of states together, and one then stores what is new.

use std::sync::atomic::Ordering;
use std::time::Instant;

use quod_model::CheckId;
use quod_model::outcome::{Counterexample, Exploration, Obstacle, Status};
use quod_model::schedule::Schedule;
use rayon::prelude::*;

use crate::cycles::{Edge, Graph};
use crate::expansion::{Chunk, Expander, Notes};
use crate::layout::Growth;
use crate::store::{self, MAX_STATES, NO_STATE, StateId, Store};
use crate::witness::Witness;
use crate::{ENGINE, Engine, Job};

const CHUNKS: usize = 16;
const MAX_CHUNK: usize = 256;
/// A batch of fewer states is not worth sharing.
const MIN_SHARED: usize = 128;
/// Cycles are looked for each time the states have grown by this factor, and at the end.
const CYCLE_INTERVAL: usize = 4;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub states: usize,
    /// When to give way to other searches, if the data may have no bound.
    pub share: Option<Instant>,
    pub reduces: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// It has seen every state.
    Complete,
    /// Its bounds have stopped it, and wider ones might let it finish.
    Paused,
    /// It can do no more, or no more is wanted.
    Over,
}

pub struct Search<'a> {
    engine: &'a Engine<'a>,
    job: &'a Job,
    expander: Expander<'a>,
    store: Store,
    graph: Graph,
    chunks: Vec<Chunk>,
    /// The states before this one have been expanded.
    next: usize,
    /// The first state that is further from the start than `next` is.
    level_end: usize,
    /// The checks that it has not yet refuted.
    wanted: Vec<CheckId>,
    notes: Notes,
    figures: Exploration,
}

impl<'a> Search<'a> {
    /// It is an error if the data outgrows its place. The obstacles are what it had to leave out.
    pub fn run(
        engine: &'a Engine<'a>,
        job: &'a Job,
        bounds: Bounds,
        is_wanted: &dyn Fn(CheckId) -> bool,
        show: &dyn Fn(Exploration),
    ) -> Result<(End, Vec<Obstacle>), Growth> {
        let wanted: Vec<_> = job.checks.iter().copied().filter(|&it| is_wanted(it)).collect();
        if wanted.is_empty() || !(engine.settings.keep_going)() {
            return Ok((End::Over, Vec::new()));
        }
        let expander = Expander::new(engine.model, &engine.widths, job, bounds.reduces);
        let mut notes = Notes::default();
        if let Some(&cell) = engine.widths.guesses.first() {
            notes.hinder(Obstacle::AnyStart(engine.model.name_of(cell)));
        }
        let mut search = Self {
            store: Store::new(expander.machine.layout.words),
            figures: Exploration { is_reduced: expander.is_reduced(), ..Exploration::default() },
            chunks: (0..CHUNKS).map(|_| Chunk::default()).collect(),
            graph: Graph::default(),
            next: 0,
            level_end: 0,
            engine,
            job,
            expander,
            wanted,
            notes,
        };
        let end = match search.start(bounds)? {
            Some(end) => end,
            None => search.explore(bounds, is_wanted, show)?,
        };
        let end = if end == End::Complete && !search.notes.obstacles.is_empty() {
            End::Over
        } else {
            end
        };
        show(Exploration {
            is_complete: end == End::Complete,
            states: search.store.len(),
            ..search.figures
        });
        Ok((end, search.notes.obstacles))
    }

    /// Why it must not go on, if it must not.
    fn interruption(&self, bounds: Bounds) -> Option<End> {
        let has_had_its_share = || {
            self.engine.board.has_grown.load(Ordering::Relaxed)
                && bounds.share.is_some_and(|it| Instant::now() > it)
        };
        if self.wanted.is_empty() || !(self.engine.settings.keep_going)() {
            Some(End::Over)
        } else {
            (self.store.len() > bounds.states || has_had_its_share()).then_some(End::Paused)
        }
    }

    /// Gives whether there is room for so many more states and edges.
    fn reserve(&mut self, states: usize, edges: usize) -> bool {
        let chunks: usize = self.chunks.iter().map(Chunk::bytes).sum();
        let bytes =
            self.store.bytes_with(states) + self.graph.bytes() + size_of::<Edge>() * edges + chunks;
        let has_room = bytes <= self.engine.settings.memory
            && self.store.len() + states <= MAX_STATES
            && self.store.reserve(states).is_ok()
            && self.graph.reserve(edges) == Some(Ok(()));
        match has_room {
            true => self.figures.bytes = self.figures.bytes.max(bytes),
            false => self.notes.hinder(Obstacle::Memory(self.engine.settings.memory)),
        }
        has_room
    }

    /// Stores the first states. Gives an end if it could not store them all.
    fn start(&mut self, bounds: Bounds) -> Result<Option<End>, Growth> {
        let (mut registers, words) =
            (self.expander.machine.registers(), self.expander.machine.layout.words);
        loop {
            match self.expander.machine.set_up(&mut registers) {
                Ok(()) if !self.reserve(1, 0) => return Ok(Some(End::Over)),
                Ok(()) => drop(self.store.insert(
                    &registers.next[..words],
                    store::tag(&registers.next[..words]),
                    NO_STATE,
                )),
                Err(stop) => self.expander.note(&mut self.notes, stop, NO_STATE),
            }
            self.expander.note_samples(&mut self.notes, &mut registers);
            self.act_on_notes()?;
            if !registers.choices.advance() {
                self.level_end = self.store.len();
                return Ok(None);
            } else if let end @ Some(_) = self.interruption(bounds) {
                return Ok(end);
            }
        }
    }

    fn explore(
        &mut self,
        bounds: Bounds,
        is_wanted: &dyn Fn(CheckId) -> bool,
        show: &dyn Fn(Exploration),
    ) -> Result<End, Growth> {
        let (mut size, mut cycles_due, mut look_due) = (1, 1 << 10, 0);
        let end = loop {
            if self.next == self.store.len() {
                break End::Complete;
            }
            // A deep, narrow search has many tiny batches, which cost less than a look round.
            if self.next >= look_due || size < MAX_CHUNK {
                look_due = self.next + MIN_SHARED;
                show(Exploration { states: self.store.len(), ..self.figures });
                self.wanted.retain(|&it| is_wanted(it));
                if let Some(end) = self.interruption(bounds) {
                    break end;
                }
            }
            let Some(done) = self.batch(size)? else { break End::Over };
            size = if done < size { done.div_ceil(2) } else { MAX_CHUNK.min(2 * size) };
            if self.next >= cycles_due && self.next < self.store.len() {
                cycles_due = CYCLE_INTERVAL * self.next;
                self.look_for_cycle();
            }
        };
        Ok(if self.look_for_cycle() { end } else { End::Over })
    }

    /// Expands chunks of `size` states. Gives how many the first chunk that ended early has done, or
    /// else `size`; or `None` if memory has run out.
    fn batch(&mut self, size: usize) -> Result<Option<usize>, Growth> {
        let (first, count) = (self.next, (self.store.len() - self.next).min(size * CHUNKS));
        let each =
            if count < MIN_SHARED && size == MAX_CHUNK { count } else { count.div_ceil(CHUNKS) };
        let range = |number: usize| {
            (first + number * each) as StateId..(first + count.min((number + 1) * each)) as StateId
        };
        let (used, expander, store) = (count.div_ceil(each), &self.expander, &self.store);
        let expand =
            |(number, chunk): (usize, &mut Chunk)| expander.expand(store, range(number), chunk);
        match &mut self.chunks[..used] {
            [only] => expand((0, only)),
            chunks => chunks.par_iter_mut().enumerate().for_each(expand),
        }
        let mut done = None;
        for number in 0..used {
            let notes = std::mem::take(&mut self.chunks[number].notes);
            if done.is_some() {
                continue;
            }
            notes.obstacles.into_iter().for_each(|it| self.notes.hinder(it));
            (self.notes.failures, self.notes.growth) = (notes.failures, notes.growth);
            self.act_on_notes()?;
            if !self.reserve(self.chunks[number].unknown, self.chunks[number].labels.len()) {
                return Ok(None);
            }
            self.commit(number);
            done = Some(self.chunks[number].ends.len()).filter(|&it| it < range(number).len());
        }
        Ok(Some(done.unwrap_or(size)))
    }

    fn commit(&mut self, number: usize) {
        let (chunk, words) = (&self.chunks[number], self.expander.machine.layout.words);
        let unknown = chunk.found.iter().filter(|it| it.1 == NO_STATE);
        std::hint::black_box(unknown.fold(0, |all, it| all ^ self.store.touch(it.0)));
        let mut start = 0;
        for &(end, idle) in &chunk.ends {
            if self.next == self.level_end {
                (self.level_end, self.figures.depth) = (self.store.len(), self.figures.depth + 1);
            }
            for at in start..end as usize {
                let (tag, mut target) = chunk.found[at];
                if target == NO_STATE {
                    target = self.store.insert(
                        &chunk.successors[at * words..][..words],
                        tag,
                        self.next as StateId,
                    );
                }
                if let Some(&Some(label)) = chunk.labels.get(at) {
                    self.graph.add(Edge { target, label });
                }
            }
            if let Some(watcher) = &self.expander.watcher {
                self.graph.end_state(watcher.acceptance.is_fair().then_some(idle));
            }
            (start, self.next) = (end as usize, self.next + 1);
        }
        self.figures.transitions += chunk.found.len() as u64;
    }

    fn act_on_notes(&mut self) -> Result<(), Growth> {
        if let Some(growth) = self.notes.growth {
            return Err(growth);
        }
        for failure in std::mem::take(&mut self.notes.failures) {
            if self.wanted.contains(&failure.check) {
                let is_shortest = !self.figures.is_reduced && self.notes.obstacles.is_empty();
                self.refute(failure.check, self.witness().of_failure(failure), is_shortest);
            }
        }
        Ok(())
    }

    /// Gives whether it could look at all that has been expanded.
    fn look_for_cycle(&mut self) -> bool {
        let keep_going = self.engine.settings.keep_going;
        let Some(watcher) = self.expander.watcher.as_ref().filter(|_| !self.wanted.is_empty())
        else {
            return true;
        };
        let Ok(found) = self.graph.lasso(&watcher.acceptance, self.store.len(), keep_going) else {
            return false;
        };
        if let Some((first, edges)) = found {
            self.refute(self.job.checks[0], self.witness().of_lasso(first, &edges), false);
        }
        true
    }

    fn witness(&self) -> Witness<'_> {
        Witness {
            machine: &self.expander.machine,
            store: &self.store,
            guesses: &self.engine.widths.guesses,
        }
    }

    fn refute(&mut self, check: CheckId, schedule: Option<Schedule>, is_shortest: bool) {
        self.wanted.retain(|&it| it != check);
        match schedule.and_then(|it| Counterexample::replay(self.engine.model, check, it)) {
            Some(mut counterexample) => {
                counterexample.is_shortest = is_shortest;
                self.engine.board.post(check, Status::Refuted { engine: ENGINE, counterexample });
            }
            None => self.notes.hinder(Obstacle::NotReplayed),
        }
    }
}
