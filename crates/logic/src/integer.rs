//! Unbounded integers, and the `u128` codes that they travel as.
//!
//! A number that fits in an `i128` is its two's complement, except for the least 2^32 of them,
//! whose codes are handles of larger numbers. Equal numbers have equal codes. Nothing wraps: a
//! number that cannot be kept is [`TOO_LARGE`], on which no answer may rest.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

/// No number with more bits than this has a code.
pub const MAX_BITS: u64 = 1 << 16;
/// Handles are never freed, so no new one is made once they take this many bytes.
const MAX_BYTES: u64 = 512 << 20;
const BYTES_PER_HANDLE: u64 = 96;
const HANDLES: u128 = 1 << 32;

/// The code of no number. Handles follow it.
pub const TOO_LARGE: u128 = 1 << 127;

#[derive(Default)]
struct Handles {
    numbers: Vec<Arc<BigInt>>,
    codes: FxHashMap<Arc<BigInt>, u128>,
    bytes: u64,
}

static INTERNED: LazyLock<RwLock<Handles>> = LazyLock::new(RwLock::default);

/// `Div` and `Rem` truncate. Code checks for zero first, so `x / 0` is 0 and `x % 0` is `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Lt,
}

/// The number that `code` is, unless it is a handle.
#[inline]
pub fn small(code: u128) -> Option<i128> {
    (code.wrapping_sub(TOO_LARGE) >= HANDLES).then_some(code as i128)
}

/// The code of `number`, or [`TOO_LARGE`].
pub fn encode(number: &BigInt) -> u128 {
    if let Some(code) = i128::try_from(number).ok().and_then(|n| small(n as u128)) {
        return code as u128;
    }
    if number.bits() > MAX_BITS {
        return TOO_LARGE;
    }
    let mut handles = INTERNED.write().unwrap_or_else(PoisonError::into_inner);
    if let Some(&code) = handles.codes.get(number) {
        return code;
    }
    if handles.bytes > MAX_BYTES {
        return TOO_LARGE;
    }
    handles.bytes += number.bits() / 8 + BYTES_PER_HANDLE;
    let number = Arc::new(number.clone());
    handles.numbers.push(number.clone());
    let code = TOO_LARGE + handles.numbers.len() as u128;
    handles.codes.insert(number, code);
    code
}

/// The number, or `None` for [`TOO_LARGE`] and for a handle that [`encode`] never gave.
pub fn try_decode(code: u128) -> Option<BigInt> {
    if let Some(number) = small(code) {
        return Some(number.into());
    }
    let index = ((code - TOO_LARGE) as usize).checked_sub(1)?;
    let handles = INTERNED.read().unwrap_or_else(PoisonError::into_inner);
    handles.numbers.get(index).map(|number| BigInt::clone(number))
}

/// The number. Where [`try_decode`] has none, it is one that [`encode`] takes to [`TOO_LARGE`].
pub fn decode(code: u128) -> BigInt {
    try_decode(code).unwrap_or_else(|| BigInt::from(1) << MAX_BITS)
}

/// Whether `code` stands for a number.
#[inline]
pub fn is_exact(code: u128) -> bool {
    small(code).is_some() || try_decode(code).is_some()
}

impl IntegerOp {
    /// The code of the result, which for `Lt` is 0 or 1. `None` if it or an operand is too large.
    #[inline]
    pub fn apply(self, a: u128, b: u128) -> Option<u128> {
        if let (Some(a), Some(b)) = (small(a), small(b))
            && let Some(result) = self.apply_small(a, b).and_then(|n| small(n as u128))
        {
            return Some(result as u128);
        }
        self.apply_large(a, b)
    }

    #[inline]
    fn apply_small(self, a: i128, b: i128) -> Option<i128> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::Div => a.checked_div(b),
            Self::Rem => a.checked_rem(b),
            Self::Lt => Some((a < b).into()),
        }
    }

    #[cold]
    fn apply_large(self, a: u128, b: u128) -> Option<u128> {
        let code = encode(&self.exact(try_decode(a)?, try_decode(b)?));
        (code != TOO_LARGE).then_some(code)
    }

    /// The result, whatever its size.
    pub fn exact(self, a: BigInt, b: BigInt) -> BigInt {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div if b == BigInt::ZERO => b,
            Self::Rem if b == BigInt::ZERO => a,
            Self::Div => a / b,
            Self::Rem => a % b,
            Self::Lt => (a < b).into(),
        }
    }
}
