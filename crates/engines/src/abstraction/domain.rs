//! What the fixpoint engine needs of an abstract domain.

/// A description of a set of states that is not known to be empty. `None` stands for the empty set.
pub trait Domain: Clone {
    /// Grows to cover `other` too.
    fn join(&mut self, other: Self);

    /// Grows to cover `other` too, and gives false only if it already did and is unchanged.
    /// Called with `round` counting up from 0, it gives false after finitely many rounds.
    fn widen(&mut self, other: &Self, round: u32) -> bool;
}

/// Joins `state` into a set that may still be empty.
pub fn accumulate<D: Domain>(all: &mut Option<D>, state: D) {
    match all {
        Some(all) => all.join(state),
        None => *all = Some(state),
    }
}
