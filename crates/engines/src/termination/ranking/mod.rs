//! Lexicographic and multiphase ranking functions (Alias et al., 2010; Leike and Heizmann, 2014).
//!
//! If no round raises a measure, an endless execution has only finitely many rounds in which it
//! falls while above some floor. So those rounds are set aside, and the search goes on with the
//! rest until none is left. Where it finds no measure, it looks at the rest in another way.

mod measures;
mod rounds;
mod synthesis;

use quod_logic::{Sort, Term};

use self::measures::Measures;
pub use self::rounds::Rounds;
use self::synthesis::{Demand, Weights};
use super::atoms::{Atoms, is_of_state};
use super::model::{Cycle, Symbols};
use super::queries::{Queries, Reply, Sample};

const MAX_MEASURES: usize = 10;
const MAX_SUMS: usize = 24;
/// Of all the queries about one cycle.
const MAX_QUERIES: u32 = 1_200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// The gaps of the guards, and single values.
    Guards,
    /// Weighted sums too.
    Sums,
    /// Measures that fall past their floor too, and the other views of the rounds.
    Phases,
}

/// Each keeps an endless execution, if there is one.
#[derive(Clone, Copy)]
enum View {
    /// Only the rounds that have one before them and one after.
    Neighbours,
    /// The rounds before a test turns for good, and those after it, apart.
    Split,
    /// Two rounds as one.
    Pairs,
}

const VIEWS: [View; 6] =
    [View::Split, View::Neighbours, View::Split, View::Split, View::Pairs, View::Neighbours];

pub struct Ranker<'r, 'a> {
    symbols: &'a Symbols,
    cycle: &'a Cycle,
    queries: &'r mut Queries<'a>,
    measures: Measures,
    /// The conditions by which the rounds may be split.
    tests: Vec<Term>,
    effort: Effort,
    asked: u32,
    /// The measures that have set rounds aside, in order.
    pub found: Vec<Term>,
}

impl<'r, 'a> Ranker<'r, 'a> {
    pub fn new(
        symbols: &'a Symbols,
        cycle: &'a Cycle,
        queries: &'r mut Queries<'a>,
        effort: Effort,
    ) -> Self {
        let (terms, atoms) = (&symbols.terms, Atoms::of(symbols, cycle));
        let measures = Measures::of(symbols, cycle, &atoms);
        let numbers = cycle.state().filter(|it| terms.sort(it.symbol) == Sort::Int);
        let turns = numbers.flat_map(|it| {
            let (now, next) = (it.symbol, symbols.without_excess(it.next));
            [terms.int_lt(now, next), terms.int_lt(next, now), terms.int_lt(now, terms.integer(0))]
        });
        let turns =
            turns.filter(|&test| terms.value(test).is_none() && is_of_state(symbols, cycle, test));
        let tests = atoms.tests.into_iter().chain(turns).collect();
        Ranker { symbols, cycle, queries, measures, tests, effort, asked: 0, found: Vec::new() }
    }

    /// Whether no execution goes round for ever in which `given` holds. `None` if told to stop.
    pub fn ends(&mut self, given: Term) -> Option<bool> {
        let rounds = Rounds::of(
            self.symbols,
            self.cycle,
            self.symbols.terms.and(given, self.measures.floor_is_low),
        );
        self.rank(rounds, if self.effort == Effort::Phases { &VIEWS } else { &[] })
    }

    fn rank(&mut self, mut rounds: Rounds<'a>, views: &[View]) -> Option<bool> {
        let (terms, mut samples) = (&self.symbols.terms, Vec::<Sample>::new());
        for _ in 0..MAX_MEASURES {
            samples.retain_mut(|sample| sample.holds(terms, rounds.guard));
            if samples.is_empty() {
                match self.ask(&[rounds.guard])? {
                    Reply::Possible(sample) => samples.push(sample),
                    reply => return Some(matches!(reply, Reply::Impossible)),
                }
            }
            let Some(measure) = self.measure(&rounds, &mut samples)? else { break };
            rounds.keep(terms.not(rounds.falls(measure, self.measures.floor)));
            self.found.push(measure);
        }
        self.view(rounds, views)
    }

