//! Rules for connectives and choices.

use crate::{BinaryOp, Kind, Sort, Term, Terms, UnaryOp};

impl Terms {
    pub fn ite(&self, condition: Term, then: Term, otherwise: Term) -> Term {
        if condition == Term::TRUE || then == otherwise {
            return then;
        }
        if condition == Term::FALSE {
            return otherwise;
        }
        if let Kind::Unary(UnaryOp::Not, inner) = self.kind(condition) {
            return self.ite(inner, otherwise, then);
        }
        let sort = self.sort(then);
        debug_assert!(sort == self.sort(otherwise) && self.sort(condition) == Sort::Bool);
        if sort.is_pointer() {
            let object = self.ite(condition, self.object_of(then), self.object_of(otherwise));
            let offset = self.ite(condition, self.offset_of(then), self.offset_of(otherwise));
            return self.pointer(object, offset);
        }
        if sort == Sort::Bool {
            if then == Term::TRUE || then == condition {
                return self.or(condition, otherwise);
            } else if then == Term::FALSE {
                return self.and(self.not(condition), otherwise);
            } else if otherwise == Term::FALSE || otherwise == condition {
                return self.and(condition, then);
            } else if otherwise == Term::TRUE {
                return self.implies(condition, then);
            }
        }
        match (self.kind(then), self.kind(otherwise)) {
            (Kind::Ite(c, a, _), _) if c == condition => self.ite(condition, a, otherwise),
            (_, Kind::Ite(c, _, b)) if c == condition => self.ite(condition, then, b),
            (Kind::Ite(c, a, b), _) if b == otherwise => self.ite(self.and(condition, c), a, b),
            (Kind::Ite(c, a, b), _) if a == otherwise => self.ite(self.implies(condition, c), a, b),
            (_, Kind::Ite(c, a, b)) if a == then => self.ite(self.or(condition, c), a, b),
            (_, Kind::Ite(c, a, b)) if b == then => {
                self.ite(self.and(self.not(condition), c), a, b)
            }
            _ => self.raw(Kind::Ite(condition, then, otherwise), sort),
        }
    }

    /// Whether one is plainly the negation of the other.
    pub fn are_opposite(&self, a: Term, b: Term) -> bool {
        self.kind(a) == Kind::Unary(UnaryOp::Not, b) || self.kind(b) == Kind::Unary(UnaryOp::Not, a)
    }

    pub(super) fn connective(&self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        match op {
            BinaryOp::Eq => Some(self.not(self.xor(left, right))),
            BinaryOp::Xor => match right {
                Term::FALSE => Some(left),
                Term::TRUE => Some(self.not(left)),
                _ if left == right => Some(Term::FALSE),
                _ => self.are_opposite(left, right).then_some(Term::TRUE),
            },
            _ => self.junction(op, left, right),
        }
    }

    /// `And` and `Or`, which are duals.
    fn junction(&self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        let is_and = op == BinaryOp::And;
        let (unit, zero) = (Term::from(is_and), Term::from(!is_and));
        let dual = if is_and { BinaryOp::Or } else { BinaryOp::And };
        if right == unit || left == right {
            return Some(left);
        }
        if right == zero || self.are_opposite(left, right) {
            return Some(zero);
        }
        for (outer, other) in [(left, right), (right, left)] {
            let Kind::Binary(inner, a, b) = self.kind(outer) else { continue };
            if inner != op && inner != dual {
                continue;
            }
            for (part, rest) in [(a, b), (b, a)] {
                if part == other {
                    return Some(if inner == op { outer } else { other });
                }
                if self.are_opposite(part, other) {
                    return Some(if inner == op { zero } else { self.binary(op, rest, other) });
                }
            }
        }
        match (self.kind(left), self.kind(right)) {
            // The two arms of a branch join again.
            (Kind::Binary(p, a, b), Kind::Binary(q, c, d)) if p == dual && q == dual => {
                [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)]
                    .into_iter()
                    .find(|&(a, b, c, d)| a == c && self.are_opposite(b, d))
                    .map(|(shared, ..)| shared)
            }
            // Nothing equals two different constants.
            (Kind::Binary(BinaryOp::Eq, a, b), Kind::Binary(BinaryOp::Eq, c, d))
                if is_and && a == c && self.value(b).is_some() && self.value(d).is_some() =>
            {
                Some(Term::FALSE)
            }
            _ => None,
        }
    }
}
