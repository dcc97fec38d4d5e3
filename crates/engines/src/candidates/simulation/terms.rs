//! The values of the IR's terms.

use std::rc::Rc;

use quod_ir::Type;
use quod_logic::{
    BinaryOp, Kind, Sort, Term, apply_binary, apply_unary, integer, mask, pointer_parts,
    pointer_value, signed,
};

use super::Simulator;
use super::machine::Machine;
use super::memory::{Object, Value};

/// Terms share their parts, so a walk over one must be cut short.
const MAX_OPERATORS: u32 = 2000;

impl Machine {
    pub(super) fn term(&self, simulator: &Simulator<'_>, term: Term) -> Value {
        let mut count = 0;
        let value = self.compute(simulator, term, &mut count);
        simulator.spend(count.into());
        value.unwrap_or(Value::Unknown)
    }

    fn compute(&self, simulator: &Simulator<'_>, term: Term, count: &mut u32) -> Option<Value> {
        let (terms, small) = (&simulator.program.terms, self.world.small_size);
        let sort = terms.sort(term);
        *count += 1;
        let mut value =
            |term| if *count < MAX_OPERATORS { self.compute(simulator, term, count) } else { None };
        let bits = match terms.kind(term) {
            Kind::Symbol(symbol) => return Some(self.now.get(simulator, symbol.into()).clone()),
            Kind::Const(bits) => match sort {
                Sort::Pointer(width) => {
                    let (object, offset) = pointer_parts(bits);
                    let offset = simulator.scale.shrunk(signed(offset.into(), width.into()), small);
                    pointer_value(object, offset as u64)
                }
                Sort::Bool => bits,
                _ => simulator.scale.shrunk(signed(bits, sort.width()), small) as u128,
            },
            Kind::Ite(condition, a, b) => {
                let chosen = if value(condition)?.truth()? { a } else { b };
                return value(chosen);
            }
            Kind::Store(array, index, element) => {
                let Value::Array(mut array) = value(array)? else { return None };
                Rc::make_mut(&mut array)
                    .cells
                    .insert(value(index)?.int()? as i64, (1, value(element)?));
                return Some(Value::Array(array));
            }
            Kind::Binary(BinaryOp::Read, array, index) => {
                let Value::Array(array) = value(array)? else { return None };
                return Some(self.world.read(&array, value(index)?.int()? as i64, Type::Integer));
            }
            Kind::Unary(op, a) => {
                apply_unary(op, terms.sort(a), sort, bits_of(value(a)?, terms.sort(a))?)
            }
            // The number of a static object is no size.
            Kind::Binary(BinaryOp::Pointer, a, b) if terms.value(a).is_some() => {
                terms.value(a)? << 64 | bits_of(value(b)?, terms.sort(b))?
            }
            Kind::Binary(op, a, b) => {
                let (left, right) =
                    (bits_of(value(a)?, terms.sort(a))?, bits_of(value(b)?, terms.sort(b))?);
                match op {
                    // Large integers would stay in a store that all engines share.
                    BinaryOp::Integer(_)
                        if [left, right].iter().any(|&it| i64::try_from(it as i128).is_err()) =>
                    {
                        return None;
                    }
                    _ => apply_binary(op, terms.sort(b).width(), left, right),
                }
            }
            Kind::Select(..) => return None,
        };
        Some(value_of(bits, sort))
    }
}

fn bits_of(value: Value, sort: Sort) -> Option<u128> {
    match value {
        Value::Int(number) => Some(number as u128 & mask(sort.width())),
        Value::Pointer(object, offset) => Some(sort.truncate(pointer_value(object, offset as u64))),
        _ => None,
    }
}

pub fn value_of(bits: u128, sort: Sort) -> Value {
    match sort {
        Sort::Pointer(width) => {
            let (object, offset) = pointer_parts(bits);
            Value::Pointer(object, signed(offset.into(), width.into()) as i64)
        }
        Sort::Int => integer::small(bits).into(),
        Sort::Array => Value::Array(Rc::new(Object {
            runs: vec![(i64::MIN..i64::MAX, 0)],
            ..Object::filled(0)
        })),
        Sort::Bool | Sort::Bits(_) => Value::Int(sort.truncate(bits) as i128),
    }
}
