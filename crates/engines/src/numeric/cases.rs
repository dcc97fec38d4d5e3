//! Trace partitioning (Rival and Mauborgne, 2007): states stay apart by how they got here.

use quod_domains::numeric::Product;
use quod_domains::{Domain, Widening};

/// The little that is remembered of an execution's past. Any choice is sound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct History {
    /// Whether the latest loop has had a round, and whether the one before it had.
    pub has_looped: [bool; 2],
    /// Stands for the latest branch that was a real choice; 0 for none.
    pub decision: u8,
    /// Whether the latest condition that went into a variable, or began a compound one, was false.
    pub was_false: bool,
}

#[derive(Clone)]
struct Case<'a> {
    history: History,
    /// How often widening has made it grow. Cases appear in different rounds.
    growths: u32,
    state: Product<'a>,
}

/// A disjunction, sorted by history. The fixpoint engine is never given an empty one.
#[derive(Clone, Default)]
pub struct Cases<'a>(Vec<Case<'a>>);

impl<'a> Cases<'a> {
    pub fn states(&self) -> impl ExactSizeIterator<Item = &Product<'a>> {
        self.0.iter().map(|case| &case.state)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn find(&self, history: History) -> Result<usize, usize> {
        self.0.binary_search_by_key(&history, |case| case.history)
    }

    pub fn add(&mut self, history: History, state: Product<'a>) {
        match self.find(history) {
            Ok(at) => self.0[at].state.join(state),
            Err(at) => self.0.insert(at, Case { history, growths: 0, state }),
        }
    }

    pub fn take(&mut self) -> impl Iterator<Item = (History, Product<'a>)> + use<'a> {
        std::mem::take(&mut self.0).into_iter().map(|case| (case.history, case.state))
    }

    /// Applies an operation to each state, and drops those that it finds empty.
    pub fn apply(&mut self, mut operation: impl FnMut(&mut Product<'a>) -> Option<()>) {
        self.0.retain_mut(|case| operation(&mut case.state).is_some());
    }

    pub fn for_each(&mut self, operation: impl Fn(&mut Product<'a>)) {
        self.0.iter_mut().for_each(|case| operation(&mut case.state));
    }

    /// Joins the states whose histories become the same.
    pub fn remember(&mut self, change: impl Fn(History) -> History) {
        self.take().for_each(|(history, state)| self.add(change(history), state));
    }
}

impl Domain for Cases<'_> {
    fn is_within(&self, other: &Self) -> bool {
        let has_cover = |case: &Case<'_>| other.find(case.history).ok();
        self.0
            .iter()
            .all(|case| has_cover(case).is_some_and(|at| case.state.is_within(&other.0[at].state)))
    }

    fn join(&mut self, mut other: Self) {
        other.take().for_each(|(history, state)| self.add(history, state));
    }

    fn widen(&mut self, other: &Self, how: Widening<'_>) -> bool {
        let mut has_grown = false;
        for new in &other.0 {
            let Ok(at) = self.find(new.history) else {
                self.add(new.history, new.state.clone());
                has_grown = true;
                continue;
            };
            let own = &mut self.0[at];
            if own.state.widen(&new.state, Widening { round: own.growths, ..how }) {
                own.growths += 1;
                has_grown = true;
            }
        }
        has_grown
    }

    fn narrow(&mut self, mut other: Self) -> bool {
        if let ([own], [_]) = (&mut self.0[..], &other.0[..]) {
            return other.take().any(|(_, state)| own.state.narrow(state));
        }
        let shrinks = !self.is_within(&other);
        if shrinks {
            *self = other;
        }
        shrinks
    }
}
