//! Sets of at most a few values, beyond which a symbol may have any. With one value, these are
//! Kildall's constants (1973). Operators are applied to each member, so wrap-around is exact.

use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term, apply_binary, apply_unary, integer};

use crate::numbers::Range;
use crate::numbers::Reading::Signed;
use crate::numeric::pointwise::Entry;
use crate::numeric::{Bounds, Fact, Numeric, Space, Test, Value};
use crate::{Domain, Trie};

pub type Constants = Trie<Set<true>>;
pub type Sets = Trie<Set<false>>;

/// How many pairs of operands one operator is applied to, beyond the size of a set.
const MAX_PAIRS: usize = 256;

#[derive(Clone, PartialEq, Eq)]
pub struct Set<const IS_CONSTANT: bool> {
    /// Sorted. `None` stands for all values.
    members: Option<Vec<u128>>,
    limit: usize,
}

fn sorted(mut members: Vec<u128>) -> Vec<u128> {
    members.sort_unstable();
    members.dedup();
    members
}

impl<const C: bool> Set<C> {
    fn has(&self, value: &u128) -> bool {
        self.members.as_ref().is_none_or(|members| members.binary_search(value).is_ok())
    }
}

impl<const C: bool> Domain for Set<C> {
    fn is_within(&self, other: &Self) -> bool {
        self.members.as_ref().map_or(other.is_any(), |own| own.iter().all(|it| other.has(it)))
    }

    fn join(&mut self, other: Self) {
        let both = self.members.take().zip(other.members).map(|(a, b)| sorted([a, b].concat()));
        self.members = both.filter(|both| both.len() <= self.limit);
    }
}

impl<const C: bool> Entry for Set<C> {
    fn is_any(&self) -> bool {
        self.members.is_none()
    }

    fn common(&self, other: &Self) -> Option<Self> {
        let Some(mut members) = self.members.clone() else { return Some(other.clone()) };
        members.retain(|member| other.has(member));
        (!members.is_empty()).then_some(Set { members: Some(members), limit: self.limit })
    }
}

impl<const C: bool> Trie<Set<C>> {
    fn limit(space: &Space) -> usize {
        if C { 1 } else { space.set_size }
    }

    fn members(&self, symbol: Symbol) -> Option<&Vec<u128>> {
        self.get(symbol.0)?.members.as_ref()
    }

    /// Gives `None` if there are no members.
    fn put(&mut self, space: &Space, symbol: Symbol, members: Option<Vec<u128>>) -> Option<()> {
        let (limit, is_empty) = (Self::limit(space), members.as_ref().is_some_and(Vec::is_empty));
        let members = members.filter(|members| (1..=limit).contains(&members.len()));
        self.set(symbol.0, members.is_some().then_some(Set { members, limit }));
        (!is_empty).then_some(())
    }

    /// The members of a range, if they are few.
    fn listed(space: &Space, symbol: Symbol, range: Range) -> Option<Vec<u128>> {
        let (sort, (low, high)) = (space.number(symbol).sort, range.ends());
        let is_finite = sort != Sort::Int || low.and(high).is_some();
        let count: i128 = range.parts(Signed).map(|part| part.count()).sum();
        let is_few = count <= Self::limit(space) as i128;
        (is_few && is_finite && !range.is_wide() && !sort.is_pointer()).then_some(())?;
        let parts = range.parts(Signed);
        let numbers = parts.flat_map(|it| (0..it.count()).map(move |n| it.low + n * it.stride));
        Some(sorted(numbers.map(|number| sort.truncate(number as u128)).collect()))
    }

