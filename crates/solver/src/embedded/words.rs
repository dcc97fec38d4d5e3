//! Circuits for operators on words. A word is its bits, least significant first.

use super::circuit::{Bit, Circuit};

pub type Word = Vec<Bit>;

pub fn constant(width: usize, value: u128) -> Word {
    (0..width).map(|at| Bit::from(value >> at & 1 == 1)).collect()
}

pub fn inverted(word: &[Bit]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

pub fn sign(word: &[Bit]) -> Bit {
    word[word.len() - 1]
}

pub fn extended(word: &[Bit], width: usize, fill: Bit) -> Word {
    let mut word = word.to_vec();
    word.resize(width, fill);
    word
}

/// The word without the copies of its sign bit.
pub fn significant(word: &[Bit]) -> &[Bit] {
    &word[..word.iter().rposition(|&bit| bit != sign(word)).map_or(1, |last| last + 2)]
}

impl Circuit {
    pub fn inputs(&mut self, width: usize) -> Word {
        (0..width).map(|_| self.input()).collect()
    }

    pub fn zip(&mut self, a: &[Bit], b: &[Bit], gate: impl Fn(&mut Self, Bit, Bit) -> Bit) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn choose(&mut self, condition: Bit, then: &[Bit], otherwise: &[Bit]) -> Word {
        self.zip(then, otherwise, |circuit, a, b| circuit.ite(condition, a, b))
    }

    pub fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let same = self.zip(a, b, |circuit, a, b| !circuit.xor(a, b));
        self.all(same)
    }

    /// The carry into each place of `a + b + carry`, and out of the last.
    fn carries(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> Word {
        let mut carries = Vec::with_capacity(a.len() + 1);
        carries.push(carry);
        for at in 0..a.len() {
            // A repeated pair, as in a sign extension, repeats the carry.
            if at == 0 || (a[at], b[at]) != (a[at - 1], b[at - 1]) {
                carry = self.majority(a[at], b[at], carry);
            }
            carries.push(carry);
        }
        carries
    }

    pub fn add(&mut self, a: &[Bit], b: &[Bit], carry: Bit) -> Word {
        let carries = self.carries(a, b, carry);
        (0..a.len()).map(|at| self.parity(a[at], b[at], carries[at])).collect()
    }

    pub fn subtract(&mut self, a: &[Bit], b: &[Bit]) -> Word {
        self.add(a, &inverted(b), Bit::TRUE)
    }

    pub fn negate_if(&mut self, condition: Bit, word: &[Bit]) -> Word {
        // Negation flips the bits above the lowest one.
        let mut one_below = Bit::FALSE;
        let negated = word.iter().map(|&bit| {
            let flip = self.and(condition, one_below);
            one_below = self.or(one_below, bit);
            self.xor(bit, flip)
        });
        negated.collect()
    }

    /// Whether signed `a + b + carry` overflows. It shares the adder's carries.
    pub fn add_overflows(&mut self, a: &[Bit], b: &[Bit], carry: Bit) -> Bit {
        let into_sign = self.carries(a, b, carry)[a.len() - 1];
        let above = self.all(vec![!sign(a), !sign(b), into_sign]);
        let below = self.all(vec![sign(a), sign(b), !into_sign]);
        self.or(above, below)
    }

    /// It shares the carries of `a - b`.
    pub fn unsigned_less(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        !self.carries(a, &inverted(b), Bit::TRUE)[a.len()]
    }

    pub fn signed_less(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let low = significant(a).len().max(significant(b).len()) - 1;
        let low_less = self.unsigned_less(&a[..low], &b[..low]);
        self.majority(sign(a), !sign(b), low_less)
    }

    /// A barrel shifter toward the low end.
    pub fn shift_right(&mut self, word: &[Bit], count: &[Bit], fill: Bit) -> Word {
        let stages = word.len().next_power_of_two().ilog2() as usize;
        let mut word = word.to_vec();
        for (stage, &bit) in count[..stages].iter().enumerate() {
            let shifted = extended(&word[1 << stage..], word.len(), fill);
            word = self.choose(bit, &shifted, &word);
        }
        let too_far = self.any(&count[stages..]);
        self.choose(too_far, &vec![fill; word.len()], &word)
    }

    pub fn shift_left(&mut self, word: &[Bit], count: &[Bit]) -> Word {
        let reversed: Word = word.iter().rev().copied().collect();
        let mut shifted = self.shift_right(&reversed, count, Bit::FALSE);
        shifted.reverse();
        shifted
    }
}
