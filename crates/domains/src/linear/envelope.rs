//! Linear bounds on a number that may itself be no linear form, such as a quotient.

use super::Form;

/// `low <= scale * number <= high`, with a positive scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Envelope<const N: usize = 4> {
    pub low: Form<N>,
    pub high: Form<N>,
    pub scale: i128,
}

const MAX_SCALE: i128 = 1 << 16;

impl<const N: usize> From<Form<N>> for Envelope<N> {
    fn from(form: Form<N>) -> Self {
        Envelope { low: form, high: form, scale: 1 }
    }
}

impl<const N: usize> Envelope<N> {
    pub fn between((low, high): (i128, i128)) -> Self {
        Envelope { low: Form::constant(low), high: Form::constant(high), scale: 1 }
    }

    pub fn exact(&self) -> Option<Form<N>> {
        (self.scale == 1 && self.low == self.high).then_some(self.low)
    }

    pub fn has_symbols(&self) -> bool {
        self.low.arity() + self.high.arity() > 0
    }

    pub fn negated(&self) -> Self {
        Envelope { low: self.high.negated(), high: self.low.negated(), scale: self.scale }
    }

    pub fn offset(&self, by: i128) -> Self {
        let by = by * self.scale;
        Envelope { low: self.low.offset(by), high: self.high.offset(by), scale: self.scale }
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        let (j, k) = if self.scale == other.scale { (1, 1) } else { (other.scale, self.scale) };
        let low = self.low.combine(j, &other.low, k)?;
        let high = self.high.combine(j, &other.high, k)?;
        (self.scale * j <= MAX_SCALE).then_some(Envelope { low, high, scale: self.scale * j })
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.negated())
    }

    pub fn times(&self, factor: i128) -> Option<Self> {
        if factor < 0 {
            return self.negated().times(-factor);
        }
        let (low, high) = (self.low.scaled(factor)?, self.high.scaled(factor)?);
        Some(Envelope { low, high, scale: self.scale })
    }

    /// The quotient by a positive number, given the least and greatest remainder.
    pub fn divided(&self, divisor: i128, (least, most): (i128, i128)) -> Option<Self> {
        let scale = Some(self.scale * divisor).filter(|&scale| scale <= MAX_SCALE)?;
        Some(Envelope { low: self.offset(-most).low, high: self.offset(-least).high, scale })
    }
}
