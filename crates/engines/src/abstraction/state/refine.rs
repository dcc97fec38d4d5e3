//! Backward evaluation: what a term's value says of its operands.

use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term, UnaryOp, signed};

use super::State;
use crate::abstraction::memory::{ObjectId, Targets};
use crate::abstraction::numbers::Reading::{Signed, Unsigned};
use crate::abstraction::numbers::{Progression, Range, Reading};

impl State<'_> {
    /// Keeps the executions in which the term, or for a pointer its offset, is in `wanted`.
    pub(super) fn refine(&mut self, term: Term, wanted: Range) -> Option<()> {
        let terms = &self.context.terms;
        let Some(kind) = self.context.visit(term) else { return Some(()) };
        let (sort, old) = (terms.sort(term), self.number(term));
        let new = old.meet(wanted);
        if new.is_empty() {
            return None;
        } else if new == old {
            return Some(());
        }
        match kind {
            Kind::Symbol(symbol) => {
                self.narrow(symbol, new)?;
                self.definition(symbol).map_or(Some(()), |value| self.refine(value, new))
            }
            _ if sort == Sort::Bool => self.assume_term(term, new.contains(1)),
            Kind::Unary(UnaryOp::OffsetOf, a) | Kind::Binary(BinaryOp::Pointer, _, a) => {
                self.refine(a, new)
            }
            Kind::Unary(UnaryOp::ObjectOf, pointer) => self.refine_object(pointer, wanted),
            Kind::Unary(op, a) => self.refine_unary(op, a, new),
            Kind::Binary(BinaryOp::Integer(op), a, b) => self.refine_integers(op, (a, b), new),
            Kind::Binary(BinaryOp::Read, ..) => Some(()),
            Kind::Binary(op, a, b) => self.refine_binary(op, a, b, new),
            Kind::Ite(condition, a, b) => {
                for (excluded, taken, holds) in [(b, a, true), (a, b, false)] {
                    if self.number(excluded).meet(new).is_empty() {
                        self.assume_term(condition, holds)?;
                        return self.refine(taken, new);
                    }
                }
                Some(())
            }
            Kind::Const(_) | Kind::Select(..) | Kind::Store(..) => Some(()),
        }
    }

    /// Narrows the symbol's own range.
    pub(super) fn narrow(&mut self, symbol: Symbol, wanted: Range) -> Option<()> {
        let new = Some(self.range(symbol).meet(wanted)).filter(|new| !new.is_empty())?;
        let new = if self.context.place(symbol).sort == Sort::Int { new.stretched() } else { new };
        if self.numbers.set(symbol.0, Some(new))
            && let Some(targets) = self.targets.get(symbol.0)
            && !new.contains(0)
        {
            let targets = targets.map(|object| (object != ObjectId::NULL).then_some(object));
            self.narrow_targets(symbol, targets)?;
        }
        Some(())
    }

    fn refine_object(&mut self, pointer: Term, numbers: Range) -> Option<()> {
        let possible = match self.targets_of(pointer) {
            Targets::Any if numbers.bounds(Unsigned).1 <= 1 => Targets::only(ObjectId::NEAR_NULL),
            targets => targets.map(|o| (!self.numbers_of(o).meet(numbers).is_empty()).then_some(o)),
        };
        self.refine_targets(pointer, &possible)
    }

    fn refine_unary(&mut self, op: UnaryOp, operand: Term, result: Range) -> Option<()> {
        let (sort, old) = (self.context.terms.sort(operand), self.number(operand));
        if old.is_wide() {
            return Some(());
        }
        let wanted = match op {
            UnaryOp::Not | UnaryOp::Neg => result.unary(op, sort, sort),
            UnaryOp::ZeroExtend | UnaryOp::SignExtend => result.resized(Signed, sort.width()),
            // If no high bit was lost, the result is a quotient.
            UnaryOp::Extract(low) => {
                let fits = |reading: &Reading| {
                    let (least, most) = reading.limits(result.width() + u32::from(low));
                    least <= old.bounds(*reading).0 && old.bounds(*reading).1 <= most
                };
                let Some(reading) = [Signed, Unsigned].into_iter().find(fits) else {
                    return Some(());
                };
                let dropped = Progression::between(0, (1 << low) - 1);
                result.map(reading, sort.width(), |part| {
                    part.times(Progression::single(1 << low)).plus(dropped)
                })
            }
            _ => return Some(()),
        };
        self.refine(operand, wanted)
    }

    fn refine_binary(&mut self, op: BinaryOp, a: Term, b: Term, result: Range) -> Option<()> {
        use BinaryOp::*;
        let (left, right, width) = (self.number(a), self.number(b), result.width());
        let positive = right.value().map(|k| signed(k, right.width())).filter(|&k| k > 0);
        let reading = if matches!(op, UDiv | URem | And) { Unsigned } else { Signed };
        let (least, most) = reading.limits(width);
        match (op, positive) {
            (Add, _) => {
                self.refine(a, result.binary(Sub, right, width))?;
                self.refine(b, result.binary(Sub, left, width))
            }
            (Sub, _) => {
                self.refine(a, result.binary(Add, right, width))?;
                self.refine(b, left.binary(Sub, result, width))
            }
            (Mul, Some(_)) if left.binary(MulOverflows, right, 1).value() == Some(0) => {
                self.refine(a, result.binary(SDiv, right, width))
            }
            (Mul, Some(_)) if left.binary(UnsignedMulOverflows, right, 1).value() == Some(0) => {
                self.refine(a, result.binary(UDiv, right, width))
            }
            (SDiv | UDiv, Some(k)) => {
                let (low, high) = result.bounds(reading);
                let (low, high) = (low.saturating_mul(k), high.saturating_mul(k));
                let low = if low > 0 { low } else { low - (k - 1) };
                let high = if high < 0 { high } else { high.saturating_add(k - 1) };
                self.refine(a, Range::between(width, reading, low, high))
            }
            (SRem | URem | And, Some(k))
                if result.value().is_some() && (op != And || k & (k + 1) == 0) =>
            {
                let (rest, modulus) = (result.bounds(reading).0, k + i128::from(op == And));
                let numbers = Progression::congruent(least, most, rest, modulus)?;
                self.refine(a, Range::wrapping(width, numbers))
            }
            (And | Mul, _) if !result.contains(0) => {
                self.refine(a, left.without(0))?;
                self.refine(b, right.without(0))
            }
            (Or, _) if result.value() == Some(0) => {
                self.refine(a, result)?;
                self.refine(b, result)
            }
            _ => Some(()),
        }
    }
}
