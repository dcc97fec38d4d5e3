//! The symbolic side of each statement.

use quod_interpreter::Ending;
use quod_ir::*;
use quod_ledger::ObjectSource;
use quod_logic::{BinaryOp, Kind, Sort, Term, UnaryOp, pointer_parts, signed};

use super::{Aim, Frame, RootPointer, Tracer};
use crate::guidance::Prospect;
use crate::symbols::Slot;

/// A load at an index that depends on choices keeps that, in an array of up to this many elements.
pub const MAX_ELEMENTS: u64 = 64;

impl Tracer<'_, '_> {
    pub(super) fn statement(&mut self, action: &Action) -> Option<Ending> {
        let (mut operands, mut values) = (Vec::new(), Vec::new());
        action.for_each_term(|term| operands.push(self.instance(term)));
        if !matches!(action, Action::Assign { .. } | Action::Call { .. } | Action::Annotation(_)) {
            action.for_each_term(|term| values.push(self.machine.value_of(term)));
        }
        let name = self.machine.next_name();
        let ending = self.pass();
        match *action {
            Action::Assume { property, .. } | Action::Assert { property, .. } => {
                let holds = self.property(property, &operands, &values);
                self.judge(action.check(), holds, ending);
                if let Some(check) = action.check().filter(|_| holds == Some(Term::TRUE)) {
                    self.note_margin(check, property, &values);
                }
            }
            Action::Annotation(ref annotation) => self.annotation(annotation, operands, ending),
            _ if ending.is_some() => {}
            Action::Call { callee, .. } => {
                let Frame { procedure, block, index, .. } = *self.frame();
                let mut after = self.setting.guidance.from(procedure, block, index + 1);
                after.union_with(&self.frame().after);
                let parameters = self.program.procedures[callee].parameters.iter().copied();
                self.enter(callee, parameters.zip(operands).collect(), after);
                return None;
            }
            Action::Havoc { target, input } if self.program.variables[target].sort.is_pointer() => {
                let is_null = pointer_parts(self.machine.read(target)).0 <= object::CALLER_NULL;
                self.trace.sites.insert(name.clone(), ObjectSource::Input(input));
                let position = self.player.position;
                self.trace.roots.push(RootPointer { name, input, position, is_null });
                self.assign(target, None);
            }
            Action::Allocate { target, site, .. } => {
                if self.program.sites[site].fill == Fill::Caller {
                    self.trace.sites.insert(name, ObjectSource::Site(site, 0));
                }
                self.memory.sizes.insert(pointer_parts(self.machine.read(target)).0, operands[0]);
                self.may_leak |= self.program.sites[site].leak.is_some_and(|leak| self.meet(leak));
                self.assign(target, None);
            }
            _ => {
                let term = self.effect(action, &operands, &values);
                if let Some(target) = action.target() {
                    self.assign(target, term);
                    self.mark(target, term.map(|holds| [holds; 2]));
                }
            }
        }
        if ending.is_none() {
            self.frame_mut().index += 1;
        }
        ending
    }

    /// Gives the term for the target, if there is one to be had.
    fn effect(&mut self, action: &Action, operands: &[Term], values: &[u128]) -> Option<Term> {
        let (terms, variables) = (self.terms, &self.program.variables);
        match *action {
            Action::Assign { .. } => return Some(operands[0]),
            Action::Havoc { target, input } => {
                let (sort, input) = (variables[target].sort, &self.program.inputs[input]);
                let slot = match sort {
                    Sort::Array => Slot::Array(self.arrays),
                    _ => Slot::Input(input.name.as_str().into(), self.player.position),
                };
                if sort == Sort::Array {
                    self.arrays += 1;
                }
                return Some(self.setting.symbols.term(slot, sort, input.shown));
            }
            Action::Load { target, access, .. } => {
                return self.load((operands[0], values[0]), (access, variables[target].sort));
            }
            Action::Store { access, .. } => {
                self.pin(operands[0], values[0]);
                self.memory.store(self.machine, pointer_parts(values[0]), operands[1], access);
            }
            Action::Copy { .. } => {
                operands.iter().zip(values).for_each(|(&term, &value)| self.pin(term, value));
                self.memory.copy(self.machine, [values[0], values[1]], values[2] as u64);
            }
            Action::Fill { .. } => {
                [0, 2].into_iter().for_each(|at| self.pin(operands[at], values[at]));
                self.memory.fill(self.machine, values[0], operands[1], values[2] as u64);
            }
            Action::SizeOf { .. } => return self.size_of(pointer_parts(values[0]).0),
            Action::Compare { relation, .. } => {
                let [a, b] = [0, 1].map(|at| self.offset((operands[at], values[at])));
                return Some(match relation {
                    _ if pointer_parts(values[0]).0 != pointer_parts(values[1]).0 => return None,
                    Relation::Equal => terms.eq(a, b),
                    Relation::Less => terms.slt(a, b),
                    Relation::Distance => terms.sub(a, b),
                });
            }
            _ => {}
        }
        None
    }

    /// Goes on with the value that a term has now, and offers to try another.
    fn pin(&mut self, term: Term, value: u128) {
        if self.terms.value(term).is_none() {
            let is_same = self.terms.eq(term, self.terms.constant(self.terms.sort(term), value));
            self.offer(Aim::Vary, self.terms.not(is_same), self.prospect_here());
            self.require(is_same);
        }
    }

    /// The offset of a pointer whose object is pinned.
    fn offset(&mut self, (pointer, value): (Term, u128)) -> Term {
        self.pin(self.terms.object_of(pointer), pointer_parts(value).0.into());
        self.terms.offset_of(pointer)
    }

