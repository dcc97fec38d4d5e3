//! Formulas over integers, brought back to a system's bit-vectors.

use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Term, integer};
use rustc_hash::FxHashMap;

use super::System;
use super::substitution::fold;

const MAX_WIDTH: u32 = 128;

impl System {
    /// A formula of `integers`, which is this system's reading, with the same meaning: each
    /// operation is as wide as its result needs. `None` if that passes 128 bits.
    #[expect(clippy::wrong_self_convention, reason = "it is the inverse of `to_integers`")]
    pub fn from_integers(&self, integers: &System, formula: Term) -> Option<Term> {
        let symbols = integers.symbols_of([formula]);
        if symbols.iter().any(|&symbol| integers.is_input(symbol)) {
            return None;
        }
        let is_unbounded = symbols.iter().any(|&it| self.symbols.meaning(it).sort.is_unbounded());
        let mut results: FxHashMap<Term, Option<Term>> = FxHashMap::default();
        fold(&integers.terms, formula, &mut results, |term, results| {
            let (kind, sort) = (integers.terms.kind(term), integers.terms.sort(term));
            let operands: Vec<Term> =
                kind.operands().map(|it| results[&it]).collect::<Option<_>>()?;
            let is_kept = match kind {
                Kind::Symbol(symbol) => self.symbols.meaning(symbol).sort == sort,
                _ if is_unbounded => true,
                _ => sort == Sort::Bool && operands.iter().all(|&it| self.terms.sort(it) == sort),
            };
            match is_kept {
                true => Some(self.terms.rebuild(kind, sort, |it| results[&it].unwrap_or(it))),
                false => self.word(kind, &operands).filter(|_| !is_unbounded),
            }
        });
        results[&formula]
    }

    /// Every number is a signed bit-vector.
    fn word(&self, kind: Kind, operands: &[Term]) -> Option<Term> {
        let terms = &self.terms;
        let widen = |term, width| (width <= MAX_WIDTH).then(|| terms.resize(term, width, true));
        let widest = operands.iter().map(|&it| terms.width(it)).max().unwrap_or(0);
        let apply = |op, width| {
            Some(terms.binary(op, widen(operands[0], width)?, widen(operands[1], width)?))
        };
        match kind {
            Kind::Const(code) => {
                let number = integer::small(code)?;
                let magnitude = if number < 0 { !number } else { number };
                Some(terms.int(MAX_WIDTH + 1 - magnitude.leading_zeros(), number))
            }
            Kind::Symbol(symbol) => match (self.term(symbol), self.symbols.meaning(symbol).sort) {
                (pointer, Sort::Pointer(_)) => Some(terms.offset_of(pointer)),
                (word, _) if self.is_signed(symbol) => Some(word),
                (word, sort) => {
                    (sort.width() < MAX_WIDTH).then(|| terms.resize(word, sort.width() + 1, false))
                }
            },
            Kind::Ite(..) => Some(terms.ite(
                operands[0],
                widen(operands[1], widest)?,
                widen(operands[2], widest)?,
            )),
            Kind::Binary(BinaryOp::Eq, ..) => apply(BinaryOp::Eq, widest),
            Kind::Binary(BinaryOp::Integer(op), ..) => match op {
                IntegerOp::Lt => apply(BinaryOp::Slt, widest),
                IntegerOp::Add => apply(BinaryOp::Add, widest + 1),
                IntegerOp::Sub => apply(BinaryOp::Sub, widest + 1),
                IntegerOp::Mul => {
                    apply(BinaryOp::Mul, operands.iter().map(|&it| terms.width(it)).sum())
                }
                IntegerOp::Rem => apply(BinaryOp::SRem, widest),
                IntegerOp::Div => {
                    let quotient = apply(BinaryOp::SDiv, widest + 1)?;
                    Some(terms.ite(terms.is_zero(operands[1]), terms.bits(widest + 1, 0), quotient))
                }
            },
            _ => None,
        }
    }
}
