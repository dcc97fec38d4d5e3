//! Guesses that hold in some of the samples: implications from the program's own conditions, and
//! tables of a recursion's results.

use quod_logic::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::atoms::variations;
use super::equalities::Polynomial;
use super::fitting::Fitter;
use super::samples::Row;
use super::wording::columns_of;
use crate::symbolic::{Site, Word};

const MAX_CASES: usize = 40;
/// With fewer rows than this, a case is only said to fix columns.
const ROWS_FOR_RELATIONS: usize = 6;
const FACTS_PER_CASE: usize = 10;
const MAX_CLAUSES: usize = 120;
const MAX_TABLE: usize = 100;

/// A condition, and the rows in which it holds.
struct Case {
    condition: Term,
    holds: Vec<bool>,
}

impl Fitter<'_> {
    /// The linear equalities of each case.
    pub fn equalities_by_case(&self) -> Vec<Term> {
        self.implications(|rows, mut sums, independent| {
            if rows.len() < ROWS_FOR_RELATIONS.max(independent.len() + 2) {
                sums.retain(|sum| columns_of(sum).count() == 1);
            }
            sums.iter().filter_map(|sum| self.wording().is_zero(sum)).collect()
        })
    }

    pub fn bounds_by_case(&self) -> Vec<Term> {
        self.implications(|rows, _, independent| match rows.len() < ROWS_FOR_RELATIONS {
            true => Vec::new(),
            false => self.bounds_of(rows, &independent),
        })
    }

    /// `fit` gets a case's rows, equalities and independent columns. Of its facts, those that do not
    /// hold in all the samples are guessed to hold in that case.
    fn implications(
        &self,
        fit: impl Fn(&[Row], Vec<Polynomial>, Vec<usize>) -> Vec<Term>,
    ) -> Vec<Term> {
        let (terms, mut guesses, mut seen) = (self.terms, Vec::new(), FxHashSet::default());
        let mut cases = self.cases();
        cases.retain(|it| {
            it.holds.contains(&true) && it.holds.contains(&false) && seen.insert(it.holds.clone())
        });
        let mut is_general: FxHashMap<Term, bool> = FxHashMap::default();
        for case in cases.iter().take(MAX_CASES).take_while(|_| (self.task.keep_going)()) {
            let chosen = self.samples.rows.iter().zip(&case.holds).filter(|it| *it.1);
            let rows: Vec<Row> = chosen.map(|it| it.0.clone()).collect();
            let (sums, independent) = self.equalities(|at| case.holds[at], 1);
            let facts = fit(&rows, sums, independent).into_iter().filter(|&fact| {
                let holds_always = || !self.samples.weed(terms, vec![fact]).is_empty();
                !*is_general.entry(fact).or_insert_with(holds_always)
            });
            let implications = facts.map(|fact| terms.implies(case.condition, fact));
            guesses.extend(implications.filter(|&it| it != Term::TRUE).take(FACTS_PER_CASE));
        }
        guesses
    }

    /// Disjunctions of two conditions. They can be right even where no run has been.
    pub fn clauses(&self) -> Vec<Term> {
        let (terms, wording) = (self.terms, self.wording());
        let present = self
            .columns
            .iter()
            .filter(|&&at| matches!(self.samples.columns[at].word, Word::Now(_)));
        let quantities = present.filter(|&&at| self.values_if_few(at).is_none());
        let parities = quantities.filter_map(|&at| wording.is_multiple(&vec![(1, vec![at])], 2));
        let mut cases = self.both_ways(self.conditions().into_iter().chain(parities).collect());
        cases.retain(|case| case.holds.contains(&false));
        let pairs =
            cases.iter().enumerate().flat_map(|(at, a)| cases[..at].iter().map(move |b| (a, b)));
        let covering = pairs.filter(|(a, b)| a.holds.iter().zip(&b.holds).all(|(a, b)| a | b));
        let mut clauses: Vec<_> =
            covering.map(|(a, b)| terms.or(a.condition, b.condition)).collect();
        // One that always holds may be true only for want of long runs, so it is paired with each.
        let unproved = self
            .samples
            .weed(terms, self.both_ways(self.conditions()).iter().map(|it| it.condition).collect());
        clauses.extend(
            unproved.iter().flat_map(|&a| cases.iter().map(move |b| terms.or(a, b.condition))),
        );
        clauses.retain(|&clause| clause != Term::TRUE);
        clauses.truncate(MAX_CLAUSES);
        clauses
    }

    /// The result of each call that was seen, if they are few.
    pub fn table(&self) -> Vec<Term> {
        let (samples, terms) = (self.samples, self.terms);
        let has_result = samples.columns.last().is_some_and(|it| it.word == Word::Result);
        if !matches!(samples.site, Site::Return(_)) || !has_result {
            return Vec::new();
        }
        // The smallest arguments that are not negative are those that other calls come down to.
        let mut rows: Vec<_> = samples.rows.iter().filter_map(|row| row.split_last()).collect();
        rows.sort_by_key(|(_, arguments)| arguments.iter().map(|&it| it as u64).max());
        let entries = rows.iter().take(MAX_TABLE).filter_map(|&(&result, arguments)| {
            let call = arguments.iter().enumerate().map(|(at, &value)| self.has_value(at, value));
            let call = terms.all(call.collect::<Option<Vec<_>>>()?);
            Some(terms.implies(call, self.has_value(arguments.len(), result)?))
        });
        samples.weed(terms, entries.collect())
    }

    fn has_value(&self, column: usize, value: i128) -> Option<Term> {
        self.wording().is_zero(&vec![(1, vec![column]), (-value, Vec::new())])
    }

    fn conditions(&self) -> Vec<Term> {
        let variations = self.atoms.iter().flat_map(|&atom| variations(self.terms, atom));
        let mut seen = FxHashSet::default();
        self.atoms.iter().copied().chain(variations).filter(|&it| seen.insert(it)).collect()
    }

    /// The program's conditions, and the values of the columns that have few.
    fn cases(&self) -> Vec<Case> {
        let modes = self
            .columns
            .iter()
            .filter(|&&at| self.samples.columns[at].word != Word::Result)
            .flat_map(|&at| {
                self.values_if_few(at)
                    .into_iter()
                    .flatten()
                    .filter_map(move |value| self.has_value(at, value))
            });
        self.both_ways(self.conditions().into_iter().chain(modes).collect())
    }

    fn both_ways(&self, conditions: Vec<Term>) -> Vec<Case> {
        let truths = self.samples.truths(self.terms, &conditions);
        let cases = conditions.into_iter().zip(truths).flat_map(|(condition, holds)| {
            let opposite = Case {
                condition: self.terms.not(condition),
                holds: holds.iter().map(|it| !it).collect(),
            };
            [Case { condition, holds }, opposite]
        });
        cases.collect()
    }
}
