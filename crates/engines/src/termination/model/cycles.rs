//! The general state at the head of a cycle.
//!
//! A cycle's frame says what its rounds change. If a round changes more, the frame grows and the
//! entry must be executed again.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::{Repetition, Representation, VariableId};
use quod_logic::{Sort, Term};
use rustc_hash::FxHashMap;

use super::memory::{Cell, FIRST_ALLOCATED, Loaded, Node, Owner};
use super::ranges::Range;
use super::state::{RESULT, State, Value, modelled};
use super::walk::Walk;
use super::{Changing, Cycle};

#[derive(Default)]
pub struct Frames {
    pub of: FxHashMap<Repetition, Frame>,
    pub grew: bool,
}

#[derive(Clone, Default)]
pub struct Frame {
    /// Each with whether it is a pointer that may move to another object.
    pub variables: BTreeMap<VariableId, bool>,
    /// `None` stands for any object.
    pub written: BTreeSet<Option<Owner>>,
}

/// What the walk keeps of a cycle.
pub struct Head<'a> {
    /// The frame as it was on entry.
    pub frame: Frame,
    pub general: State<'a>,
    /// The states at the start of the next round.
    pub back: Vec<State<'a>>,
    /// How many objects had been allocated on entry.
    objects: usize,
    /// The cells whose next values are still to be read, each with its place among the changing.
    cells: Vec<(Cell, usize, bool)>,
}

impl Head<'_> {
    /// Whether the object was there on entry.
    pub fn has_seen(&self, object: u32) -> bool {
        object < FIRST_ALLOCATED + self.objects as u32
    }
}

impl<'a> Walk<'a> {
    /// Begins a cycle, and gives the state at the start of any of its rounds.
    pub fn open(&mut self, repetition: Repetition, mut entered: State<'a>) -> (usize, State<'a>) {
        let (index, frame) =
            (self.cycles.len(), self.frames.of.entry(repetition).or_default().clone());
        let first = self.values(&frame, &mut entered);
        let (epoch, mut general) = (self.symbols.next_epoch(), entered.clone());
        let mut changing = Vec::new();
        for (symbol, range, is_object) in self.generalise(&frame.variables, &mut general) {
            changing.push(Changing {
                symbol,
                first: first[changing.len()],
                next: symbol,
                range,
                is_object,
            });
        }
        let invariant = self.symbols.fresh(Sort::Bool);
        general.guard.push(invariant);
        general.memory =
            self.add_node(Node::Rounds { older: entered.memory, cycle: index, is_head: true });
        let is_named = |id: VariableId| {
            matches!(
                self.program.variables[id].shown,
                Some(Representation::Signed | Representation::Unsigned)
            ) && self.program.variables[id]
                .owner
                .is_none_or(|owner| Some(owner) == repetition.procedure())
        };
        let names = general.variables.iter().filter(|(id, _)| is_named(**id));
        self.cycles.push(Cycle {
            repetition,
            epoch,
            changing,
            entered: entered.guard(),
            round: Term::FALSE,
            invariant,
            summary: None,
            conditions: Vec::new(),
            checks: BTreeSet::new(),
            stops: Vec::new(),
            names: names.map(|(&id, value)| (value.term, id)).collect(),
            hints: self.hints(repetition, general.clone()),
        });
        let (back, cells, objects) = (Vec::new(), Vec::new(), self.objects.len());
        self.heads.push(Head { frame, general: general.clone(), back, objects, cells });
        self.active.push(index);
        self.symbols.is_in_cycle.set(true);
        (index, general)
    }

    fn hints(&self, repetition: Repetition, mut state: State<'a>) -> Vec<Term> {
        let Repetition::Loop(procedure, head) = repetition else { return Vec::new() };
        let mut hints = Vec::new();
        for known in self.task.ledger.invariants(self.task.goal.entry) {
            let facts = known.at.get(&(procedure, head)).into_iter().flatten();
            hints.extend(
                facts.map(|&fact| {
                    self.symbols.without_excess(state.evaluate(&known.terms, fact).term)
                }),
            );
        }
        hints
    }

    /// Ends a cycle, given the state at the start of the next round.
    pub fn close(&mut self, index: usize, back: Option<State<'a>>) {
        self.active.pop();
        self.symbols.is_in_cycle.set(!self.active.is_empty());
        self.heads[index].back.clear();
        let Some(mut back) = back else { return };
        self.widen_frame(index, &back);
        let next = self.values(&self.heads[index].frame, &mut back);
        let cycle = &mut self.cycles[index];
        cycle.changing.iter_mut().zip(next).for_each(|(changing, next)| changing.next = next);
        cycle.round = back.guard();
        self.heads[index].back.push(back);
    }

    /// Makes the frame cover the difference between the general state and `later`.
    pub fn widen_frame(&mut self, index: usize, later: &State<'a>) {
        let (repetition, general) = (self.cycles[index].repetition, &self.heads[index].general);
        for (&id, &value) in later.variables.iter().filter(|(id, _)| **id != RESULT) {
            let variable = &self.program.variables[id];
            let is_carried = match (repetition, variable.owner) {
                (Repetition::Recursion(own), Some(_)) => {
                    self.program.procedures[own].parameters.contains(&id)
                }
                _ => true,
            };
            let old = general.get(id, variable.sort);
            if is_carried && old != value {
                let frame = self.frames.of.entry(repetition).or_default();
                let before = frame.variables.get(&id).copied();
                let moves = before == Some(true) || old.object != value.object;
                self.frames.grew |= frame.variables.insert(id, moves) != Some(moves);
            }
        }
    }

