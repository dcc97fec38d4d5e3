//! Multipliers and dividers.

use super::circuit::{Bit, Circuit};
use super::words::{Word, constant, extended, sign, significant};

/// How many different unknown bits a word has, roughly.
pub fn unknown_bits(word: &[Bit]) -> usize {
    significant(word).iter().filter(|bit| !bit.is_constant()).count()
}

fn without_leading_zeros(word: &[Bit]) -> &[Bit] {
    &word[..word.iter().rposition(|&bit| bit != Bit::FALSE).map_or(0, |last| last + 1)]
}

/// The places of a constant's digits in non-adjacent form, and whether each is negative.
fn signed_digits(word: &[Bit]) -> Vec<(usize, bool)> {
    let (mut digits, mut carry) = (Vec::new(), false);
    for (at, &bit) in word.iter().enumerate() {
        if (bit == Bit::TRUE) != carry {
            carry = word.get(at + 1) == Some(&Bit::TRUE);
            digits.push((at, carry));
        }
    }
    digits
}

impl Circuit {
    /// The low half of the product, by shifting and adding.
    pub fn multiply(&mut self, a: &[Bit], b: &[Bit]) -> Word {
        let width = a.len();
        let (a, b) = if (unknown_bits(a), a) < (unknown_bits(b), b) { (b, a) } else { (a, b) };
        let mut rows: Vec<(usize, Bit, bool)> = Vec::new();
        if unknown_bits(b) == 0 {
            let ones: Vec<_> =
                (0..width).filter(|&at| b[at] == Bit::TRUE).map(|at| (at, false)).collect();
            let mut digits = std::cmp::min_by_key(ones, signed_digits(b), Vec::len);
            // The first row is free if it is added.
            digits.sort_by_key(|&(_, is_negative)| is_negative);
            rows.extend(digits.into_iter().map(|(at, is_negative)| (at, Bit::TRUE, is_negative)));
        } else {
            // The sign bit weighs negatively, and stands for all its copies.
            let b = significant(b);
            let is_sign = |at: usize| at + 1 == b.len() && b.len() < width;
            rows.extend(b.iter().enumerate().map(|(at, &bit)| (at, bit, is_sign(at))));
        }
        let mut product = constant(width, 0);
        for (at, factor, is_negative) in rows.into_iter().filter(|row| row.1 != Bit::FALSE) {
            let row = a[..width - at].iter();
            let row: Word = row.map(|&bit| self.and(bit, factor).negate_if(is_negative)).collect();
            let sum = self.add(&product[at..], &row, is_negative.into());
            product[at..].copy_from_slice(&sum);
        }
        product
    }

    /// Either the operands' leading bits are too high together, or one more bit of the product
    /// tells (Gök, Schulte and Arnold, "Integer multipliers with overflow detection").
    pub fn multiply_overflows(&mut self, a: &[Bit], b: &[Bit], is_signed: bool) -> Bit {
        let width = a.len();
        let fill = |word: &[Bit]| if is_signed { sign(word) } else { Bit::FALSE };
        let length = width - usize::from(is_signed);
        let (mut causes, mut high_in_b) = (Vec::new(), Bit::FALSE);
        for at in 1..length {
            let (in_a, in_b) = (self.xor(a[at], fill(a)), self.xor(b[length - at], fill(b)));
            high_in_b = self.or(high_in_b, in_b);
            causes.push(self.and(in_a, high_in_b));
        }
        let product =
            self.multiply(&extended(a, width + 1, fill(a)), &extended(b, width + 1, fill(b)));
        causes.push(self.xor(product[width], fill(&product[..width])));
        self.any(&causes)
    }

    /// The quotient and the remainder, by restoring division.
    pub fn divide_unsigned(&mut self, dividend: &[Bit], divisor: &[Bit]) -> (Word, Word) {
        let width = dividend.len();
        let divisor = without_leading_zeros(divisor);
        let by_zero = !self.any(divisor);
        let (mut quotient, mut remainder) = (constant(width, 0), Word::new());
        for (at, &next) in without_leading_zeros(dividend).iter().enumerate().rev() {
            remainder.insert(0, next);
            let low = extended(divisor, remainder.len(), Bit::FALSE);
            let longer = self.any(divisor.get(remainder.len()..).unwrap_or_default());
            let greater = self.unsigned_less(&remainder, &low);
            quotient[at] = self.and(!longer, !greater);
            let difference = self.subtract(&remainder, &low);
            remainder.truncate(divisor.len());
            remainder = self.choose(quotient[at], &difference, &remainder);
        }
        remainder.resize(width, Bit::FALSE);
        let quotient = quotient.into_iter().map(|bit| self.or(by_zero, bit)).collect();
        (quotient, self.choose(by_zero, dividend, &remainder))
    }

    pub fn divide_signed(&mut self, dividend: &[Bit], divisor: &[Bit]) -> (Word, Word) {
        let width = dividend.len();
        if let [zeros @ .., Bit::TRUE, Bit::FALSE] = significant(divisor)
            && zeros.iter().all(|&bit| bit == Bit::FALSE)
        {
            // A shift rounds down, so a negative dividend that loses bits needs one more.
            let (low, high) = dividend.split_at(zeros.len());
            let inexact = self.any(low);
            let round_up = self.and(sign(dividend), inexact);
            let shifted = extended(high, width, sign(dividend));
            let quotient = self.add(&shifted, &constant(width, 0), round_up);
            return (quotient, extended(low, width, round_up));
        }
        let (a, b) = (self.magnitude(dividend), self.magnitude(divisor));
        let (quotient, remainder) = self.divide_unsigned(&a, &b);
        let signs_differ = self.xor(sign(dividend), sign(divisor));
        (self.negate_if(signs_differ, &quotient), self.negate_if(sign(dividend), &remainder))
    }

    /// The absolute value, as an unsigned word.
    pub fn magnitude(&mut self, word: &[Bit]) -> Word {
        extended(&self.negate_if(sign(word), significant(word)), word.len(), Bit::FALSE)
    }
}
