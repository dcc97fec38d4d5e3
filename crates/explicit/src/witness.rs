//! From stored states back to the moves between them, which are found again rather than kept.

use quod_model::Cell;
use quod_model::schedule::{Move, Schedule};

use crate::cycles::Edge;
use crate::expansion::Failure;
use crate::machine::{Machine, Stop, Transition};
use crate::store::{NO_STATE, StateId, Store};

pub struct Witness<'a> {
    pub machine: &'a Machine<'a>,
    pub store: &'a Store,
    pub guesses: &'a [Cell],
}

/// The next state, or why there is none.
type Ended<'s> = Result<&'s [u64], Stop>;

impl Witness<'_> {
    pub fn of_failure(&self, Failure { check, state, is_of_step }: Failure) -> Option<Schedule> {
        let fails = |ended: Ended| matches!(ended, Err(Stop::Failed(it)) if it == check);
        if state == NO_STATE {
            return self.start(fails);
        }
        let mut schedule = self.path_to(state)?;
        if is_of_step {
            schedule.moves.push(self.find_move(state, |_, ended| fails(ended))?);
        }
        Some(schedule)
    }

    pub fn of_lasso(&self, first: StateId, edges: &[Edge]) -> Option<Schedule> {
        let (mut schedule, mut from) = (self.path_to(first)?, first);
        schedule.cycle = Some(schedule.moves.len());
        for &Edge { target, label } in edges {
            schedule.moves.extend(self.find_move(from, |it, ended| {
                it.movers() == label.movers() && self.is(ended, target)
            }));
            from = target;
        }
        Some(schedule)
    }

    /// Whatever the automaton's state.
    fn is(&self, ended: Ended, id: StateId) -> bool {
        let (field, state) = (self.machine.layout.watcher, self.store.state(id));
        let kept = |at: usize| {
            if at == field.word as usize { !(field.mask << field.shift) } else { u64::MAX }
        };
        ended.is_ok_and(|next| {
            state.iter().zip(next).enumerate().all(|(at, (a, b))| (a ^ b) & kept(at) == 0)
        })
    }

    /// Where nothing can move, only the automaton does, and no move is found.
    fn path_to(&self, last: StateId) -> Option<Schedule> {
        let path = self.store.path_to(last);
        let moves = path
            .windows(2)
            .filter_map(|pair| self.find_move(pair[0], |_, ended| self.is(ended, pair[1])));
        Some(Schedule { moves: moves.collect(), ..self.start(|ended| self.is(ended, path[0]))? })
    }

    fn start(&self, is_it: impl Fn(Ended) -> bool) -> Option<Schedule> {
        let mut registers = self.machine.registers();
        while !is_it(self.machine.set_up(&mut registers).map(|()| &registers.next[..])) {
            registers.choices.advance().then_some(())?;
        }
        let mut guessed = registers.choices.values();
        let setup = guessed.split_off(self.guesses.len());
        Some(Schedule {
            start: self.guesses.iter().copied().zip(guessed).collect(),
            setup,
            ..Schedule::default()
        })
    }

    fn find_move(&self, from: StateId, is_it: impl Fn(&Transition, Ended) -> bool) -> Option<Move> {
        let (mut registers, mut found) = (self.machine.registers(), None);
        for process in self.machine.model.processes.ids() {
            self.machine.moves(
                process,
                self.store.state(from),
                &mut registers,
                &mut |transition, ended, registers| {
                    if found.is_none() && is_it(transition, ended.map(|()| &registers.next[..])) {
                        found = Some(Move {
                            process,
                            step: transition.number,
                            choices: registers.choices.values(),
                        });
                    }
                    found.is_none()
                },
            );
        }
        found
    }
}
