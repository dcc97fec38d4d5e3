//! Polynomials over the integers, or modulo 2^n, and whether one is zero wherever some others are.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use quod_logic::Term;

use crate::symbolic::executor::Halt;

const MAX_MONOMIALS: usize = 1_000;
const MAX_DEGREE: usize = 16;
/// The multiples of the hypotheses that are tried, and how often each is fitted to the last ones.
const MAX_MULTIPLES: usize = 300;
const LEVELS: usize = 2;

/// A sorted product of atoms.
type Monomial = Vec<Term>;

/// No coefficient is zero.
#[derive(Clone, Default)]
pub struct Polynomial(BTreeMap<Monomial, BigInt>);

/// The integers modulo 2 to this power, or all of them.
#[derive(Clone, Copy)]
pub struct Ring(pub Option<u32>);

impl Polynomial {
    pub fn atom(term: Term) -> Self {
        Self([(vec![term], BigInt::one())].into())
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }
}

impl Ring {
    pub fn constant(self, value: BigInt) -> Polynomial {
        let mut constant = Polynomial::default();
        self.add_to(&mut constant, Vec::new(), value);
        constant
    }

    fn add_to(self, sum: &mut Polynomial, monomial: Monomial, mut value: BigInt) {
        value += sum.0.remove(&monomial).unwrap_or_default();
        if let Some(width) = self.0 {
            value &= (BigInt::one() << width) - 1;
        }
        if !value.is_zero() {
            sum.0.insert(monomial, value);
        }
    }

    /// `left + factor * right`.
    pub fn sum(self, mut left: Polynomial, factor: &BigInt, right: &Polynomial) -> Polynomial {
        right
            .0
            .iter()
            .for_each(|(monomial, k)| self.add_to(&mut left, monomial.clone(), factor * k));
        left
    }

    /// `None` if it is too large.
    pub fn product(self, left: &Polynomial, right: &Polynomial) -> Option<Polynomial> {
        (left.0.len() * right.0.len() <= 4 * MAX_MONOMIALS).then_some(())?;
        let mut product = Polynomial::default();
        for ((a, j), (b, k)) in left.0.iter().flat_map(|a| right.0.iter().map(move |b| (a, b))) {
            let mut monomial = [&a[..], b].concat();
            monomial.sort_unstable();
            (monomial.len() <= MAX_DEGREE).then_some(())?;
            self.add_to(&mut product, monomial, j * k);
        }
        (product.0.len() <= MAX_MONOMIALS).then_some(product)
    }

    /// Whether `goal` is shown to be zero wherever all of `zeros` are.
    pub fn follows(
        self,
        mut goal: Polynomial,
        mut zeros: Vec<Polynomial>,
        poll: impl Fn() -> Result<(), Halt>,
    ) -> Result<bool, Halt> {
        while let Some((position, atom, value)) = self.solvable(&zeros).filter(|_| !goal.is_zero())
        {
            poll()?;
            zeros.swap_remove(position);
            let Some(simpler) = self.substitute(&goal, atom, &value) else { continue };
            goal = simpler;
            zeros = zeros.iter().filter_map(|zero| self.substitute(zero, atom, &value)).collect();
        }
        Ok(goal.is_zero() || self.is_in_span(&goal, self.multiples(&goal, &zeros), poll)?)
    }

    /// The shortest of `zeros` that gives an atom's value in terms of the others.
    fn solvable(self, zeros: &[Polynomial]) -> Option<(usize, Term, Polynomial)> {
        let solutions = zeros.iter().enumerate().filter_map(|(position, zero)| {
            zero.0.iter().rev().find_map(|(monomial, k)| {
                let &[atom] = &monomial[..] else { return None };
                let is_alone = zero.0.keys().filter(|other| other.contains(&atom)).count() == 1;
                is_alone.then(|| Some((position, atom, self.inverse(k)?)))?
            })
        });
        let (position, atom, inverse) = solutions.min_by_key(|it| zeros[it.0].0.len())?;
        Some((position, atom, self.sum(Polynomial::atom(atom), &-inverse, &zeros[position])))
    }

