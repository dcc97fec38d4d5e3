//! Ranges that a path has established for terms. They settle many branches with no solver.

use quod_logic::{BinaryOp, Bounds, IntegerOp, Kind, Sort, Term, Terms, UnaryOp};

use super::trie::Trie;

/// How far into a term its operands' facts are looked for.
const RANGE_DEPTH: u32 = 3;
const CONDITION_DEPTH: u32 = 6;
const LEARNING_DEPTH: u32 = 16;

/// Signed ranges by term; a Boolean is 0 or 1, and an unbounded integer's ends are as in
/// [`Bounds`]. They hold on every execution of the state.
#[derive(Clone, Default)]
pub struct Facts(Trie<(i64, i64)>);

impl Facts {
    fn get(&self, term: Term) -> Option<(i64, i64)> {
        self.0.get(term.index() as u32).copied()
    }

    /// What holds on both sides.
    pub fn join(&mut self, other: &Facts) {
        for (key, ours, theirs) in self.0.differences(&other.0) {
            if let Some(a) = ours {
                *self.0.slot(key) = theirs.map(|b| (a.0.min(b.0), a.1.max(b.1)));
            }
        }
    }

    /// A term with the same value here: a constant if it is known, or the arm that a choice takes.
    pub fn refine(&self, terms: &Terms, mut term: Term) -> Term {
        loop {
            let kind = terms.kind(term);
            if matches!(kind, Kind::Const(_)) {
                return term;
            }
            if let Some((low, high)) = self.get(term)
                && low == high
            {
                return terms.constant(terms.sort(term), low as u128);
            }
            let Kind::Ite(condition, then, otherwise) = kind else { return term };
            match self.get(condition) {
                Some((1, 1)) => term = then,
                Some((0, 0)) => term = otherwise,
                _ => return term,
            }
        }
    }

    pub fn bounds(&self, terms: &Terms, term: Term) -> Bounds {
        self.bounds_within(terms, term, RANGE_DEPTH)
    }

    fn bounds_within(&self, terms: &Terms, term: Term, depth: u32) -> Bounds {
        let (kind, sort, mut bounds) = (terms.kind(term), terms.sort(term), terms.bounds(term));
        if !matches!(sort, Sort::Bits(..=64) | Sort::Int) || matches!(kind, Kind::Const(_)) {
            return bounds;
        }
        if depth > 0 && matches!(kind, Kind::Unary(..) | Kind::Binary(..) | Kind::Ite(..)) {
            let mut known = [(term, bounds); 3];
            for (slot, operand) in known.iter_mut().zip(kind.operands()) {
                *slot = (operand, self.bounds_within(terms, operand, depth - 1));
            }
            let derived = Bounds::of(kind, sort, |operand| {
                let found = known.iter().find(|(other, _)| *other == operand);
                (found.map_or_else(|| terms.bounds(operand), |known| known.1), terms.sort(operand))
            });
            (bounds.low, bounds.high) =
                (bounds.low.max(derived.low), bounds.high.min(derived.high));
        }
        if let Some((low, high)) = self.get(term) {
            (bounds.low, bounds.high) = (bounds.low.max(low), bounds.high.min(high));
        }
        // An empty range means that no execution is here, so any answer is right.
        if bounds.low > bounds.high { terms.bounds(term) } else { bounds }
    }

    /// `condition`, or its value if the facts settle it.
    pub fn settle(&self, terms: &Terms, condition: Term) -> Term {
        self.decide(terms, condition, CONDITION_DEPTH).map_or(condition, Term::from)
    }

    fn decide(&self, terms: &Terms, condition: Term, depth: u32) -> Option<bool> {
        use BinaryOp::*;
        let kind = terms.kind(condition);
        if let Kind::Const(value) = kind {
            return Some(value != 0);
        }
        if let Some((low, high)) = self.get(condition)
            && low == high
        {
            return Some(low != 0);
        }
        let decide = |operand| self.decide(terms, operand, depth.checked_sub(1)?);
        match kind {
            Kind::Unary(UnaryOp::Not, operand) => self.decide(terms, operand, depth).map(|v| !v),
            Kind::Binary(op @ (And | Or), a, b) => {
                let absorbing = Some(op == Or);
                let second = decide(b);
                if second == absorbing {
                    second
                } else {
                    decide(a).filter(|&v| Some(v) == absorbing || second.is_some())
                }
            }
            Kind::Ite(choice, a, b) => decide(if decide(choice)? { a } else { b }),
            Kind::Binary(op, a, b) if matches!(terms.sort(a), Sort::Bits(..=64) | Sort::Int) => {
                compare(op, terms.width(a), self.bounds(terms, a), self.bounds(terms, b))
            }
            _ => None,
        }
    }

    /// Records that `condition` holds. Gives false if it cannot.
    pub fn learn(&mut self, terms: &Terms, condition: Term) -> bool {
        self.learn_value(terms, condition, true, LEARNING_DEPTH)
    }

