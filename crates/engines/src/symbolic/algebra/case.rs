//! A conjunction taken apart: its literals, and the disjunctions that are still open.

use quod_logic::{BinaryOp, Kind, Sort, Term, Terms, UnaryOp};
use rustc_hash::FxHashSet;

use crate::symbolic::facts::Facts;

#[derive(Clone, Default)]
pub struct Case {
    pub facts: Facts,
    /// Each atom with its value. Those that a split adds come last.
    pub literals: Vec<(Term, bool)>,
    /// One of each pair holds.
    pub open: Vec<[Term; 2]>,
    /// Pairs of terms that have been shown to be equal, beside those in the literals.
    pub derived: Vec<(Term, Term)>,
    seen: FxHashSet<(Term, bool)>,
}

impl Case {
    /// Gives false if the case is then plainly impossible.
    #[must_use]
    pub fn assume(&mut self, terms: &Terms, condition: Term) -> bool {
        let mut pending = vec![condition];
        while let Some(condition) = pending.pop() {
            let start = self.literals.len();
            self.take_apart(terms, condition);
            // Older terms first, which is about the order in which the program met them.
            self.literals[start..].sort();
            let new = self.literals[start..].iter().map(|&it| literal(terms, it));
            if !new.chain([condition]).all(|fact| self.facts.learn(terms, fact)) {
                return false;
            }
            self.open.retain(|&[a, b]| match [a, b].map(|it| self.facts.settle(terms, it)) {
                [Term::TRUE, _] | [_, Term::FALSE] => {
                    pending.push(a);
                    false
                }
                [_, Term::TRUE] | [Term::FALSE, _] => {
                    pending.push(b);
                    false
                }
                _ => true,
            });
        }
        true
    }

    fn take_apart(&mut self, terms: &Terms, condition: Term) {
        let mut parts = vec![(condition, true)];
        while let Some(part @ (term, holds)) = parts.pop() {
            let valued = |operand| literal(terms, (operand, holds));
            let either = |c, a, b| [terms.and(c, valued(a)), terms.and(terms.not(c), valued(b))];
            match terms.kind(term) {
                _ if !self.seen.insert(part) => {}
                Kind::Unary(UnaryOp::Not, operand) => parts.push((operand, !holds)),
                Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                    match holds == (op == BinaryOp::And) {
                        true => parts.extend([(a, holds), (b, holds)]),
                        false => self.open.push([valued(a), valued(b)]),
                    }
                }
                Kind::Ite(condition, a, b) => self.open.push(either(condition, a, b)),
                _ => self.literals.push(part),
            }
        }
    }

    /// The pairs of numbers that the literals say are equal, or say are not.
    pub fn equations(&self, terms: &Terms, are_equal: bool) -> Vec<(Term, Term)> {
        let chosen = self.literals.iter().filter(|literal| literal.1 == are_equal);
        let pairs = chosen.filter_map(|&(atom, _)| match terms.kind(atom) {
            Kind::Binary(BinaryOp::Eq, a, b) => {
                matches!(terms.sort(a), Sort::Bits(_) | Sort::Int).then_some((a, b))
            }
            _ => None,
        });
        pairs.collect()
    }
}

pub fn literal(terms: &Terms, (atom, holds): (Term, bool)) -> Term {
    if holds { atom } else { terms.not(atom) }
}
