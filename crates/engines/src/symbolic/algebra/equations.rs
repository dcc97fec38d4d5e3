//! Equations that take atoms apart: those that always hold, and those worth asking a solver about.

use quod_logic::{BinaryOp, Evaluator, IntegerOp, Kind, Model, Sort, Term, Terms, UnaryOp};

use crate::symbolic::facts::Facts;

const MAX_SUM_DEPTH: u32 = 8;

/// One that holds wherever the facts do.
pub fn certain(terms: &Terms, facts: &Facts, atom: Term) -> Option<(Term, Term)> {
    use BinaryOp::*;
    let division = |a, b, [div, rem, mul, add]: [BinaryOp; 4]| {
        let multiple = terms.binary(mul, b, terms.binary(div, a, b));
        Some((a, terms.binary(add, multiple, terms.binary(rem, a, b))))
    };
    match terms.kind(atom) {
        Kind::Binary(SDiv | SRem, a, b) => division(a, b, [SDiv, SRem, Mul, Add]),
        Kind::Binary(UDiv | URem, a, b) => division(a, b, [UDiv, URem, Mul, Add]),
        Kind::Binary(Integer(IntegerOp::Div | IntegerOp::Rem), a, b) => {
            let operators = [IntegerOp::Div, IntegerOp::Rem, IntegerOp::Mul, IntegerOp::Add];
            division(a, b, operators.map(Integer))
        }
        Kind::Unary(UnaryOp::SignExtend, product) => {
            let Kind::Binary(Mul, a, b) = terms.kind(product) else { return None };
            let fits = facts.settle(terms, terms.binary(MulOverflows, a, b)) == Term::FALSE;
            let [a, b] = [a, b].map(|factor| terms.resize(factor, terms.width(atom), true));
            fits.then(|| (atom, terms.mul(a, b)))
        }
        _ => None,
    }
}

/// That a sum does not wrap, that a word is not negative, or that a remainder is as in the model.
pub fn likely(terms: &Terms, model: &mut Evaluator<Model>, atom: Term) -> Vec<(Term, Term)> {
    use BinaryOp::*;
    let mut as_in_model = |term: Term| {
        let value = model.value(&terms.table(), term);
        (term, terms.constant(terms.sort(term), value))
    };
    let mut lost_bits = |whole: Term, upper: Term, count: u128| {
        let (upper, width) = (terms.resize(upper, terms.width(whole), false), terms.width(whole));
        as_in_model(terms.sub(whole, terms.shl(upper, terms.bits(width, count))))
    };
    match terms.kind(atom) {
        Kind::Unary(op @ (UnaryOp::SignExtend | UnaryOp::ZeroExtend), word) => {
            let width = terms.width(atom);
            let widened = widen(terms, word, width, op == UnaryOp::SignExtend, MAX_SUM_DEPTH);
            let mut pairs = vec![(atom, widened), (atom, terms.resize(word, width, true))];
            match terms.kind(word) {
                Kind::Unary(UnaryOp::Extract(low), whole) if low > 0 => {
                    pairs.push(lost_bits(whole, word, low.into()));
                }
                Kind::Binary(SDiv | UDiv | LShr | AShr, whole, by) if terms.value(by).is_some() => {
                    let is_shift = matches!(terms.kind(word), Kind::Binary(LShr | AShr, ..));
                    let wide = |it| terms.resize(it, width, op == UnaryOp::SignExtend);
                    let multiple = terms.binary(if is_shift { Shl } else { Mul }, atom, wide(by));
                    pairs.push(as_in_model(terms.sub(wide(whole), multiple)));
                }
                _ => {}
            }
            pairs
        }
        Kind::Binary(LShr | AShr, whole, count) => {
            Vec::from_iter(terms.value(count).map(|count| lost_bits(whole, atom, count)))
        }
        Kind::Binary(SRem | URem | And | Integer(IntegerOp::Rem), ..) => vec![as_in_model(atom)],
        _ => Vec::new(),
    }
}

/// That a comparison only just holds, as at the exit of a loop that counts.
pub fn tight(terms: &Terms, (atom, holds): (Term, bool)) -> Option<(Term, Term)> {
    let (small, large) = compared(terms, atom)?;
    Some(match terms.sort(small) {
        _ if !holds => (small, large),
        Sort::Int => (terms.int_add(small, terms.integer(1)), large),
        sort => (terms.add(small, terms.constant(sort, 1)), large),
    })
}

/// The operands of an ordering.
pub fn compared(terms: &Terms, atom: Term) -> Option<(Term, Term)> {
    match terms.kind(atom) {
        Kind::Binary(BinaryOp::Slt | BinaryOp::Ult | BinaryOp::Integer(IntegerOp::Lt), a, b) => {
            Some((a, b))
        }
        _ => None,
    }
}

/// The same sum over the extensions of its parts.
fn widen(terms: &Terms, sum: Term, width: u32, is_signed: bool, depth: u32) -> Term {
    let part = |term| widen(terms, term, width, is_signed, depth - 1);
    match terms.kind(sum) {
        Kind::Const(_) => terms.resize(sum, width, true),
        _ if depth == 0 => terms.resize(sum, width, is_signed),
        Kind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) => {
            terms.binary(op, part(a), part(b))
        }
        Kind::Binary(BinaryOp::Mul, a, b) if terms.value(b).is_some() => {
            terms.mul(part(a), part(b))
        }
        Kind::Unary(UnaryOp::Neg, a) => terms.neg(part(a)),
        _ => terms.resize(sum, width, is_signed),
    }
}
