//! A set of rounds of a cycle, as a relation between the states at their starts and ends.

use quod_logic::Term;

use crate::termination::model::{Cycle, Symbols};

#[derive(Clone)]
pub struct Rounds<'a> {
    pub symbols: &'a Symbols,
    cycle: &'a Cycle,
    /// It has all the facts of its symbols in it.
    pub guard: Term,
    /// The next value of each part of the cycle's state.
    after: Vec<Term>,
}

impl<'a> Rounds<'a> {
    /// All those in which `given` holds.
    pub fn of(symbols: &'a Symbols, cycle: &'a Cycle, given: Term) -> Self {
        let after: Vec<_> = cycle.state().map(|it| it.next).collect();
        let guard = symbols.terms.and(cycle.round, given);
        let facts = symbols.facts(&[&after[..], &[guard]].concat());
        Rounds { symbols, cycle, guard: symbols.terms.and(guard, facts), after }
    }

    pub fn keep(&mut self, condition: Term) {
        self.guard = self.symbols.terms.and(self.guard, condition);
    }

    fn before(&self) -> impl Iterator<Item = Term> {
        self.cycle.state().map(|it| it.symbol)
    }

    /// A term over the state, at the end of the round.
    pub fn next(&self, term: Term) -> Term {
        self.symbols.substitution(self.before().zip(self.after.iter().copied())).apply(term)
    }

    /// That the round lowers `measure`, from `floor` or above.
    pub fn falls(&self, measure: Term, floor: Term) -> Term {
        let terms = &self.symbols.terms;
        terms.and(terms.int_lt(self.next(measure), measure), terms.int_le(floor, measure))
    }

    /// Another round, from `start` or else from any state, with its own unknowns.
    fn copy(&self, start: Option<&[Term]>) -> Self {
        let symbols = self.symbols;
        let mut own = symbols.symbols_of(&[&self.after[..], &[self.guard]].concat(), false);
        own.retain(|&symbol| symbols.epoch_of(symbol) >= self.cycle.epoch);
        let fresh = own
            .into_iter()
            .map(|it| (it, symbols.fresh_in(self.cycle.epoch, symbols.terms.sort(it), None)));
        let given = self.before().zip(start.unwrap_or_default().iter().copied());
        let mut substitution =
            symbols.substitution(fresh.collect::<Vec<_>>().into_iter().chain(given));
        let after = self.after.iter().map(|&it| substitution.apply(it)).collect();
        Rounds { guard: substitution.apply(self.guard), after, ..*self }
    }

    /// Those that one of them leads to, and that lead to one of them.
    pub fn between_neighbours(mut self) -> Self {
        let terms = &self.symbols.terms;
        let (earlier, later) = (self.copy(None), self.copy(Some(&self.after)));
        let pairs = self
            .before()
            .zip(earlier.after)
            .filter(|it| terms.sort(it.0) != quod_logic::Sort::Array);
        let leads_here = terms.all(pairs.map(|(ours, theirs)| terms.eq(ours, theirs)));
        self.keep(terms.all([earlier.guard, leads_here, later.guard]));
        self
    }

    pub fn in_pairs(self) -> Self {
        let mut pairs = self.copy(Some(&self.after));
        pairs.keep(self.guard);
        pairs
    }
}