    /// The terms for the variables of `frame`: for a pointer its offset, and its object if it moves.
    pub fn values(&self, frame: &Frame, state: &mut State<'a>) -> Vec<Term> {
        let mut values = Vec::new();
        for (&id, &moves) in &frame.variables {
            let sort = self.program.variables[id].sort;
            let value = state.get(id, sort);
            values.push(match modelled(sort) == sort {
                true => value.term,
                false => state.ranges.read(value.term, sort.width(), self.is_signed(id)),
            });
            values.extend(value.object.filter(|_| moves));
        }
        values
    }

    fn is_signed(&self, variable: VariableId) -> bool {
        self.program.variables[variable].shown != Some(Representation::Unsigned)
    }

    /// Gives new symbols to the variables, in the order of [`values`](Self::values).
    pub fn generalise(
        &self,
        variables: &BTreeMap<VariableId, bool>,
        state: &mut State<'a>,
    ) -> Vec<(Term, Option<Range>, bool)> {
        let mut symbols = Vec::new();
        let mut fresh = |sort: Sort, is_signed: bool, is_object: bool| {
            let range = (modelled(sort) != sort).then(|| Range::of_type(sort.width(), is_signed));
            let symbol = match range {
                Some(_) => self.symbols.changing(self.symbols.epoch(), sort.width(), is_signed),
                None => self.symbols.fresh(sort),
            };
            symbols.push((symbol, range, is_object));
            symbol
        };
        for (&id, &moves) in variables {
            let sort = self.program.variables[id].sort;
            let term = fresh(sort, self.is_signed(id), false);
            let object = if moves {
                Some(fresh(Sort::OBJECT, false, true))
            } else {
                state.get(id, sort).object
            };
            state.variables.insert(id, Value { term, object });
        }
        symbols
    }

    /// `None` stands for any object.
    pub fn note_write(&mut self, object: Option<Term>) {
        let targets = object.and_then(|object| self.targets(object));
        for cycle in self.active.clone() {
            // No other round can tell what this one writes to an object of its own.
            let is_older = |&&number: &&u32| self.heads[cycle].has_seen(number);
            let owners = match &targets {
                Some(targets) => {
                    targets.iter().filter(is_older).map(|&it| self.owner(it)).collect()
                }
                None => vec![None],
            };
            self.add_written(cycle, owners);
        }
    }

    pub fn add_written(&mut self, cycle: usize, owners: impl IntoIterator<Item = Option<Owner>>) {
        let frame = self.frames.of.entry(self.cycles[cycle].repetition).or_default();
        owners.into_iter().for_each(|owner| self.frames.grew |= frame.written.insert(owner));
    }

    pub fn may_write(&self, cycle: usize, object: Term) -> bool {
        let written = &self.heads[cycle].frame.written;
        let is_written =
            |number: u32| written.contains(&None) || written.contains(&self.owner(number));
        self.targets(object).map_or(!written.is_empty(), |it| it.into_iter().any(is_written))
    }

    /// Makes `cell`, which has the value `first` on entry, one of the cycle's changing values.
    pub fn changing_cell(&mut self, index: usize, cell: Cell, first: Loaded) -> Loaded {
        let (width, cycle) = (cell.access.width.into(), &mut self.cycles[index]);
        let is_signed = !first.1.is_within(&Range::of_type(width, false))
            || first.1.is_within(&Range::of_type(width, true));
        self.heads[index].cells.push((cell, cycle.changing.len(), is_signed));
        let mut add = |first: Term, width: u32, is_signed: bool, is_object: bool| {
            let (symbol, range) = (
                self.symbols.changing(cycle.epoch, width, is_signed),
                Some(Range::of_type(width, is_signed)),
            );
            cycle.changing.push(Changing { symbol, first, next: symbol, range, is_object });
            symbol
        };
        let (mut ranges, range) =
            (self.heads[index].general.ranges.clone(), Range::of_type(width, is_signed));
        ranges.learn(first.0.term, Some(first.1));
        let term = add(ranges.read(first.0.term, width, is_signed), width, is_signed, false);
        let object = first.0.object.map(|it| add(it, Sort::OBJECT.width(), false, true));
        (Value { term, object }, range)
    }

    /// Reads the next value of each changing cell, which may make more cells changing.
    pub fn follow_cells(&mut self) {
        while let Some((index, (cell, at, is_signed))) = self
            .heads
            .iter_mut()
            .enumerate()
            .find_map(|(index, head)| Some((index, head.cells.pop()?)))
        {
            let Some(memory) = self.heads[index].back.first().map(|back| back.memory) else {
                continue;
            };
            let (value, range) = self.read(memory, cell);
            let (ranges, changing) =
                (&mut self.heads[index].back[0].ranges, &mut self.cycles[index].changing);
            ranges.learn(value.term, Some(range));
            changing[at].next = ranges.read(value.term, cell.access.width.into(), is_signed);
            value.object.into_iter().for_each(|object| changing[at + 1].next = object);
        }
    }
}