    /// All values of the term, if they are few, where the `fixed` symbol has one value.
    fn values(
        &self,
        space: &Space,
        term: Term,
        fixed: Option<(Symbol, u128)>,
    ) -> Option<Vec<u128>> {
        let (terms, of) = (&space.terms, |operand| self.values(space, operand, fixed));
        let sort = Some(terms.sort(term)).filter(|&it| !it.is_pointer() && it != Sort::Array)?;
        let values = match space.visit(term)? {
            Kind::Const(value) => vec![value],
            Kind::Symbol(symbol) => match fixed {
                Some((own, value)) if own == symbol => vec![value],
                _ => self.members(symbol)?.clone(),
            },
            Kind::Unary(op, a) => {
                of(a)?.into_iter().map(|it| apply_unary(op, terms.sort(a), sort, it)).collect()
            }
            Kind::Binary(op, a, b) => {
                let (left, right) = (of(a)?, of(b)?);
                (left.len() * right.len() <= MAX_PAIRS + space.set_size).then_some(())?;
                let pairs = left.iter().flat_map(|&x| right.iter().map(move |&y| (x, y)));
                let apply = |(x, y)| match op {
                    BinaryOp::Integer(op) => op.apply(x, y),
                    _ => Some(apply_binary(op, terms.width(b), x, y)),
                };
                pairs.map(apply).collect::<Option<_>>()?
            }
            Kind::Ite(condition, a, b) => match of(condition).as_deref() {
                Some([0]) => of(b)?,
                Some([1]) => of(a)?,
                _ => [of(a)?, of(b)?].concat(),
            },
            Kind::Select(..) | Kind::Store(..) => return None,
        };
        // Larger integers are interned for ever, and squaring soon makes them huge.
        let is_kept = sort != Sort::Int || values.iter().all(|&it| integer::small(it).is_some());
        is_kept.then(|| sorted(values))
    }
}

impl<const C: bool> Numeric for Trie<Set<C>> {
    fn meet(&mut self, other: &Self) -> Option<()> {
        self.meet_entries(other)
    }

    fn forget(&mut self, _: &Space, symbol: Symbol) {
        self.set(symbol.0, None);
    }

    fn assign(&mut self, space: &Space, symbol: Symbol, value: &Value, _: Bounds<'_>) {
        let values = self.values(space, value.term, None);
        self.put(space, symbol, values);
        // If this finds no value, it is still sound to go on.
        self.restrict(space, symbol, value.range);
    }

    fn facts(&self, _: &Space, facts: &mut Vec<Fact>) {
        self.for_each(&mut |key, set| {
            facts.extend(set.members.clone().map(|members| Fact::Among(Symbol(key), members)))
        });
    }

    fn range(&self, space: &Space, symbol: Symbol) -> Option<Range> {
        let (number, members) = (space.number(symbol), self.members(symbol)?.iter());
        let range = members.map(|&it| Range::of_constant(number.sort, it)).reduce(Range::join)?;
        Some(number.normal(range))
    }

    fn restrict(&mut self, space: &Space, symbol: Symbol, range: Range) -> Option<()> {
        let sort = space.number(symbol).sort;
        let is_in = |it: &u128| !Range::of_constant(sort, *it).meet(range).is_empty();
        let members = match self.members(symbol) {
            Some(members) if members.iter().all(is_in) => return Some(()),
            Some(members) => Some(members.iter().copied().filter(is_in).collect()),
            None => Self::listed(space, symbol, range),
        };
        self.put(space, symbol, members)
    }

    fn assume(&mut self, space: &Space, test: &Test, _: Bounds<'_>) -> Option<()> {
        let Test::Atom(condition, holds) = *test else { return Some(()) };
        let mut symbols = Vec::new();
        space.terms.table().for_each_symbol(condition, |symbol| symbols.push(symbol));
        for symbol in symbols {
            let Some(mut members) = self.members(symbol).cloned() else { continue };
            members.retain(|&member| {
                let outcomes = self.values(space, condition, Some((symbol, member)));
                outcomes.is_none_or(|outcomes| outcomes.contains(&holds.into()))
            });
            self.put(space, symbol, Some(members))?;
        }
        if let (Kind::Binary(BinaryOp::Eq, a, b), true) = (space.terms.kind(condition), holds) {
            for (side, other) in [(a, b), (b, a)] {
                if let Kind::Symbol(symbol) = space.terms.kind(side)
                    && self.members(symbol).is_none()
                {
                    let values = self.values(space, other, None);
                    self.put(space, symbol, values)?;
                }
            }
        }
        Some(())
    }
}
