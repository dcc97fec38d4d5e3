//! Sums with like terms collected, so that `(n - 1) + 1` is written `n`.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use crate::text::{Level, Text};

#[derive(Clone, Default)]
pub struct Sum {
    /// No coefficient is zero.
    terms: Vec<(BigInt, Text)>,
    pub constant: BigInt,
}

impl Sum {
    pub fn of(term: Text) -> Sum {
        Sum { terms: vec![(BigInt::one(), term)], constant: BigInt::zero() }
    }

    pub fn number(constant: impl Into<BigInt>) -> Sum {
        Sum { terms: Vec::new(), constant: constant.into() }
    }

    pub fn as_number(&self) -> Option<&BigInt> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_number().is_some_and(Zero::is_zero)
    }

    /// With `factor` times `other` added.
    pub fn plus(mut self, factor: impl Into<BigInt>, other: &Sum) -> Sum {
        let factor = factor.into();
        self.constant += &factor * &other.constant;
        for (coefficient, term) in &other.terms {
            match self.terms.iter_mut().find(|(_, known)| known == term) {
                Some((known, _)) => *known += &factor * coefficient,
                None => self.terms.push((&factor * coefficient, term.clone())),
            }
        }
        self.terms.retain(|(coefficient, _)| !coefficient.is_zero());
        self
    }

    /// A quotient of all that is a multiple of `size`, and the rest.
    pub fn divided(&self, size: u64) -> (Sum, Sum) {
        let size = BigInt::from(size);
        let (whole, rest): (Vec<_>, _) = self
            .terms
            .iter()
            .cloned()
            .partition(|(coefficient, _)| coefficient.is_multiple_of(&size));
        let (quotient, remainder) = self.constant.div_mod_floor(&size);
        let terms = whole.into_iter().map(|(coefficient, term)| (coefficient / &size, term));
        (
            Sum { terms: terms.collect(), constant: quotient },
            Sum { terms: rest, constant: remainder },
        )
    }

    /// What is added comes first, so that it opens with a minus only if it must.
    pub fn text(&self) -> Text {
        let mut parts: Vec<_> =
            self.terms.iter().map(|(factor, term)| (factor, Some(term))).collect();
        if !self.constant.is_zero() || parts.is_empty() {
            parts.push((&self.constant, None));
        }
        let first = parts.iter().position(|(factor, _)| factor.is_positive()).unwrap_or(0);
        parts[..=first].rotate_right(1);
        let magnitude = |(factor, term): (&BigInt, Option<&Text>)| match term {
            None => Text::atom(factor.abs().to_string()),
            Some(term) if factor.abs().is_one() => term.clone(),
            Some(term) => Text::new(
                format!("{} * {}", factor.abs(), term.within(Level::Prefix)),
                Level::Product,
            ),
        };
        let mut text = magnitude(parts[0]);
        if parts[0].0.is_negative() {
            text = Text::new(format!("-{}", text.within(Level::Product)), Level::Sum);
        }
        for &part in &parts[1..] {
            let sign = if part.0.is_negative() { '-' } else { '+' };
            let (left, right) = (text.within(Level::Sum), magnitude(part).within(Level::Product));
            text = Text::new(format!("{left} {sign} {right}"), Level::Sum);
        }
        text
    }
}
