//! The values of terms in a product, and what a term's value says of its symbols.

use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Symbol, Term, Terms, UnaryOp};

use super::{Product, ROOM, Row, Test};
use crate::linear::{Compare, Envelope, Linearise};
use crate::numbers::{Range, Reading};

impl Linearise<ROOM> for Product<'_> {
    fn terms(&self) -> &Terms {
        &self.space.terms
    }

    fn visit(&self, term: Term) -> Option<Kind> {
        self.space.visit(term)
    }

    fn is_relational(&self) -> bool {
        true
    }

    fn values(&self, term: Term) -> Range {
        let (terms, sort) = (self.terms(), self.terms().sort(term));
        let width = Range::width_of(sort);
        let range = match self.visit(term) {
            Some(Kind::Const(bits)) if sort != Sort::Array => Range::of_constant(sort, bits),
            Some(Kind::Symbol(symbol)) => self.range(symbol),
            Some(Kind::Unary(UnaryOp::OffsetOf, a) | Kind::Binary(BinaryOp::Pointer, _, a)) => {
                self.values(a)
            }
            Some(Kind::Unary(op, a)) if op != UnaryOp::ObjectOf => {
                self.values(a).unary(op, terms.sort(a), sort)
            }
            Some(Kind::Binary(op, a, b)) if !terms.sort(a).is_pointer() => {
                let result = self.values(a).binary(op, self.values(b), width);
                match a == b && op == BinaryOp::Integer(IntegerOp::Mul) {
                    true => result.meet(Range::integers_between(Some(0), None)).stretched(),
                    false => result,
                }
            }
            Some(Kind::Ite(condition, a, b)) => match self.values(condition).value() {
                Some(truth) => self.values(if truth != 0 { a } else { b }),
                None => self.values(a).join(self.values(b)),
            },
            _ => return Range::any(width),
        };
        // The domains may contradict each other. Then there are no states, and any range will do.
        if range.is_empty() { Range::constant(width, 0) } else { range }
    }

    fn decide(&self, condition: Term) -> Option<bool> {
        [true, false].into_iter().find(|&it| self.clone().assume_term(condition, !it).is_none())
    }

    fn reading(&self, symbol: Symbol) -> Reading {
        self.space.number(symbol).reading
    }

    fn form_of(&self, symbol: Symbol) -> Option<Row> {
        self.space.number(symbol).is_linear().then(|| Row::symbol(symbol))
    }

    fn upper_bound(&self, form: &Row, enough: i128) -> i128 {
        self.row_maximum(form, enough)
    }
}

impl Compare<ROOM> for Product<'_> {
    fn confine(&mut self, term: Term, wanted: Range) -> Option<()> {
        let Some(kind) = self.visit(term) else { return Some(()) };
        let (sort, old) = (self.terms().sort(term), self.values(term));
        let new = Some(old.meet(wanted)).filter(|new| !new.is_empty())?;
        if new == old {
            return Some(());
        }
        let new = if sort == Sort::Int { new.stretched() } else { new };
        let operands = match kind {
            Kind::Symbol(symbol) => return self.restrict(symbol, new),
            _ if sort == Sort::Bool => return self.assume_term(term, new.contains(1)),
            Kind::Ite(condition, a, b) => {
                return self
                    .split(condition, |it, holds| it.confine(if holds { a } else { b }, new));
            }
            Kind::Unary(UnaryOp::OffsetOf, a) | Kind::Binary(BinaryOp::Pointer, _, a) => {
                return self.confine(a, new);
            }
            Kind::Unary(op, a) => {
                [new.before_unary(op, self.values(a), self.terms().sort(a)), None]
            }
            Kind::Binary(op, a, b) if op != BinaryOp::Read => {
                new.before_binary(op, self.values(a), self.values(b))
            }
            _ => return Some(()),
        };
        let mut operands = kind.operands().zip(operands);
        operands
            .try_for_each(|(it, wanted)| wanted.map_or(Some(()), |range| self.confine(it, range)))
    }

    fn assume_at_most(&mut self, number: &Envelope<ROOM>, limit: i128) -> Option<()> {
        let values = |symbol| Some(self.range(symbol).hull(self.reading(symbol)));
        let fact = number.offset(-limit).low.aligned(values).reduced();
        match self.row_maximum(&fact.negated(), -1) {
            ..0 => None,
            0 => {
                self.impose_inequality(&fact)?;
                self.impose_inequality(&fact.negated())?;
                self.impose(&Test::Zero(fact))
            }
            _ => self.impose_inequality(&fact),
        }
    }
}
