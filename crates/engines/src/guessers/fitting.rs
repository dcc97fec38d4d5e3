//! Guesses that fit the samples of one site, from the cheapest to check to the dearest.

use quod_logic::{Sort, Term, Terms, signed};
use rustc_hash::FxHashSet;

use super::equalities::{self, Polynomial};
use super::samples::{Column, Row, Samples};
use super::wording::{Wording, columns_of};
use super::{atoms, bounds};
use crate::Task;
use crate::symbolic::{Site, Word};

const MAX_DEGREE: usize = 7;
const MAX_ROWS_OF_POLYNOMIALS: usize = 400;
/// A column with so few values is a mode rather than a quantity.
const FEW_VALUES: usize = 4;
const MAX_BOUNDS: usize = 60;
const MAX_POLYNOMIALS: usize = 12;

pub struct Fitter<'a> {
    pub task: &'a Task<'a>,
    pub terms: &'a Terms,
    pub samples: &'a Samples,
    pub constants: &'a [i128],
    pub atoms: Vec<Term>,
    /// The columns that are not copies of earlier ones.
    pub columns: Vec<usize>,
    /// Those that are zero in all the samples.
    sums: Vec<Polynomial>,
}

impl<'a> Fitter<'a> {
    pub fn new(
        task: &'a Task<'a>,
        terms: &'a Terms,
        samples: &'a Samples,
        constants: &'a [i128],
    ) -> Self {
        // The checker knows what a loop leaves alone, and the constants that it starts from.
        let is_known = |&at: &usize| {
            let same = |other: usize| samples.rows.iter().all(|row| row[at] == row[other]);
            let is_constant = samples.rows.iter().all(|row| row[at] == samples.rows[0][at]);
            matches!(samples.site, Site::Head(..))
                && matches!(samples.columns[at].word, Word::Earlier(_))
                && (is_constant || (0..at).any(same))
        };
        let columns = (0..samples.columns.len()).filter(|at| !is_known(at)).collect();
        let atoms = atoms::comparisons(task.subject.program, terms, samples);
        let mut fitter = Self { task, terms, samples, constants, atoms, columns, sums: Vec::new() };
        fitter.sums = [fitter.equalities(|_| true, 1).0, fitter.polynomials()].concat();
        fitter
    }

    pub fn wording(&self) -> Wording<'a> {
        Wording { terms: self.terms, columns: &self.samples.columns }
    }

    /// The program's own comparisons, and equalities that may wrap.
    pub fn likeliest(&self) -> Vec<Term> {
        let (terms, mut guesses) = (self.terms, Vec::new());
        for &atom in &self.atoms {
            let variations = atoms::variations(terms, atom);
            let both_ways = variations.into_iter().flat_map(|it| [it, terms.not(it)]).collect();
            // The first that holds is the strongest.
            guesses.extend(self.samples.weed(terms, both_ways).first());
        }
        let sums = self.sums.iter().flat_map(|sum| self.wording().wraps_to_zero(sum));
        guesses.extend(self.samples.weed(terms, sums.collect()));
        guesses
    }

    pub fn bounds(&self) -> Vec<Term> {
        let variations = self.atoms.iter().flat_map(|&atom| atoms::variations(self.terms, atom));
        let both_ways = variations.flat_map(|it| [it, self.terms.not(it)]).collect();
        let mut guesses = self.samples.weed(self.terms, both_ways);
        guesses.extend(self.bounds_of(&self.samples.rows, &self.columns));
        guesses
    }

    /// The equalities with nothing wrapping, from which bounds can follow. One that has failed in
    /// the form that wraps would fail again.
    pub fn exact(&self, has_failed: impl Fn(Term) -> bool) -> Vec<Term> {
        let wording = self.wording();
        let sums = self.sums.iter().filter(|sum| {
            is_linear(sum) || !wording.wraps_to_zero(sum).into_iter().all(&has_failed)
        });
        self.samples.weed(self.terms, sums.filter_map(|sum| wording.is_zero(sum)).collect())
    }

    fn polynomials(&self) -> Vec<Polynomial> {
        let mut sums = self.equalities(|_| true, MAX_DEGREE).0;
        sums.retain(|sum| !is_linear(sum) && columns_of(sum).collect::<FxHashSet<_>>().len() > 1);
        // Those of much higher degree than the first mostly spell out a disjunction.
        let degree = |sum: &Polynomial| sum.last().map_or(0, |lead| lead.1.len());
        let least = sums.first().map_or(0, degree);
        sums.retain(|sum| degree(sum) <= least + 1);
        sums.truncate(MAX_POLYNOMIALS);
        sums
    }

    /// The equalities of the chosen rows, and the columns that no linear one determines.
    pub fn equalities(
        &self,
        is_chosen: impl Fn(usize) -> bool,
        degree: usize,
    ) -> (Vec<Polynomial>, Vec<usize>) {
        let samples = self.samples;
        let chosen = (0..samples.rows.len()).filter(|&at| samples.is_tame[at] && is_chosen(at));
        let chosen: Vec<_> = chosen.collect();
        let step =
            if degree > 1 { chosen.len().div_ceil(MAX_ROWS_OF_POLYNOMIALS).max(1) } else { 1 };
        // Read as signed, an unsigned word that has just gone below zero still fits.
        let reread = |(column, &value): (&Column, &i128)| match column.sort {
            Sort::Bits(width @ 32..) => signed(value as u128, width.into()),
            _ => value,
        };
        let rows = chosen.iter().step_by(step).map(|&at| &samples.rows[at]);
        let rows: Vec<Row> =
            rows.map(|row| samples.columns.iter().zip(row).map(reread).collect()).collect();
        let mut columns = self.columns.clone();
        columns.retain(|&at| !rows.is_empty() && (degree == 1 || self.values_if_few(at).is_none()));
        let (mut sums, independent) =
            equalities::fit(&rows, &columns, degree, &*self.task.keep_going);
        sums.retain(|sum| columns_of(sum).next().is_some());
        (sums, independent)
    }

    pub fn bounds_of(&self, rows: &[Row], columns: &[usize]) -> Vec<Term> {
        let (wording, fits) = (self.wording(), bounds::fit(rows, columns, self.constants));
        let bounds = fits.bounds.iter().filter_map(|sum| wording.is_at_most_zero(sum));
        let multiples = fits.multiples.iter().filter_map(|(sum, of)| wording.is_multiple(sum, *of));
        multiples.chain(bounds).filter(|&it| it != Term::TRUE).take(MAX_BOUNDS).collect()
    }

    pub fn values_if_few(&self, column: usize) -> Option<Vec<i128>> {
        let mut values = Vec::new();
        for value in self.samples.rows.iter().map(|row| row[column]) {
            if !values.contains(&value) {
                (values.len() < FEW_VALUES).then(|| values.push(value))?;
            }
        }
        Some(values)
    }
}

fn is_linear(sum: &Polynomial) -> bool {
    sum.iter().all(|part| part.1.len() < 2)
}
