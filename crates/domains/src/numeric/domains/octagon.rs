//! One octagon: bounds on the sum and the difference of any two of a few symbols.

use quod_logic::Symbol;

use super::matrix::{Literal, Matrix};
use crate::linear::INFINITE;
use crate::numeric::pointwise::Entry;
use crate::numeric::{Bounds, Fact, Number, Row, Space, Value};
use crate::{Domain, Widening};

/// Of further symbols, an octagon knows nothing.
const MAX_MEMBERS: usize = 20;
/// The symbols of a longer form are not paired up.
const MAX_PAIRED: usize = 5;

/// Only the symbols that something has been said of are members, so dead ones cost nothing.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Octagon {
    /// Sorted by symbol.
    members: Vec<(Symbol, Number)>,
    closed: Matrix,
    /// What the latest widening gave. Widening its closure instead might never end.
    widened: Option<Matrix>,
}

/// `i - j`, as a form.
fn difference(members: &[(Symbol, Number)], i: Literal, j: Literal) -> Option<Row> {
    let (symbol, sign) = (|i: Literal| Row::symbol(members[i / 2].0), |i| [1, -1][i % 2]);
    symbol(i).combine(sign(i), &symbol(j), -sign(j))
}

impl Octagon {
    pub fn index(&self, symbol: Symbol) -> Option<usize> {
        self.members.iter().position(|member| member.0 == symbol)
    }

    fn literal(&self, (symbol, factor): (Symbol, i128)) -> Option<Literal> {
        Some(2 * self.index(symbol)? + usize::from(factor < 0))
    }

    /// What it says of these symbols; closed.
    fn over(&self, members: &[(Symbol, Number)]) -> Matrix {
        if members == self.members {
            return self.closed.clone();
        }
        let mut literals = Vec::with_capacity(2 * members.len());
        for &(symbol, number) in members {
            let (own, (least, most)) = (self.index(symbol), number.limits());
            literals.extend([(0, most), (1, -least)].map(|(sign, limit)| {
                let literal = own.map(|index| 2 * index + sign);
                (literal, literal.map_or(limit, |literal| self.closed.most(literal)))
            }));
        }
        Matrix::from_fn(members.len(), |i, j| match (literals[i].0, literals[j].0) {
            (Some(i), Some(j)) => self.closed.get(i, j),
            _ => literals[i].1 + literals[j ^ 1].1,
        })
    }

    fn with_members(&self, members: Vec<(Symbol, Number)>) -> Octagon {
        Octagon { closed: self.over(&members), members, widened: None }
    }

    /// Its members, and as many of these as there is room for.
    fn members_and(&self, others: &[(Symbol, Number)]) -> Vec<(Symbol, Number)> {
        let mut members = self.members.clone();
        members.extend(others.iter().filter(|other| self.index(other.0).is_none()));
        members.truncate(MAX_MEMBERS);
        members.sort_by_key(|member| member.0);
        members
    }

    pub fn admit(&mut self, space: &Space, symbol: Symbol) {
        self.widened = None;
        if self.index(symbol).is_none() {
            *self = self.with_members(self.members_and(&[(symbol, space.number(symbol))]));
        }
    }

    pub fn without(&self, symbol: Symbol) -> Octagon {
        self.with_members(self.members.iter().copied().filter(|it| it.0 != symbol).collect())
    }

    pub fn bounds(&self, symbol: Symbol) -> Option<(i128, i128)> {
        let index = self.index(symbol)?;
        Some((-self.closed.most(2 * index + 1), self.closed.most(2 * index)))
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.members.iter().map(|member| member.0)
    }

    pub fn confine(&mut self, symbol: Symbol, (low, high): (i128, i128)) -> Option<()> {
        let Some(index) = self.index(symbol) else { return Some(()) };
        self.closed.lower(2 * index, 2 * index + 1, 2 * high);
        self.closed.lower(2 * index + 1, 2 * index, -2 * low);
        self.closed.close([index])
    }

    /// The bounds of single symbols, and those of pairs that do not follow from them.
    pub fn facts(&self, facts: &mut Vec<Fact>) {
        let (matrix, size) = (&self.closed, 2 * self.members.len());
        for (index, &(symbol, number)) in self.members.iter().enumerate() {
            let (low, high) = (-matrix.most(2 * index + 1), matrix.most(2 * index));
            facts.push(Fact::Within(symbol, number.between(low, high)));
        }
        for (i, j) in (0..size).flat_map(|i| (0..i & !1).map(move |j| (i, j))) {
            let bound = matrix.get(i, j);
            let is_news = bound < (matrix.most(i) + matrix.most(j ^ 1)).min(INFINITE / 2);
            let form = difference(&self.members, i, j).filter(|_| is_news);
            facts.extend(form.map(|form| Fact::AtMost(form.offset(-bound))));
        }
    }

