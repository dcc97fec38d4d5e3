//! What each statement does to a machine.

use std::rc::Rc;

use fastrand::Rng;
use quod_ir::{
    Access, Action, Annotation, Applied, Assumed, CheckId, Fill, Moment, Program, Property,
    Relation, Role, Type, object,
};
use quod_logic::Term;

use super::Simulator;
use super::evaluate::Memories;
use super::machine::Machine;
use super::memory::{Object, Value};

/// The most bytes that one statement may copy.
const MAX_COPIED: i64 = 1024;

pub enum Outcome {
    Done,
    /// An assumption has held.
    Passed,
    /// An assumption has failed, and other choices may meet it.
    Refused,
    Failed(CheckId),
}

pub fn is_choice(program: &Program, action: &Action) -> bool {
    match action {
        Action::Allocate { site, .. } => program.sites[*site].fill == Fill::Any,
        other => {
            matches!(other, Action::Havoc { .. } | Action::Annotation(Annotation::Overwrite { .. }))
        }
    }
}

fn cell_type(access: Access, is_pointer: bool) -> Option<Type> {
    let number = Type::Machine { bits: access.width, is_signed: false };
    (access.shift == 0).then_some(if is_pointer { Type::Pointer { align: 1 } } else { number })
}

impl Machine {
    /// `None` if the execution cannot go on.
    pub(super) fn perform(
        &mut self,
        simulator: &Simulator<'_>,
        action: &Action,
        rng: &mut Rng,
    ) -> Option<Outcome> {
        let program = simulator.program;
        let int = |this: &Self, term| i64::try_from(this.term(simulator, term).int()?).ok();
        let result = match *action {
            Action::Assign { value, .. } => self.term(simulator, value),
            Action::Havoc { target, .. } => self.choose(simulator, target, rng),
            Action::Assume { property, reason } => {
                return match (self.has(simulator, property)?, reason) {
                    (true, Assumed::Stated) => Some(Outcome::Passed),
                    (false, Assumed::Stated) => Some(Outcome::Refused),
                    (holds, Assumed::SwitchedOff) => holds.then_some(Outcome::Done),
                };
            }
            Action::Assert { check, property } => {
                return Some(if self.has(simulator, property)? {
                    Outcome::Done
                } else {
                    Outcome::Failed(check)
                });
            }
            Action::Call { target, callee, ref arguments } => {
                let arguments = arguments.iter().map(|&it| self.term(simulator, it)).collect();
                return self.enter(simulator, callee, arguments, target).map(|()| Outcome::Done);
            }
            Action::Allocate { size, site, .. } => {
                let object = match (int(self, size)?, program.sites[site].fill) {
                    (size, Fill::Zero) => Object::filled(size),
                    (size, fill) => Object::new(rng.u64(..), Some(size), fill != Fill::Unwritten),
                };
                self.next_object += 1;
                Rc::make_mut(&mut self.now.memory).insert(self.next_object, Rc::new(object));
                if program.sites[site].fill == Fill::Any {
                    self.scramble_result(simulator, self.next_object, rng);
                }
                Value::Pointer(self.next_object, 0)
            }
            Action::Release { pointer } => {
                let (number, _) = self.pointer(simulator, pointer)?;
                *self.object_mut(number) = Object::filled(0);
                Value::Unknown
            }
            Action::Load { target, pointer, access } => {
                let ty = cell_type(access, program.variables[target].sort.is_pointer())?;
                let (object, offset) = self.pointer(simulator, pointer)?;
                self.world.load(&self.now.memory, object, offset, ty).read_as(ty)
            }
            Action::Store { pointer, value, access } => {
                let ty = cell_type(access, program.terms.sort(value).is_pointer())?;
                self.store(
                    simulator,
                    self.pointer(simulator, pointer)?,
                    ty,
                    self.term(simulator, value),
                );
                Value::Unknown
            }
            Action::Copy { to, from, size } => {
                let size = int(self, size).filter(|&it| it <= MAX_COPIED)?;
                self.copy(
                    simulator,
                    self.pointer(simulator, to)?,
                    self.pointer(simulator, from)?,
                    size,
                );
                Value::Unknown
            }
            Action::Fill { to, byte, size } => {
                let ((number, start), byte) = (self.pointer(simulator, to)?, int(self, byte)?);
                let (bytes, object) =
                    (start..start.checked_add(int(self, size)?)?, self.object_mut(number));
                object.cells.retain(|offset, _| !bytes.contains(offset));
                object.runs.retain(|it| it.0 != bytes);
                object.runs.push((bytes, byte as u8));
                Value::Unknown
            }
            Action::SizeOf { pointer, .. } => {
                let object = self.now.memory.get(&self.pointer(simulator, pointer)?.0);
                object.and_then(|it| it.size).map(i128::from).into()
            }
            Action::Compare { relation, left, right, .. } => {
                let (left, right) =
                    (self.pointer(simulator, left)?, self.pointer(simulator, right)?);
                Value::Int(match relation {
                    Relation::Equal => (left == right).into(),
                    Relation::Less => (left < right).into(),
                    Relation::Distance => i128::from(left.1) - i128::from(right.1),
                })
            }
            Action::Annotation(ref annotation) => {
                return self.annotation(simulator, annotation, rng);
            }
            Action::Clobber { .. } | Action::Print { .. } => Value::Unknown,
            Action::AddressOf { .. } | Action::FromAddress { .. } => Value::Unknown,
        };
        if let Some(target) = action.target() {
            self.set(simulator, target, result);
        }
        Some(Outcome::Done)
    }