    fn load(&mut self, pointer: (Term, u128), shape: (Access, Sort)) -> Option<Term> {
        let (terms, (object, at), offset) =
            (self.terms, pointer_parts(pointer.1), self.offset(pointer));
        let (size, step) = (self.machine.object(object)?.size, u64::from(shape.0.bytes()));
        let mut loaded = self.memory.load(self.machine, None, (object, at), shape);
        if terms.value(offset).is_some() || shape.1.is_pointer() || size / step > MAX_ELEMENTS {
            self.pin(offset, at.into());
            return loaded;
        }
        for other in (at % step..(size + 1).saturating_sub(step)).step_by(step as usize) {
            if let Some(there) = self.memory.load(self.machine, None, (object, other), shape) {
                let is_there = terms.eq(offset, terms.constant(terms.sort(offset), other.into()));
                loaded = loaded.map(|rest| terms.ite(is_there, there, rest));
            }
        }
        loaded
    }

    pub(super) fn size_of(&mut self, object: u32) -> Option<Term> {
        let size = self.machine.object(object)?.size;
        let term = self.memory.sizes.get(&object).copied();
        let term = term.filter(|&term| self.evaluate(term) == size.into());
        Some(term.unwrap_or_else(|| self.terms.bits(self.program.pointer_width, size.into())))
    }

    /// Whether `size` bytes from `offset` are within an object.
    pub(super) fn fits(&mut self, object: u32, offset: Term, size: Term) -> Option<Term> {
        let (terms, whole) = (self.terms, self.size_of(object)?);
        Some(terms.and(terms.ule(size, whole), terms.ule(offset, terms.sub(whole, size))))
    }

    fn property(&mut self, property: Property, operands: &[Term], values: &[u128]) -> Option<Term> {
        match property {
            Property::Holds(_) => Some(operands[0]),
            Property::Accessible { .. } => {
                let offset = self.offset((operands[0], values[0]));
                self.fits(pointer_parts(values[0]).0, offset, operands[1])
            }
            Property::Written { .. } | Property::Freeable(_) => None,
        }
    }

    /// No solver can say how to overrun an index that only counts, but runs can climb towards it.
    fn note_margin(&mut self, check: CheckId, property: Property, values: &[u128]) -> Option<()> {
        self.trace.meets.get(&check).filter(|&&is_unverified| is_unverified)?;
        let margin = match property {
            Property::Accessible { .. } => {
                let (object, offset) = pointer_parts(values[0]);
                let facts = self.machine.object(object).filter(|it| it.fill != Fill::Caller)?;
                u128::from(facts.size.checked_sub(offset)?)
            }
            Property::Holds(condition) => {
                let table = &self.program.terms;
                let tested = match table.kind(condition) {
                    Kind::Unary(UnaryOp::Not, tested) => tested,
                    _ => condition,
                };
                let Kind::Binary(BinaryOp::Ult | BinaryOp::Slt | BinaryOp::Eq, a, b) =
                    table.kind(tested)
                else {
                    return None;
                };
                let width =
                    Some(table.sort(a)).filter(|sort| matches!(sort, Sort::Bits(_)))?.width();
                let [a, b] = [a, b].map(|side| signed(self.machine.value_of(side), width));
                a.abs_diff(b)
            }
            Property::Written { .. } | Property::Freeable(_) => return None,
        };
        let here = (margin, self.trace.path.len());
        let nearest = self.trace.margins.entry(check).or_insert(here);
        *nearest = here.min(*nearest);
        Some(())
    }

    /// Notes that the execution is at a check, and gives whether no result speaks of it there.
    pub(super) fn meet(&mut self, check: CheckId) -> bool {
        let guidance = self.setting.guidance;
        let Some(point) = guidance.point_of(check) else { return false };
        let is_unverified = !guidance.is_covered(point, &self.broken);
        *self.trace.meets.entry(check).or_default() |= is_unverified;
        (is_unverified || guidance.is_assumed(point)) && !(self.setting.refuted)(check)
    }

    /// An assertion, or with no check an assumption.
    fn judge(&mut self, check: Option<CheckId>, holds: Option<Term>, ending: Option<Ending>) {
        let aim = check.filter(|&check| self.meet(check)).map(Aim::Violate);
        let Some(holds) = holds else { return };
        if ending.is_some() {
            return self.offer(Aim::Repair, holds, self.prospect_here());
        } else if let Some(aim) = aim {
            self.offer(aim, self.terms.not(holds), Prospect::Unverified);
        }
        self.require(holds);
    }

    /// If `target` is the marker of an assumption. Its condition is surely true where the first of
    /// `truth` is, and may be where the second is.
    pub(super) fn mark(&mut self, target: VariableId, truth: Option<[Term; 2]>) {
        let Some((point, id)) = self.setting.guidance.marked_by(target) else { return };
        if self.broken[point] {
            return;
        }
        let holds = self.machine.has_value(target) && self.machine.read(target) != 0;
        let assumption = &self.program.assumptions[id];
        if let Some(counter) = assumption.counter() {
            let begun = (self.machine.read(counter) + 1, self.trace.path.len());
            let most = self.trace.rounds.entry(id).or_default();
            *most = (*most).max(begun);
        }
        match truth {
            Some([_, may]) if holds => {
                self.offer(Aim::Break(id), self.terms.not(may), Prospect::Unverified)
            }
            Some([must, _]) => self.require(self.terms.not(must)),
            None => {}
        }
        if !holds {
            self.broken.insert(point);
            self.trace.breaks.push(id);
        }
    }
}