    fn view(&mut self, rounds: Rounds<'a>, views: &[View]) -> Option<bool> {
        let Some((view, later)) = views.split_first() else { return Some(false) };
        match view {
            View::Neighbours => self.rank(rounds.between_neighbours(), later),
            View::Pairs => self.rank(rounds.in_pairs(), later),
            View::Split => match self.lasting_test(&rounds)? {
                Some(parts) => {
                    let [before, after] = parts;
                    Some(self.rank(before, later)? && self.rank(after, later)?)
                }
                None => self.view(rounds, later),
            },
        }
    }

    /// The rounds in which a test stays true and those in which it stays false, if it turns only
    /// one way. An endless execution is among one or the other from some round on.
    fn lasting_test(&mut self, rounds: &Rounds<'a>) -> Option<Option<[Rounds<'a>; 2]>> {
        let terms = &self.symbols.terms;
        for test in self.tests.clone() {
            let (next, guard) = (rounds.next(test), rounds.guard);
            let (not_now, not_next) = (terms.not(test), terms.not(next));
            let lasts = self.rules_out(&[guard, test, not_next])?
                || self.rules_out(&[guard, not_now, next])?;
            if lasts && !self.rules_out(&[guard, test])? && !self.rules_out(&[guard, not_now])? {
                return Some(Some([terms.and(test, next), terms.and(not_now, not_next)].map(
                    |condition| {
                        let mut part = rounds.clone();
                        part.keep(condition);
                        part
                    },
                )));
            }
        }
        Some(None)
    }

    /// A measure that no round raises, and that falls in a sample. Those come first that fall only
    /// above the floor, since any counter is of the other kind.
    fn measure(&mut self, rounds: &Rounds<'a>, samples: &mut Vec<Sample>) -> Option<Option<Term>> {
        let demands = [Demand::Bounded, Demand::Phase];
        for demand in demands.into_iter().take(if self.effort == Effort::Phases { 2 } else { 1 }) {
            let mut tried = Vec::new();
            while let Some(measure) = self.measures.promising(rounds, demand, samples, &tried) {
                if self.is_valid(rounds, measure, demand, samples)? {
                    return Some(Some(measure));
                }
                tried.push(measure);
            }
            let mut weights =
                Weights::new(self.symbols, &self.measures, self.effort == Effort::Phases);
            for _ in (0..MAX_SUMS).filter(|_| self.effort >= Effort::Sums).collect::<Vec<_>>() {
                let Some(measure) =
                    weights.propose(rounds, demand, samples, &mut |query| self.ask(query))?
                else {
                    break;
                };
                if self.is_valid(rounds, measure, demand, samples)? {
                    return Some(Some(measure));
                }
            }
        }
        Some(None)
    }

    /// The one check of a measure. A round that breaks it joins the samples.
    fn is_valid(
        &mut self,
        rounds: &Rounds<'a>,
        measure: Term,
        demand: Demand,
        samples: &mut Vec<Sample>,
    ) -> Option<bool> {
        let reply =
            self.ask(&[rounds.guard, demand.is_broken(rounds, measure, self.measures.floor)])?;
        let is_valid = matches!(reply, Reply::Impossible);
        if let Reply::Possible(sample) = reply {
            samples.push(sample);
        }
        Some(is_valid)
    }

    fn rules_out(&mut self, conditions: &[Term]) -> Option<bool> {
        Some(matches!(self.ask(conditions)?, Reply::Impossible))
    }

    /// A query that is too hard uses up much of the allowance.
    fn ask(&mut self, conditions: &[Term]) -> Option<Reply> {
        if self.asked >= MAX_QUERIES {
            return Some(Reply::Undecided);
        }
        let reply = self.queries.ask(conditions)?;
        self.asked += if matches!(reply, Reply::Undecided) { MAX_QUERIES / 3 } else { 1 };
        Some(reply)
    }
}
