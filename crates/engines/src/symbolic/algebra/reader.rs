//! Terms as polynomials, in one case. A word of the ring's width or more is congruent to its
//! polynomial; a narrower word takes part only through its extension, which is an atom.

use num_bigint::BigInt;
use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Term, Terms, UnaryOp};
use rustc_hash::FxHashMap;

use super::polynomial::{Polynomial, Ring};
use crate::symbolic::facts::Facts;

const MAX_DEPTH: u32 = 200;

pub struct Reader<'a> {
    terms: &'a Terms,
    facts: &'a Facts,
    pub ring: Ring,
    known: FxHashMap<Term, Polynomial>,
    pub atoms: Vec<Term>,
    /// The first condition of a choice that the case does not settle.
    pub undecided: Option<Term>,
}

impl<'a> Reader<'a> {
    pub fn new(terms: &'a Terms, facts: &'a Facts, sort: Sort) -> Self {
        let ring = Ring((sort != Sort::Int).then(|| sort.width()));
        Self { terms, facts, ring, known: FxHashMap::default(), atoms: Vec::new(), undecided: None }
    }

    pub fn difference(&mut self, left: Term, right: Term) -> Polynomial {
        self.ring.sum(self.read(left, 0), &(-1).into(), &self.read(right, 0))
    }

    /// The polynomials that are zero if the two terms are equal.
    pub fn zeros(&mut self, (left, right): (Term, Term)) -> Vec<Polynomial> {
        match (self.terms.sort(left), self.ring.0) {
            (Sort::Bits(narrow), Some(width)) if u32::from(narrow) < width => {
                let widened = [true, false].map(|is_signed| {
                    [left, right].map(|side| self.terms.resize(side, width, is_signed))
                });
                widened.map(|[left, right]| self.difference(left, right)).into()
            }
            (Sort::Bits(_), Some(_)) | (Sort::Int, None) => vec![self.difference(left, right)],
            _ => Vec::new(),
        }
    }

    fn read(&mut self, term: Term, depth: u32) -> Polynomial {
        if let Some(known) = self.known.get(&term) {
            return known.clone();
        }
        let expanded = (depth < MAX_DEPTH).then(|| self.expand(term, depth + 1)).flatten();
        let polynomial = expanded.unwrap_or_else(|| self.atom(term));
        self.known.insert(term, polynomial.clone());
        polynomial
    }

    fn atom(&mut self, term: Term) -> Polynomial {
        self.constant(self.facts.refine(self.terms, term)).unwrap_or_else(|| {
            self.atoms.push(term);
            Polynomial::atom(term)
        })
    }

    fn constant(&self, term: Term) -> Option<Polynomial> {
        let value = match self.ring.0 {
            Some(_) => self.terms.value(term)?.into(),
            None => self.terms.integer_value(term)?,
        };
        Some(self.ring.constant(value))
    }

    fn expand(&mut self, term: Term, depth: u32) -> Option<Polynomial> {
        use BinaryOp::{Add, Concat, Integer, Mul, Shl, Sub};
        let (terms, ring) = (self.terms, self.ring);
        let sum = |this: &mut Self, a: Polynomial, factor: BigInt, b: Term| {
            Some(ring.sum(a, &factor, &this.read(b, depth)))
        };
        match terms.kind(term) {
            Kind::Const(_) => self.constant(term),
            Kind::Ite(..) => self.arm(term).map(|arm| self.read(arm, depth)),
            Kind::Binary(op @ (Add | Sub | Integer(IntegerOp::Add | IntegerOp::Sub)), a, b) => {
                let sign = if matches!(op, Add | Integer(IntegerOp::Add)) { 1 } else { -1 };
                let a = self.read(a, depth);
                sum(self, a, sign.into(), b)
            }
            Kind::Binary(Mul | Integer(IntegerOp::Mul), a, b) => {
                ring.product(&self.read(a, depth), &self.read(b, depth))
            }
            Kind::Binary(Shl, a, count) => {
                let factor = BigInt::from(1) << terms.value(count)?.min(128);
                sum(self, Polynomial::default(), factor, a)
            }
            Kind::Binary(Concat, high, low) => {
                let factor = BigInt::from(1) << terms.width(low);
                let [high, low] =
                    [high, low].map(|half| terms.resize(half, terms.width(term), false));
                let low = self.read(low, depth);
                sum(self, low, factor, high)
            }
            Kind::Unary(UnaryOp::Neg, a) => sum(self, Polynomial::default(), (-1).into(), a),
            Kind::Unary(UnaryOp::Not, a) => sum(self, ring.constant((-1).into()), (-1).into(), a),
            Kind::Unary(UnaryOp::Extract(0), a) => Some(self.read(a, depth)),
            Kind::Unary(op @ (UnaryOp::SignExtend | UnaryOp::ZeroExtend), a) => {
                let width = ring.0?;
                if terms.width(a) >= width {
                    return Some(self.read(a, depth));
                }
                let value = self.arm(a).unwrap_or_else(|| self.facts.refine(terms, a));
                let extension = terms.resize(value, width, op == UnaryOp::SignExtend);
                (extension != term).then(|| self.read(extension, depth))
            }
            _ => None,
        }
    }

    /// The arm that a choice takes, if it is a choice and the case settles it.
    fn arm(&mut self, term: Term) -> Option<Term> {
        let Kind::Ite(condition, then, otherwise) = self.terms.kind(term) else { return None };
        match self.facts.settle(self.terms, condition) {
            Term::TRUE => Some(then),
            Term::FALSE => Some(otherwise),
            _ => {
                self.undecided.get_or_insert(condition);
                None
            }
        }
    }
}