    fn inverse(self, value: &BigInt) -> Option<BigInt> {
        match self.0 {
            Some(width) => value.modinv(&(BigInt::one() << width)),
            None => value.abs().is_one().then(|| value.clone()),
        }
    }

    fn substitute(self, within: &Polynomial, atom: Term, value: &Polynomial) -> Option<Polynomial> {
        let mut result = Polynomial::default();
        for (monomial, k) in &within.0 {
            let (powers, others): (Monomial, Monomial) =
                monomial.iter().partition(|&&it| it == atom);
            let others = Polynomial([(others, BigInt::one())].into());
            let part = powers.iter().try_fold(others, |part, _| self.product(&part, value))?;
            result = self.sum(result, k, &part);
        }
        (result.0.len() <= MAX_MONOMIALS).then_some(result)
    }

    /// Multiples of `zeros` that share a monomial with the goal, or with such a multiple.
    fn multiples(self, goal: &Polynomial, zeros: &[Polynomial]) -> Vec<Polynomial> {
        let (mut multiples, mut tried) = (zeros.to_vec(), BTreeSet::new());
        let mut targets: BTreeSet<Monomial> = goal.0.keys().cloned().collect();
        for _ in 0..LEVELS {
            for target in std::mem::take(&mut targets) {
                for (position, zero) in zeros.iter().enumerate() {
                    let parts = zero.0.keys().filter(|part| !part.is_empty());
                    for factor in parts.filter_map(|part| quotient(&target, part)) {
                        if multiples.len() >= MAX_MULTIPLES {
                            return multiples;
                        } else if tried.insert((position, factor.clone())) {
                            let factor = Polynomial([(factor, BigInt::one())].into());
                            let multiple = self.product(zero, &factor).unwrap_or_default();
                            targets.extend(multiple.0.keys().cloned());
                            multiples.push(multiple);
                        }
                    }
                }
            }
        }
        multiples
    }

    /// By Gaussian elimination, with a row for each leading monomial.
    fn is_in_span(
        self,
        goal: &Polynomial,
        rows: Vec<Polynomial>,
        poll: impl Fn() -> Result<(), Halt>,
    ) -> Result<bool, Halt> {
        let mut pivots = BTreeMap::new();
        for mut row in rows {
            poll()?;
            // A row that its pivot cannot clear has fewer factors of 2, and takes its place.
            while let Some(lead) = self.reduce(&mut row, &pivots) {
                row = pivots.insert(lead, row).unwrap_or_default();
            }
        }
        Ok(self.reduce(&mut goal.clone(), &pivots).is_none())
    }

    /// Clears leading monomials while it can, and gives the one that is left. The row is scaled
    /// only by numbers that cannot make it zero.
    fn reduce(
        self,
        row: &mut Polynomial,
        pivots: &BTreeMap<Monomial, Polynomial>,
    ) -> Option<Monomial> {
        loop {
            let (lead, k) = row.0.last_key_value()?;
            let Some(pivot) = pivots.get(lead) else { return Some(lead.clone()) };
            let shared = k.gcd(&pivot.0[lead]);
            let (scale, factor) = (&pivot.0[lead] / &shared, -k / &shared);
            if self.0.is_some() && scale.is_even() {
                return Some(lead.clone());
            }
            *row = self.sum(self.sum(Polynomial::default(), &scale, row), &factor, pivot);
            if self.0.is_none() {
                let content = row.0.values().fold(BigInt::ZERO, |content, k| content.gcd(k));
                row.0.values_mut().for_each(|k| *k /= &content);
            }
        }
    }
}

fn quotient(whole: &Monomial, part: &Monomial) -> Option<Monomial> {
    let mut rest = whole.clone();
    for atom in part {
        rest.remove(rest.binary_search(atom).ok()?);
    }
    Some(rest)
}
