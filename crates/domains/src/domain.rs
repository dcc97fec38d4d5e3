//! What the fixpoint engine needs of an abstract domain.

/// A description of a set of states that is not known to be empty. `None` stands for the empty set.
///
/// A domain with no infinite chains needs only the first two methods.
pub trait Domain: Clone {
    /// The order of the lattice. With true, `other` covers every state that `self` does.
    fn is_within(&self, other: &Self) -> bool;

    /// Grows to cover `other` too.
    fn join(&mut self, other: Self);

    /// Grows to cover `other` too, and gives false only if it already did and is unchanged.
    /// Called with the round counting up from 0, it gives false after finitely many rounds.
    fn widen(&mut self, other: &Self, _: Widening<'_>) -> bool {
        self.cover(other.clone())
    }

    /// Shrinks towards `other`, and gives whether it changed. It keeps the states that both cover.
    fn narrow(&mut self, other: Self) -> bool {
        let shrinks = !self.is_within(&other);
        if shrinks {
            *self = other;
        }
        shrinks
    }

    /// A join that gives whether it had to grow.
    fn cover(&mut self, other: Self) -> bool {
        let grows = !other.is_within(self);
        if grows {
            self.join(other);
        }
        grows
    }
}

/// How far one widening should go.
#[derive(Clone, Copy, Debug, Default)]
pub struct Widening<'a> {
    /// How often the value has grown before.
    pub round: u32,
    /// In this many first rounds, a join will do.
    pub delay: u32,
    /// Sorted. A bound that moves may stop at one of these.
    pub thresholds: &'a [i128],
}

impl Widening<'_> {
    /// Where an upper bound that has risen to `bound` goes, if it stops.
    pub fn above(self, bound: i128) -> Option<i128> {
        self.thresholds.iter().copied().find(|&threshold| threshold >= bound)
    }

    /// Where a lower bound that has fallen to `bound` goes, if it stops.
    pub fn below(self, bound: i128) -> Option<i128> {
        self.thresholds.iter().copied().rfind(|&threshold| threshold <= bound)
    }
}

/// Joins `state` into a set that may still be empty.
pub fn accumulate<D: Domain>(all: &mut Option<D>, state: D) {
    match all {
        Some(all) => all.join(state),
        None => *all = Some(state),
    }
}
