//! Backward evaluation: what a term's value says of its operands.

use quod_domains::numbers::Range;
use quod_domains::numbers::Reading::Unsigned;
use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term, UnaryOp};

use super::State;
use crate::abstraction::memory::{ObjectId, Targets};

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
            Kind::Unary(op, a) => {
                let wanted = new.before_unary(op, self.number(a), terms.sort(a));
                wanted.map_or(Some(()), |wanted| self.refine(a, wanted))
            }
            Kind::Binary(BinaryOp::Read, ..) => Some(()),
            Kind::Binary(op, a, b) => {
                let wanted = new.before_binary(op, self.number(a), self.number(b));
                let mut operands = [a, b].into_iter().zip(wanted);
                operands
                    .try_for_each(|(it, wanted)| wanted.map_or(Some(()), |w| self.refine(it, w)))
            }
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
}