    fn pointer(&self, simulator: &Simulator<'_>, term: Term) -> Option<(u32, i64)> {
        match self.term(simulator, term) {
            Value::Pointer(object, offset) => Some((object, offset)),
            Value::Int(0) => Some((object::NULL, 0)),
            _ => None,
        }
    }

    fn has(&self, simulator: &Simulator<'_>, property: Property) -> Option<bool> {
        match property {
            Property::Holds(condition) => self.term(simulator, condition).truth(),
            Property::Accessible { pointer, size, .. } => {
                let (object, start) = self.pointer(simulator, pointer)?;
                let end = start.saturating_add(self.term(simulator, size).int()?.try_into().ok()?);
                Some(self.world.is_valid(&self.now.memory, object, start..end))
            }
            Property::Written { pointer, .. } => {
                let (object, offset) = self.pointer(simulator, pointer)?;
                Some(self.now.memory.get(&object).is_none_or(|it| it.has_written(offset)))
            }
            Property::Freeable(_) => Some(true),
        }
    }

    pub(super) fn copy(
        &mut self,
        simulator: &Simulator<'_>,
        to: (u32, i64),
        from: (u32, i64),
        size: i64,
    ) {
        let (memory, word) = (self.now.memory.clone(), num_integer::gcd(simulator.word_size, size));
        let ty = Type::Machine { bits: 8 * word as u8, is_signed: false };
        let mut done = 0;
        while done < size {
            let at = from.1.wrapping_add(done);
            let cell = memory.get(&from.0).and_then(|it| it.cells.get(&at)).cloned();
            let cell =
                cell.unwrap_or_else(|| (word as u8, self.world.load(&memory, from.0, at, ty)));
            let length = i64::from(cell.0);
            self.object_mut(to.0).cells.insert(to.1.wrapping_add(done), cell);
            done += length;
            simulator.spend(4);
        }
    }

    fn annotation(
        &mut self,
        simulator: &Simulator<'_>,
        annotation: &Annotation,
        rng: &mut Rng,
    ) -> Option<Outcome> {
        match *annotation {
            Annotation::Snapshot(id) => {
                self.call.snapshots.retain(|it| it.0 != id);
                self.call.snapshots.push((id, self.now.memory.clone()));
            }
            Annotation::Evaluate { target, ref formula } => {
                self.set(simulator, target, self.applied(simulator, formula, false));
            }
            Annotation::Overwrite { ref frame, .. } => self.overwrite(simulator, frame, rng)?,
            Annotation::Judge { role: Role::Given, .. } if self.call.depth > 0 => {}
            Annotation::Judge { ref formula, role } => {
                let is_precondition = matches!(role, Role::Precondition | Role::Given);
                let is_false = self.applied(simulator, formula, is_precondition) == Value::Int(0);
                return match (role.check(), is_false) {
                    (Some(check), true) => Some(Outcome::Failed(check)),
                    (Some(_), false) => Some(Outcome::Done),
                    // A new world has other arrays too.
                    (None, true) => (!is_precondition).then_some(Outcome::Refused),
                    (None, false) => Some(Outcome::Passed),
                };
            }
        }
        Some(Outcome::Done)
    }

    pub(super) fn arguments(&self, simulator: &Simulator<'_>, applied: &Applied) -> Vec<Value> {
        let ty = |nth| simulator.theory.parameter_type(applied.function, nth);
        let values = applied.arguments.iter().map(|&it| self.term(simulator, it));
        values.enumerate().map(|(nth, value)| value.read_as(ty(nth))).collect()
    }

    fn applied(&self, simulator: &Simulator<'_>, applied: &Applied, is_demanding: bool) -> Value {
        let mut memories: Memories<'_> = [&self.now.memory; 4];
        for (memory, moment) in memories.iter_mut().zip(&applied.moments) {
            let mut snapshots = self.call.snapshots.iter();
            if let Some(snapshot) = snapshots.find(|it| Moment::Snapshot(it.0) == *moment) {
                *memory = &snapshot.1;
            }
        }
        let mut evaluator = self.evaluator(simulator);
        evaluator.is_demanding = is_demanding;
        evaluator.apply(applied.function, self.arguments(simulator, applied), &memories)
    }
}
