//! States that a weak invariant would allow: samples with changes to what the loop writes.

use std::rc::Rc;

use fastrand::Rng;
use quod_ir::{Time, Type, VariableId};

use crate::candidates::expr::{Expr, Op};
use crate::candidates::reading::variable;
use crate::candidates::simulation::{Event, Machine, Value};
use crate::candidates::site::{Array, Site};

pub struct Mutator<'s> {
    site: &'s Site<'s>,
    /// The variables, other than arrays, and the single cells.
    scalars: Vec<Expr>,
    arrays: Vec<&'s Array>,
}

impl<'s> Mutator<'s> {
    pub fn new(site: &'s Site<'s>) -> Self {
        let written =
            site.scope.variables.iter().filter(|it| site.scope.effects.variables.contains(it));
        let mut scalars: Vec<_> =
            written.map(|&it| variable(site.simulator.program, it, Time::Here)).collect();
        scalars.retain(|it| matches!(it.op(), Op::Variable(_, _, ty) if *ty != Type::Array));
        scalars.extend(site.changing().map(|it| it.term.expr.clone()).filter(Expr::is_read));
        Mutator { site, scalars, arrays: site.arrays.iter().filter(|it| site.writes(it)).collect() }
    }

    pub fn mutant(&self, original: &Machine, rng: &mut Rng) -> Option<Machine> {
        let mut state = original.clone();
        self.site.simulator.spend(60);
        if rng.u32(..8) == 0 {
            return self.after_wrong_turn(state, rng);
        } else if rng.u32(..8) == 0 {
            // Counters that move together keep their distance.
            let step = rng.i128(1..=5);
            for counter in self.site.changing().filter(|it| it.is_index).map(|it| &it.term.expr) {
                let value = state.value(self.site.simulator, &counter.plus(step));
                self.write(&mut state, counter, value)?;
            }
            return Some(state);
        }
        for _ in 0..[1, 1, 1, 2, 2, 3][rng.usize(..6)] {
            match rng.choice(&self.arrays).filter(|_| self.scalars.is_empty() || rng.u32(..5) < 3) {
                Some(array) => self.change_elements(&mut state, array, rng)?,
                None => self.change_scalar(&mut state, rng.choice(&self.scalars)?, rng)?,
            }
        }
        Some(state)
    }

    /// A round with one wrong branch keeps the relations that single changes break.
    fn after_wrong_turn(&self, mut state: Machine, rng: &mut Rng) -> Option<Machine> {
        let round = state.round();
        state.wrong_turn = Some([0, 0, 1, 1, 2, 3][rng.usize(..6)]);
        for _ in 0..16 {
            match state.advance(self.site.simulator, rng) {
                Event::Head(place) if place == self.site.place => {
                    return (state.wrong_turn.is_none() && state.round() > round).then_some(state);
                }
                Event::Ended => break,
                _ => {}
            }
        }
        None
    }

    fn change_scalar(&self, state: &mut Machine, scalar: &Expr, rng: &mut Rng) -> Option<()> {
        let (site, simulator) = (self.site, self.site.simulator);
        let step = [1, -1, 1, -1, 2, -2][rng.usize(..6)];
        let value = match (state.value(simulator, scalar), scalar.op()) {
            (Value::Int(old), Op::Variable(_, _, Type::Bool)) => Value::Int(1 - old),
            (Value::Int(old), Op::Variable(_, _, ty) | Op::Load(_, ty)) => {
                match (rng.u32(..16), *ty) {
                    (0..=7, _) => Value::Int(old.saturating_add(step)),
                    (8, Type::Machine { bits, is_signed }) => {
                        Value::Int((1 << (bits.min(64) - u8::from(is_signed))) - rng.i128(0..=1))
                    }
                    (9, _) => {
                        let end = &rng.choice(&site.ends)?.expr;
                        state.value(simulator, &end.times(*rng.choice(&simulator.constants)?))
                    }
                    (10 | 11, _) => state.value(simulator, &rng.choice(&site.ends)?.expr),
                    (12 | 13, _) => state.value(simulator, &rng.choice(&site.data)?.expr),
                    _ => Value::Int(state.small_number(simulator, rng)),
                }
            }
            (Value::Pointer(object, offset), _) => {
                let walker = site.scope.walkers.iter().find(|it| it.pointer == *scalar)?;
                Value::Pointer(object, offset.wrapping_add((step * walker.stride) as i64))
            }
            _ => return None,
        };
        self.write(state, scalar, value)
    }

    fn change_elements(&self, state: &mut Machine, array: &Array, rng: &mut Rng) -> Option<()> {
        let (site, simulator) = (self.site, self.site.simulator);
        let element = |rng: &mut Rng| {
            let mut tries = (0..4).map(|_| {
                match rng.choice(&site.ends[..site.ends.len().min(12)]).filter(|_| rng.bool()) {
                    Some(end) => state.value(simulator, &end.expr).int().unwrap_or(0).clamp(-1, 30),
                    None => rng.i128(0..8),
                }
            });
            tries.find_map(|index| {
                let cell = array.element(&Expr::integer(index));
                state.value(simulator, &cell).int().map(|value| (cell, value))
            })
        };
        let ((cell, old), (other, others)) = (element(rng)?, element(rng)?);
        let value = match rng.u32(..16) {
            0..=4 => {
                self.write(state, &other, Value::Int(old))?;
                Value::Int(others)
            }
            5 | 6 => Value::Int(others),
            7 | 8 => state.value(simulator, &rng.choice(&site.data)?.expr),
            9 if array.layout.is_some() => {
                let Value::Pointer(object, offset) = state.value(simulator, &cell.operands()[0])
                else {
                    return None;
                };
                state.erase((object, offset));
                return Some(());
            }
            _ => Value::Int(old.saturating_add([1, -1, 2, -2, 5, -5, 20, -20][rng.usize(..8)])),
        };
        self.write(state, &cell, value)
    }

    fn write(&self, state: &mut Machine, place: &Expr, value: Value) -> Option<()> {
        let simulator = self.site.simulator;
        let id = |it: &Expr| -> Option<VariableId> {
            if let Op::Variable(id, ..) = *it.op() { Some(id) } else { None }
        };
        match (place.op(), place.operands()) {
            _ if value == Value::Unknown => return None,
            (Op::Load(_, ty), [pointer]) => {
                let Value::Pointer(object, offset) = state.value(simulator, pointer) else {
                    return None;
                };
                state.store(simulator, (object, offset), *ty, value);
            }
            (Op::Distance(_), _) => return None,
            (_, [array, index]) => {
                let Value::Array(mut elements) = state.get(simulator, id(array)?).clone() else {
                    return None;
                };
                Rc::make_mut(&mut elements)
                    .cells
                    .insert(state.value(simulator, index).int()? as i64, (1, value));
                state.set(simulator, id(array)?, Value::Array(elements));
            }
            _ => state.set(simulator, id(place)?, value),
        }
        Some(())
    }
}
