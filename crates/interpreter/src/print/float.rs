//! `%f`, `%e`, `%g` and `%a`, exact in every format.

use quod_logic::{FloatFormat, mask};

use super::Conversion;

/// The number `0.digits` times ten to the `point`. There are no digits in zero.
struct Decimal {
    digits: Vec<u8>,
    point: i64,
}

impl Conversion {
    pub(super) fn float(self, format: FloatFormat, bits: u128) -> Vec<u8> {
        let (precision, exponent_bits) = (format.precision(), format.exponent_bits());
        let biased = (bits >> (format.width() - 1 - exponent_bits) & mask(exponent_bits)) as i64;
        let fraction = bits & mask(precision - 1);
        let significand = u128::from(biased != 0) << (precision - 1) | fraction;
        let exponent = biased.max(1) - mask(exponent_bits - 1) as i64 - i64::from(precision - 1);
        let is_finite = biased as u128 != mask(exponent_bits);
        let mut prefix = self.sign(bits & format.sign_bit() != 0).to_string();
        let mut body = match self.letter.to_ascii_lowercase() {
            _ if !is_finite => if fraction == 0 { "inf" } else { "nan" }.to_string(),
            b'a' => {
                prefix += "0x";
                self.hexadecimal(significand, exponent, (precision - 1) / 4)
            }
            letter => self.decimal(letter, Decimal::exact(significand, exponent)),
        };
        if self.letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        Conversion { zeros: self.zeros && is_finite, ..self }.pad(&prefix, body.as_bytes())
    }

    fn decimal(self, letter: u8, mut number: Decimal) -> String {
        let mut places = self.precision.unwrap_or(6) as i64;
        number.round(match letter {
            b'f' => number.point + places,
            b'e' => places + 1,
            _ => places.max(1),
        });
        let exponent = if number.digits.is_empty() { 0 } else { number.point - 1 };
        let mut is_scientific = letter == b'e';
        if letter == b'g' {
            is_scientific = !(-4..places.max(1)).contains(&exponent);
            places = places.max(1) - 1 - if is_scientific { 0 } else { exponent };
        }
        let point = if is_scientific { 1 } else { number.point };
        let digit = |at: i64| {
            let digit = usize::try_from(at).ok().and_then(|at| number.digits.get(at));
            char::from(b'0' + digit.unwrap_or(&0))
        };
        let whole: String = (0.min(point - 1)..point).map(digit).collect();
        let fraction: String = (point..point + places).map(digit).collect();
        let is_trimmed = letter == b'g' && !self.alternate;
        let text =
            self.join(&whole, if is_trimmed { fraction.trim_end_matches('0') } else { &fraction });
        if is_scientific { format!("{text}e{exponent:+03}") } else { text }
    }

    /// `significand` has `places` hexadecimal digits after the point.
    fn hexadecimal(self, mut significand: u128, exponent: i64, places: u32) -> String {
        let exponent = if significand == 0 { 0 } else { exponent + 4 * i64::from(places) };
        let kept = self.precision.unwrap_or(usize::MAX).min(places as usize);
        if let dropped @ 1.. = 4 * (places - kept as u32) {
            let is_odd = significand >> dropped & 1;
            significand = (significand + (1 << (dropped - 1)) - 1 + is_odd) >> dropped;
        }
        let digits = format!("{significand:00$x}", kept + 1);
        let (whole, fraction) = digits.split_at(digits.len() - kept);
        let fraction = match self.precision {
            Some(precision) => fraction.to_string() + &"0".repeat(precision - kept),
            None => fraction.trim_end_matches('0').to_string(),
        };
        format!("{}p{exponent:+}", self.join(whole, &fraction))
    }

    fn join(self, whole: &str, fraction: &str) -> String {
        let point = if fraction.is_empty() && !self.alternate { "" } else { "." };
        format!("{whole}{point}{fraction}")
    }
}

impl Decimal {
    /// `significand` times two to the `exponent`. A half is five tenths, so it only multiplies.
    fn exact(significand: u128, exponent: i64) -> Decimal {
        const POWERS_AT_ONCE: u64 = 24;
        if significand == 0 {
            return Decimal { digits: Vec::new(), point: 0 };
        }
        let mut digits: Vec<_> = significand.to_string().bytes().rev().map(|d| d - b'0').collect();
        let (base, mut left): (u64, _) =
            (if exponent < 0 { 5 } else { 2 }, exponent.unsigned_abs());
        while left > 0 {
            let (factor, mut carry) = (base.pow(left.min(POWERS_AT_ONCE) as u32), 0);
            left = left.saturating_sub(POWERS_AT_ONCE);
            for digit in &mut digits {
                carry += u64::from(*digit) * factor;
                (*digit, carry) = ((carry % 10) as u8, carry / 10);
            }
            while carry > 0 {
                digits.push((carry % 10) as u8);
                carry /= 10;
            }
        }
        digits.reverse();
        Decimal { point: digits.len() as i64 + exponent.min(0), digits }
    }

    /// Keeps `count` digits, rounding half to even.
    fn round(&mut self, count: i64) {
        let Ok(count) = usize::try_from(count) else { return self.digits.clear() };
        let dropped = self.digits.split_off(count.min(self.digits.len()));
        let is_odd = self.digits.last().is_some_and(|digit| digit % 2 == 1);
        let rounds_up = match &dropped[..] {
            [5, rest @ ..] => is_odd || rest.iter().any(|&digit| digit != 0),
            [first, ..] => *first > 5,
            [] => false,
        };
        if rounds_up {
            while self.digits.pop_if(|digit| *digit == 9).is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => (self.digits, self.point) = (vec![1], self.point + 1),
            }
        }
    }
}
