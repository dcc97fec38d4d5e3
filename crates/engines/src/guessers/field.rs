//! Numbers modulo a prime, in which null spaces are found without fractions.

use num_integer::Integer;

const PRIME: u64 = (1 << 61) - 1;
/// A number that is no fraction of integers this small is taken for an accident of the samples.
const MAX_COEFFICIENT: i128 = 1 << 28;

pub fn of(number: i128) -> u64 {
    number.rem_euclid(PRIME.into()) as u64
}

pub fn product(a: u64, b: u64) -> u64 {
    let whole = u128::from(a) * u128::from(b);
    let sum = (whole as u64 & PRIME) + (whole >> 61) as u64;
    if sum >= PRIME { sum - PRIME } else { sum }
}

/// Takes `factor` times `other` from `vector`.
pub fn subtract(vector: &mut [u64], factor: u64, other: &[u64]) {
    for (a, &b) in vector.iter_mut().zip(other) {
        let b = product(factor, b);
        *a = if *a >= b { *a - b } else { *a + PRIME - b };
    }
}

pub fn inverse(value: u64) -> u64 {
    of(i128::from(value).extended_gcd(&PRIME.into()).x)
}

/// The least integers in the same ratios, if they are small.
pub fn integers(vector: &[u64]) -> Option<Vec<i128>> {
    let fractions: Vec<_> = vector.iter().map(|&value| fraction(value)).collect::<Option<_>>()?;
    let mut denominators = fractions.iter().map(|fraction| fraction.1);
    let common =
        denominators.try_fold(1, |common, it| Some(it.lcm(&common)).filter(|&it| it < 1 << 16))?;
    Some(fractions.iter().map(|&(above, below)| above * (common / below)).collect())
}

/// Rational reconstruction (Wang, 1981).
fn fraction(value: u64) -> Option<(i128, i128)> {
    let (mut older, mut newer) = ((i128::from(PRIME), 0), (i128::from(value), 1_i128));
    while newer.0 > MAX_COEFFICIENT {
        let quotient = older.0 / newer.0;
        (older, newer) = (newer, (older.0 - quotient * newer.0, older.1 - quotient * newer.1));
    }
    (newer.1.abs() < 1 << 16).then(|| (newer.0 * newer.1.signum(), newer.1.abs()))
}
