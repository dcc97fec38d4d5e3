//! Exact floating-point arithmetic on bit patterns.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::FloatFormat;
use crate::tree::BinaryOp;
use crate::types::Integer;

/// Evaluates `$body` with `$float` as the type that implements `$format`.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        in_format!($format, $float => $body;
            Half Half, Single Single, Double Double, X87 X87DoubleExtended, Quad Quad)
    };
    ($format:expr, $float:ident => $body:expr; $($name:ident $type:ty),*) => {
        match $format {
            $(FloatFormat::$name => {
                type $float = $type;
                $body
            })*
        }
    };
}

pub(crate) fn parse(format: FloatFormat, digits: &str) -> Option<u128> {
    match format {
        _ if digits.contains(['x', 'X']) && !digits.contains(['p', 'P']) => None,
        _ if digits.ends_with(['+', '-'])
            || !digits.contains(['x', 'X']) && digits.parse::<f64>().is_err() =>
        {
            None
        }
        _ => in_format!(format, F => digits.parse::<F>().ok().map(F::to_bits)),
    }
}

pub(crate) fn infinity(format: FloatFormat) -> u128 {
    in_format!(format, F => F::INFINITY.to_bits())
}

pub(crate) fn nan(format: FloatFormat, is_signalling: bool, payload: Option<u128>) -> u128 {
    in_format!(format, F => if is_signalling { F::snan(payload) } else { F::qnan(payload) }.to_bits())
}

pub(super) fn negate(format: FloatFormat, bits: u128) -> u128 {
    in_format!(format, F => (-F::from_bits(bits)).to_bits())
}

pub(super) fn is_zero(format: FloatFormat, bits: u128) -> bool {
    in_format!(format, F => F::from_bits(bits).is_zero())
}

pub(super) fn compare(format: FloatFormat, a: u128, b: u128) -> Option<Ordering> {
    in_format!(format, F => F::from_bits(a).partial_cmp(&F::from_bits(b)))
}

pub(super) fn arithmetic(format: FloatFormat, op: BinaryOp, a: u128, b: u128) -> Option<u128> {
    in_format!(format, F => {
        let (a, b) = (F::from_bits(a), F::from_bits(b));
        let result = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            _ => return None,
        };
        Some(result.value.to_bits())
    })
}

pub(super) fn convert(from: FloatFormat, to: FloatFormat, bits: u128) -> u128 {
    // The widest format holds every value exactly, so this rounds once.
    let wide: Quad = in_format!(from, F => F::from_bits(bits).convert(&mut false).value);
    in_format!(to, F => FloatConvert::<F>::convert(wide, &mut false).value.to_bits())
}

pub(super) fn from_integer(from: Integer, to: FloatFormat, bits: u128) -> u128 {
    in_format!(to, F => match from.signed {
        true => F::from_i128(from.value(bits)).value.to_bits(),
        false => F::from_u128(bits).value.to_bits(),
    })
}

/// Saturates, as gcc's folding does.
pub(super) fn to_integer(from: FloatFormat, to: Integer, bits: u128) -> u128 {
    in_format!(from, F => match to.signed {
        true => to.truncate(F::from_bits(bits).to_i128(to.bits as usize).value as u128),
        false => F::from_bits(bits).to_u128(to.bits as usize).value,
    })
}