    /// The best bound over the ways to take pairs of symbols out of the form.
    pub fn maximum(&self, form: &Row, bounds: Bounds<'_>) -> i128 {
        let mut best = form.maximum(|symbol| self.bounds(symbol).unwrap_or_else(|| bounds(symbol)));
        for (count, a) in form.terms().enumerate().filter(|_| form.arity() <= MAX_PAIRED) {
            for b in form.terms().take(count) {
                let (Some(i), Some(j)) = (self.literal(a), self.literal(b)) else { continue };
                let (bound, times) = (self.closed.get(i, j ^ 1), a.1.abs().min(b.1.abs()));
                if bound < INFINITE
                    && let Some(pair) = difference(&self.members, i, j ^ 1)
                    && let Some(rest) = form.combine(1, &pair.offset(-bound), -times)
                {
                    best = best.min(self.maximum(&rest, bounds));
                }
            }
        }
        best
    }

    /// Bounds the pair in a form that is at most zero, by the least value of the rest.
    pub fn bound_pair(
        &mut self,
        form: &Row,
        [a, b]: [(Symbol, i128); 2],
        bounds: Bounds<'_>,
    ) -> Option<()> {
        let (Some(i), Some(j)) = (self.literal(a), self.literal(b)) else { return Some(()) };
        let times = a.1.abs().min(b.1.abs());
        let rest = difference(&self.members, i, j ^ 1).and_then(|it| it.combine(times, form, -1));
        let room = rest.map_or(INFINITE, |rest| self.maximum(&rest, bounds));
        if room < INFINITE && self.closed.lower(i, j ^ 1, room.div_euclid(times)) {
            self.closed.close([i / 2, j / 2])?;
        }
        Some(())
    }

    /// Gives `None` if it turns out to be empty.
    pub(in crate::numeric) fn assigned(
        &self,
        space: &Space,
        symbol: Symbol,
        value: &Value,
        bounds: Bounds<'_>,
    ) -> Option<Octagon> {
        let mut new = self.without(symbol);
        new.admit(space, symbol);
        let Some(index) = new.index(symbol) else { return Some(new) };
        let (low, high) = space.number(symbol).bounds(value.range);
        for (i, most, number) in [
            (2 * index, high, value.exact),
            (2 * index + 1, -low, value.exact.map(|it| it.negated())),
        ] {
            new.closed.lower(i, i ^ 1, 2 * most);
            let Some(number) = number else { continue };
            for j in (0..2 * new.members.len()).filter(|j| j / 2 != index) {
                let (other, sign) = (Row::symbol(new.members[j / 2].0), [1, -1][j % 2]);
                let form = number.high.combine(1, &other, -sign * number.scale);
                let most = form.map_or(INFINITE, |form| self.maximum(&form, bounds));
                if most < INFINITE {
                    new.closed.lower(i, j, most.div_euclid(number.scale));
                }
            }
        }
        new.closed.close_around(index).map(|()| new)
    }
}

impl Domain for Octagon {
    fn is_within(&self, other: &Self) -> bool {
        self.over(&other.members).is_within(&other.closed)
    }

    fn join(&mut self, other: Self) {
        let members = self.members_and(&other.members);
        let (a, b) = (self.over(&members), other.over(&members));
        let closed = Matrix::from_fn(members.len(), |i, j| a.get(i, j).max(b.get(i, j)));
        *self = Octagon { members, closed, widened: None };
    }

    fn widen(&mut self, other: &Self, how: Widening<'_>) -> bool {
        if other.is_within(self) {
            return false;
        } else if self.widened.is_none() {
            *self = self.with_members(self.members_and(&other.members));
        }
        let (old, new) = (self.widened.as_ref().unwrap_or(&self.closed), other.over(&self.members));
        let widened = Matrix::from_fn(self.members.len(), |i, j| {
            let (least, most) = self.members[i / 2].1.limits();
            match new.get(i, j) {
                bound if bound <= old.get(i, j) => old.get(i, j),
                // Two counters often stay within a step of each other.
                bound if j != i ^ 1 => {
                    how.above(bound).filter(|it| it.abs() <= 1).unwrap_or(INFINITE)
                }
                _ if i % 2 == 0 => 2 * how.above(new.most(i)).unwrap_or(most).min(most),
                _ => -2 * how.below(-new.most(i)).unwrap_or(least).max(least),
            }
        });
        let has_grown = widened != *old;
        self.closed = widened.clone();
        self.closed.close(0..self.members.len());
        self.widened = Some(widened);
        has_grown
    }
}

impl Entry for Octagon {
    fn is_any(&self) -> bool {
        Octagon::default().is_within(self)
    }

    fn common(&self, other: &Self) -> Option<Self> {
        let members = self.members_and(&other.members);
        let (a, b) = (self.over(&members), other.over(&members));
        let mut closed = Matrix::from_fn(members.len(), |i, j| a.get(i, j).min(b.get(i, j)));
        closed.close(0..members.len())?;
        Some(Octagon { members, closed, widened: None })
    }
}
