//! Polynomials modulo a power of two, and whether one is a combination of others.

use std::collections::{BTreeMap, BTreeSet};

const MAX_TERMS: usize = 2_000;
const MAX_MULTIPLES: usize = 600;

/// Its degree, and the numbers of its atoms in order.
type Monomial = (usize, Vec<u32>);

/// Coefficients are kept in the top bits of a word, so that they wrap as the word does.
#[derive(Clone, PartialEq)]
pub struct Polynomial {
    terms: BTreeMap<Monomial, u128>,
    unused: u32,
}

impl Polynomial {
    pub fn constant(width: u32, value: u128) -> Self {
        Self::monomial(128 - width, Vec::new(), value)
    }

    pub fn atom(width: u32, atom: u32) -> Self {
        Self::monomial(128 - width, vec![atom], 1)
    }

    fn monomial(unused: u32, atoms: Vec<u32>, factor: u128) -> Self {
        let term = Some(((atoms.len(), atoms), factor << unused)).filter(|it| it.1 != 0);
        Self { terms: term.into_iter().collect(), unused }
    }

    /// With `factor` times the other added.
    pub fn plus(mut self, factor: i128, other: &Self) -> Self {
        for (monomial, coefficient) in &other.terms {
            self.add(monomial.clone(), coefficient.wrapping_mul(factor as u128));
        }
        self
    }

    fn add(&mut self, monomial: Monomial, coefficient: u128) {
        let sum = self.terms.remove(&monomial).unwrap_or(0).wrapping_add(coefficient);
        self.terms.extend((sum != 0).then_some((monomial, sum)));
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut product = Self { terms: BTreeMap::new(), unused: self.unused };
        for (a, first) in &self.terms {
            for (b, second) in &other.terms {
                let mut atoms = [&a.1[..], &b.1].concat();
                atoms.sort_unstable();
                product.add((atoms.len(), atoms), first.wrapping_mul(second >> self.unused));
            }
            (product.terms.len() <= MAX_TERMS).then_some(())?;
        }
        Some(product)
    }

    /// Whether it is zero wherever all the `equations` are.
    pub fn follows_from(mut self, mut equations: Vec<Self>) -> Option<bool> {
        while let Some((at, (atom, value))) =
            equations.iter().enumerate().find_map(|(at, it)| Some((at, it.solved()?)))
        {
            equations.swap_remove(at);
            for polynomial in equations.iter_mut().chain([&mut self]) {
                *polynomial = polynomial.with(atom, &value)?;
            }
        }
        let mut rows = BTreeMap::new();
        let (mut wanted, mut tried) =
            (BTreeSet::from_iter(self.terms.keys().cloned()), BTreeSet::new());
        for _ in 0..3 {
            for (index, equation) in equations.iter().enumerate() {
                let quotients = wanted.iter().flat_map(|whole| {
                    equation
                        .terms
                        .keys()
                        .filter(|it| it.0 > 0)
                        .filter_map(move |part| quotient(whole, part))
                });
                for atoms in BTreeSet::from_iter(quotients) {
                    if tried.len() < MAX_MULTIPLES && tried.insert((index, atoms.clone())) {
                        let row = equation.times(&Self::monomial(self.unused, atoms, 1))?;
                        wanted.extend(row.terms.keys().cloned());
                        row.insert_into(&mut rows);
                    }
                }
            }
            self = self.reduced(&rows);
        }
        Some(self.terms.is_empty())
    }

    /// An atom that has an odd coefficient and is in no other term, and its value where this is zero.
    fn solved(&self) -> Option<(u32, Self)> {
        let is_alone = |atom| self.terms.keys().filter(|it| it.1.contains(atom)).count() == 1;
        let (monomial, coefficient) = self.terms.iter().rfind(|(it, factor)| {
            it.0 == 1 && *factor >> self.unused & 1 == 1 && is_alone(&it.1[0])
        })?;
        let (atom, factor) = (monomial.1[0], inverse(coefficient >> self.unused).wrapping_neg());
        Some((atom, Self::monomial(self.unused, vec![atom], 1).plus(factor as i128, self)))
    }

    fn with(&self, atom: u32, value: &Self) -> Option<Self> {
        let mut result = Self::monomial(self.unused, Vec::new(), 0);
        for ((_, atoms), coefficient) in &self.terms {
            let (these, others): (Vec<_>, _) = atoms.iter().partition(|&&it| it == atom);
            let rest = Self::monomial(self.unused, others, coefficient >> self.unused);
            result = result
                .plus(1, &these.iter().try_fold(rest, |product, _: &u32| product.times(value))?);
        }
        Some(result)
    }

    /// Cancels leading terms by the rows, each of which is filed under its own, for as long as it can.
    fn reduced(mut self, rows: &BTreeMap<Monomial, Self>) -> Self {
        while let Some((monomial, &own)) = self.terms.last_key_value()
            && let Some(row) = rows.get(monomial)
            && let shift = row.terms[monomial].trailing_zeros()
            && shift <= own.trailing_zeros()
        {
            let factor = (own >> shift).wrapping_mul(inverse(row.terms[monomial] >> shift));
            self = self.plus(factor.wrapping_neg() as i128, row);
        }
        self
    }

    fn insert_into(self, rows: &mut BTreeMap<Monomial, Self>) {
        let mut next = Some(self);
        while let Some(row) = next.take().map(|it| it.reduced(rows))
            && let Some(monomial) = row.terms.keys().next_back().cloned()
        {
            next = rows.insert(monomial, row);
        }
    }
}

fn quotient(whole: &Monomial, part: &Monomial) -> Option<Vec<u32>> {
    part.1.iter().try_fold(whole.1.clone(), |mut rest, atom| {
        rest.remove(rest.iter().position(|it| it == atom)?);
        Some(rest)
    })
}

/// Of an odd number. Each step of Newton's doubles the bits that are right.
fn inverse(odd: u128) -> u128 {
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(guess))))
}