    fn learn_value(&mut self, terms: &Terms, condition: Term, holds: bool, depth: u32) -> bool {
        let kind = terms.kind(condition);
        match kind {
            Kind::Const(value) => return (value != 0) == holds,
            Kind::Unary(UnaryOp::Not, operand) => {
                return self.learn_value(terms, operand, !holds, depth);
            }
            _ => {}
        }
        let value = i64::from(holds);
        if let Some((low, high)) = self.get(condition)
            && low == high
        {
            return low == value;
        }
        self.0.insert(condition.index() as u32, (value, value));
        match kind {
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) if depth > 0 => {
                let mut learn = |operand| self.learn_value(terms, operand, holds, depth - 1);
                if holds == (op == BinaryOp::And) {
                    return learn(a) && learn(b);
                }
                // If one way is ruled out, the other is taken.
                let left = [(a, b), (b, a)]
                    .into_iter()
                    .find(|&(ruled_out, _)| self.decide(terms, ruled_out, 1) == Some(!holds));
                left.is_none_or(|(_, other)| self.learn_value(terms, other, holds, depth - 1))
            }
            Kind::Binary(op, a, b) if matches!(terms.sort(a), Sort::Bits(..=64)) => {
                self.learn_comparison(terms, op, a, b, holds)
            }
            Kind::Binary(op, a, b) if terms.sort(a) == Sort::Int => {
                self.learn_of_integers(terms, op, a, b, holds)
            }
            _ => true,
        }
    }

    fn learn_of_integers(
        &mut self,
        terms: &Terms,
        op: BinaryOp,
        left: Term,
        right: Term,
        holds: bool,
    ) -> bool {
        let (small, large) = if holds { (left, right) } else { (right, left) };
        let [(a, b), (c, d)] = [small, large].map(|term| self.bounds(terms, term).integer_range());
        let gap = i64::from(holds);
        let (small_range, large_range) = match (op, a) {
            (BinaryOp::Eq, _) if holds => ((c, d), (a, b)),
            (BinaryOp::Eq, Some(k)) if a == b => {
                ((a, b), ((c == a).then_some(k + 1), (d == a).then_some(k - 1)))
            }
            (BinaryOp::Eq, _) => return true,
            _ => ((None, d.map(|d| d - gap)), (a.map(|a| a + gap), None)),
        };
        [(small, small_range), (large, large_range)].into_iter().all(|(term, (low, high))| {
            let before = self.bounds(terms, term);
            let low =
                low.filter(|&low| low < i64::MAX).map_or(before.low, |low| low.max(before.low));
            let high = high
                .filter(|&high| high > i64::MIN)
                .map_or(before.high, |high| high.min(before.high));
            if low <= high && (low, high) != (before.low, before.high) {
                self.0.insert(term.index() as u32, (low, high));
            }
            low <= high
        })
    }

    fn learn_comparison(
        &mut self,
        terms: &Terms,
        op: BinaryOp,
        left: Term,
        right: Term,
        holds: bool,
    ) -> bool {
        let (small, large) = if holds { (left, right) } else { (right, left) };
        let ((a, b), (c, d)) =
            (self.bounds(terms, small).range(), self.bounds(terms, large).range());
        let gap = i128::from(holds);
        let (small_range, large_range) = match op {
            BinaryOp::Slt => ((a, d - gap), (a + gap, d)),
            BinaryOp::Ult if c >= 0 => ((0, d - gap), (a.max(0) + gap, d)),
            BinaryOp::Eq if holds => ((c, d), (a, b)),
            // Constants are on the right, which is `small` here.
            BinaryOp::Eq if a == b => ((a, b), (c + i128::from(c == a), d - i128::from(d == a))),
            _ => return true,
        };
        self.narrow(terms, small, small_range) && self.narrow(terms, large, large_range)
    }

    fn narrow(&mut self, terms: &Terms, term: Term, (low, high): (i128, i128)) -> bool {
        let before = self.bounds(terms, term).range();
        let (low, high) = (low.max(before.0), high.min(before.1));
        if low > high || (low, high) == before {
            return low <= high;
        }
        self.0.insert(term.index() as u32, (low as i64, high as i64));
        let (operand, shift) = match terms.kind(term) {
            Kind::Unary(UnaryOp::SignExtend | UnaryOp::ZeroExtend, operand) => (operand, 0),
            Kind::Binary(BinaryOp::Add, operand, k) if terms.value(k).is_some() => {
                (operand, terms.bounds(k).low.into())
            }
            _ => return true,
        };
        // These operators can be undone, as long as that does not wrap around.
        let (least, most) = Bounds::any(terms.width(operand)).range();
        let undone = (low - shift, high - shift);
        undone.0 < least || undone.1 > most || self.narrow(terms, operand, undone)
    }
}

fn compare(op: BinaryOp, width: u32, left: Bounds, right: Bounds) -> Option<bool> {
    let less = |(a, b): (i128, i128), (c, d): (i128, i128)| (b < c || a >= d).then_some(b < c);
    match op {
        BinaryOp::Slt | BinaryOp::Integer(IntegerOp::Lt) => less(left.range(), right.range()),
        BinaryOp::Ult => less(left.unsigned_range(width), right.unsigned_range(width)),
        BinaryOp::Eq if left.high < right.low || right.high < left.low => Some(false),
        BinaryOp::Eq => (left.low == right.high && left.high == right.low).then_some(true),
        _ => {
            let (low, high) = Bounds::exact(op.overflowing()?, left, right);
            let (least, most) = Bounds::any(width).range();
            (least <= low && high <= most).then_some(false)
        }
    }
}
