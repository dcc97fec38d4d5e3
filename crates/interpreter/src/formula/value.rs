//! The values of formulas, and the operators on integers.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use quod_ir::{Operator, object};
use quod_logic::integer::{self, MAX_BITS};

use super::linear::Linear;
use crate::arrays::Array;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    /// It is not specified, or could not be found. A result that is known holds whatever it is.
    Unknown,
    Bool(bool),
    Small(i64),
    /// An integer that is not small.
    Large(Arc<BigInt>),
    Pointer(u32, i64),
    /// The two halves of an [`Array`].
    Array(u32, u64),
    /// An integer that depends on variables whose bounds are being looked for.
    Linear(Arc<Linear>),
    /// The stranger with this number, plus a constant. A stranger stands for every integer other
    /// than those that it is compared with.
    Stranger(u32, i64),
}

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Value {
        match number.to_i64() {
            Some(small) => Value::Small(small),
            None if number.bits() > MAX_BITS => Value::Unknown,
            None => Value::Large(Arc::new(number)),
        }
    }
}

impl From<i128> for Value {
    fn from(number: i128) -> Value {
        i64::try_from(number).map_or_else(|_| Value::Large(Arc::new(number.into())), Value::Small)
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Value {
        truth.map_or(Value::Unknown, Value::Bool)
    }
}

impl Value {
    pub fn from_code(code: u128) -> Value {
        match integer::small(code) {
            Some(number) => number.into(),
            None => integer::try_decode(code).map_or(Value::Unknown, Value::from),
        }
    }

    /// The integer that the low `bits` bits stand for.
    pub fn from_bits(value: u128, bits: u8, is_signed: bool) -> Value {
        let value = value & quod_logic::mask(bits.into());
        match i128::try_from(value) {
            _ if is_signed => quod_logic::signed(value, bits.into()).into(),
            Ok(number) => number.into(),
            Err(_) => BigInt::from(value).into(),
        }
    }

    pub fn from_array(array: Array) -> Value {
        Value::Array((array >> 64) as u32, array as u64)
    }

    pub fn array(&self) -> Option<Array> {
        let Value::Array(table, stores) = *self else { return None };
        Some(u128::from(table) << 64 | u128::from(stores))
    }

    pub fn truth(&self) -> Option<bool> {
        let Value::Bool(truth) = *self else { return None };
        Some(truth)
    }

    pub fn integer(&self) -> Option<BigInt> {
        match self {
            Value::Small(number) => Some((*number).into()),
            Value::Large(number) => Some(BigInt::clone(number)),
            _ => None,
        }
    }

    pub fn as_i128(&self) -> Option<i128> {
        match self {
            Value::Small(number) => Some((*number).into()),
            Value::Large(number) => number.to_i128(),
            _ => None,
        }
    }

    /// The code of an integer.
    pub fn code(&self) -> Option<u128> {
        match self {
            Value::Small(number) => Some(i128::from(*number) as u128),
            Value::Large(number) => {
                Some(integer::encode(number)).filter(|&it| integer::is_exact(it))
            }
            _ => None,
        }
    }

    /// The work that an operator on it takes, beyond that on a small value.
    pub fn weight(&self) -> u64 {
        if let Value::Large(number) = self { 8 + number.bits() / 16 } else { 0 }
    }

    pub fn wrapped(&self, bits: u8, is_signed: bool) -> Value {
        let low = match self {
            Value::Small(number) => Some(i128::from(*number) as u128),
            Value::Large(number) => (&**number & BigInt::from(u128::MAX)).to_u128(),
            _ => None,
        };
        low.map_or(Value::Unknown, |low| Value::from_bits(low, bits, is_signed))
    }
}

/// An arithmetic, bitwise or ordering operator, on integers that are known.
#[inline]
pub(super) fn arithmetic(operator: Operator, left: &Value, right: &Value) -> Value {
    use Operator::*;
    if let (&Value::Small(a), &Value::Small(b)) = (left, right) {
        let small = match operator {
            Lt => return Value::Bool(a < b),
            Le => return Value::Bool(a <= b),
            Add => a.checked_add(b),
            Sub => a.checked_sub(b),
            Mul => a.checked_mul(b),
            Div => a.checked_div(b),
            Rem => a.checked_rem(b),
            BitAnd => Some(a & b),
            BitOr => Some(a | b),
            BitXor => Some(a ^ b),
            _ => None,
        };
        if let Some(result) = small {
            return Value::Small(result);
        }
    }
    let (Some(a), Some(b)) = (left.integer(), right.integer()) else { return Value::Unknown };
    match operator {
        Lt => Value::Bool(a < b),
        Le => Value::Bool(a <= b),
        Add => (a + b).into(),
        Sub => (a - b).into(),
        Mul => (a * b).into(),
        Div | Rem if b.is_zero() => Value::Unknown,
        Div => (a / b).into(),
        Rem => (a % b).into(),
        BitAnd => (a & b).into(),
        BitOr => (a | b).into(),
        BitXor => (a ^ b).into(),
        Shl | Shr if b.is_negative() => Value::Unknown,
        Shl => {
            b.to_u64().filter(|&by| by <= MAX_BITS).map_or(Value::Unknown, |by| (a << by).into())
        }
        Shr => (a >> b.to_u64().unwrap_or(u64::MAX).min(MAX_BITS + 1)).into(),
        And | Or | Implies | Eq | Advance | Element => Value::Unknown,
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Bool(truth) => write!(f, "{truth}"),
            Value::Small(number) => write!(f, "{number}"),
            Value::Large(number) => write!(f, "{number}"),
            Value::Pointer(object::NULL | object::CALLER_NULL, 0) => write!(f, "NULL"),
            Value::Pointer(..) => write!(f, "not NULL"),
            _ => write!(f, "unknown"),
        }
    }
}
