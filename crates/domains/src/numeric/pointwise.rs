//! Maps whose entries are ordered one by one, and the domains that keep one for each symbol.

use quod_logic::Symbol;

use super::{Bounds, Fact, Number, Numeric, Space, Value};
use crate::numbers::Range;
use crate::{Domain, Trie, Widening};

/// An entry of a map. One that is missing says nothing.
pub trait Entry: Domain + PartialEq {
    /// Whether it says nothing.
    fn is_any(&self) -> bool;

    /// Covers what both do, unless that is nothing.
    fn common(&self, other: &Self) -> Option<Self>;
}

impl<T: Entry> Domain for Trie<T> {
    fn is_within(&self, other: &Self) -> bool {
        let mut is_within = true;
        self.differences(other, &mut |_, own, other| {
            is_within = is_within
                && other.is_none_or(|it| own.map_or_else(|| it.is_any(), |own| own.is_within(it)));
        });
        is_within
    }

    fn join(&mut self, other: Self) {
        self.merge(&other, |own, other| {
            own.join(other.clone());
            true
        });
    }

    fn widen(&mut self, other: &Self, how: Widening<'_>) -> bool {
        self.merge(other, |own, other| own.widen(other, how))
    }

    fn narrow(&mut self, other: Self) -> bool {
        let mut has_changed = false;
        self.clone().differences(&other, &mut |key, own, other| {
            let Some(other) = other else { return };
            let mut entry = own.unwrap_or(other).clone();
            if if own.is_some() { entry.narrow(other.clone()) } else { !entry.is_any() } {
                has_changed |= self.set(key, Some(entry));
            }
        });
        has_changed
    }
}

impl<T: Entry> Trie<T> {
    /// Drops the entries that `other` lacks. `grow` gives whether it may have changed an entry.
    fn merge(&mut self, other: &Self, grow: impl Fn(&mut T, &T) -> bool) -> bool {
        let mut has_grown = false;
        self.clone().differences(other, &mut |key, own, other| match (own, other) {
            (Some(own), Some(other)) => {
                let mut entry = own.clone();
                if grow(&mut entry, other) {
                    self.set(key, Some(entry));
                    has_grown = true;
                }
            }
            (Some(own), None) => {
                self.set(key, None);
                has_grown = has_grown || !own.is_any();
            }
            (None, _) => {}
        });
        has_grown
    }

    pub(super) fn meet_entries(&mut self, other: &Self) -> Option<()> {
        let mut is_empty = false;
        self.clone().differences(other, &mut |key, own, other| {
            let Some(other) = other else { return };
            match own.map_or_else(|| Some(other.clone()), |own| own.common(other)) {
                None => is_empty = true,
                common => _ = self.set(key, common),
            }
        });
        (!is_empty).then_some(())
    }
}

/// A set of values of one symbol, which borrows the arithmetic of ranges: an operator is applied
/// to the ranges that cover its operands, and the result is covered in turn.
pub trait Values: Entry {
    /// The least that covers the range, which is not empty or wide.
    fn covering(number: Number, range: Range) -> Self;

    fn to_range(&self) -> Range;
}

impl<V: Values> Trie<V> {
    fn put(&mut self, number: Number, symbol: Symbol, range: Range) {
        let values = (!range.is_wide()).then(|| V::covering(number, range));
        self.set(symbol.0, values.filter(|values| !values.is_any()));
    }
}

impl<V: Values> Numeric for Trie<V> {
    fn meet(&mut self, other: &Self) -> Option<()> {
        self.meet_entries(other)
    }

    fn forget(&mut self, _: &Space, symbol: Symbol) {
        self.set(symbol.0, None);
    }

    fn assign(&mut self, space: &Space, symbol: Symbol, value: &Value, _: Bounds<'_>) {
        self.put(space.number(symbol), symbol, value.range);
    }

    fn facts(&self, _: &Space, facts: &mut Vec<Fact>) {
        self.for_each(&mut |key, values| facts.push(Fact::Within(Symbol(key), values.to_range())));
    }

    fn range(&self, _: &Space, symbol: Symbol) -> Option<Range> {
        self.get(symbol.0).map(V::to_range)
    }

    fn restrict(&mut self, space: &Space, symbol: Symbol, range: Range) -> Option<()> {
        let number = space.number(symbol);
        let old = self.range(space, symbol).unwrap_or(number.any());
        let new = number.meet(old, range)?;
        if new != old {
            self.put(number, symbol, new);
        }
        Some(())
    }
}
