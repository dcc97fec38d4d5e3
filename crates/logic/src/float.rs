//! IEEE 754 arithmetic on encodings.
//!
//! Results round to nearest, ties to even. Every NaN that an operator produces is
//! [`FloatFormat::nan`]. Negation and absolute value are plain operations on the sign bit.

use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::{Sort, mask, signed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatFormat {
    Half,
    Single,
    Double,
    /// 80 bits. The explicit integer bit of an operand is ignored: the exponent implies it.
    X87,
    Quad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Up,
    Down,
    TowardZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatUnary {
    /// For single and double precision only.
    Sqrt,
    RoundToIntegral(Rounding),
    FromSigned,
    FromUnsigned,
    /// Truncates. The result is zero when the value does not fit.
    ToSigned,
    ToUnsigned,
    Convert(FloatFormat),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatBinary {
    Add,
    Sub,
    Mul,
    Div,
    Eq,
    Lt,
    Le,
}

/// Runs `$body` with `$float` as the type that implements `$format`.
macro_rules! with_format {
    ($format:expr, $float:ident => $body:expr) => {
        with_format!(@ $format, $float, $body,
            Half: Half, Single: Single, Double: Double, X87: X87DoubleExtended, Quad: Quad)
    };
    (@ $format:expr, $float:ident, $body:expr, $($variant:ident: $ty:ty),*) => {
        match $format {
            $(FloatFormat::$variant => {
                type $float = $ty;
                $body
            })*
        }
    };
}

impl FloatFormat {
    pub const ALL: [Self; 5] = [Self::Half, Self::Single, Self::Double, Self::X87, Self::Quad];

    pub fn width(self) -> u32 {
        with_format!(self, F => F::BITS as u32)
    }

    /// The bits of the significand, with the leading one.
    pub fn precision(self) -> u32 {
        with_format!(self, F => F::PRECISION as u32)
    }

    pub fn exponent_bits(self) -> u32 {
        self.width() - self.precision() - u32::from(self == Self::X87)
    }

    pub fn sort(self) -> Sort {
        Sort::bits(self.width())
    }

    pub fn sign_bit(self) -> u128 {
        1 << (self.width() - 1)
    }

    /// The positive quiet NaN with no payload.
    pub fn nan(self) -> u128 {
        with_format!(self, F => F::NAN.to_bits())
    }

    pub fn infinity(self) -> u128 {
        with_format!(self, F => F::INFINITY.to_bits())
    }

    pub fn smallest_normal(self) -> u128 {
        with_format!(self, F => F::smallest_normalized().to_bits())
    }

    /// The nearest value to `value`.
    pub fn encode(self, value: f64) -> u128 {
        let convert = FloatUnary::Convert(self);
        convert.apply(Self::Double, 64, self.width(), value.to_bits().into())
    }

    /// A decimal that reads back as the same value.
    pub fn decimal(self, bits: u128) -> String {
        match self {
            Self::Single => format!("{:?}", f32::from_bits(bits as u32)),
            Self::Double => format!("{:?}", f64::from_bits(bits as u64)),
            _ => with_format!(self, F => decode::<F>(bits).to_string()),
        }
    }
}

fn decode<F: Float>(bits: u128) -> F {
    if F::BITS != 80 {
        return F::from_bits(bits);
    }
    let integer_bit = u128::from(bits >> 64 & 0x7fff != 0) << 63;
    F::from_bits(bits & !(1 << 63) | integer_bit)
}

fn encode<F: Float>(value: F) -> u128 {
    if value.is_nan() { F::NAN.to_bits() } else { value.to_bits() }
}

impl FloatUnary {
    pub(crate) fn accepts(self, format: FloatFormat, from: Sort, to: Sort) -> bool {
        let float = format.sort();
        match self {
            Self::Sqrt if !matches!(format, FloatFormat::Single | FloatFormat::Double) => false,
            Self::Sqrt | Self::RoundToIntegral(_) => from == float && to == float,
            Self::FromSigned | Self::FromUnsigned => to == float,
            Self::ToSigned | Self::ToUnsigned => from == float && matches!(to, Sort::Bits(_)),
            Self::Convert(target) => from == float && to == target.sort(),
        }
    }

    pub(crate) fn apply(self, format: FloatFormat, from: u32, to: u32, bits: u128) -> u128 {
        with_format!(format, F => match self {
            Self::Sqrt if format == FloatFormat::Single => {
                encode(Single::from_bits(f32::from_bits(bits as u32).sqrt().to_bits().into()))
            }
            Self::Sqrt => {
                encode(Double::from_bits(f64::from_bits(bits as u64).sqrt().to_bits().into()))
            }
            Self::RoundToIntegral(rounding) => {
                encode(decode::<F>(bits).round_to_integral(rounding.into()).value)
            }
            Self::FromSigned => encode(F::from_i128(signed(bits, from)).value),
            Self::FromUnsigned => encode(F::from_u128(bits).value),
            Self::ToSigned | Self::ToUnsigned => {
                let value = decode::<F>(bits).round_to_integral(Round::TowardZero).value;
                let result = match self {
                    _ if value.is_zero() => Status::OK.and(0),
                    // The library cannot take a sign bit alone, into which nothing positive fits.
                    Self::ToSigned if to == 1 && !value.is_negative() => Status::INVALID_OP.and(0),
                    Self::ToSigned => value.to_i128(to as usize).map(|value| value as u128),
                    _ => value.to_u128(to as usize),
                };
                if result.status.contains(Status::INVALID_OP) { 0 } else { result.value & mask(to) }
            }
            Self::Convert(target) => with_format!(target, G => {
                encode::<G>(decode::<F>(bits).convert(&mut false).value)
            }),
        })
    }
}

impl FloatBinary {
    pub(crate) fn apply(self, format: FloatFormat, left: u128, right: u128) -> u128 {
        macro_rules! compute {
            ($a:expr, $b:expr, $encode:expr) => {
                match self {
                    Self::Add => $encode($a + $b),
                    Self::Sub => $encode($a - $b),
                    Self::Mul => $encode($a * $b),
                    Self::Div => $encode($a / $b),
                    Self::Eq => u128::from($a == $b),
                    Self::Lt => u128::from($a < $b),
                    Self::Le => u128::from($a <= $b),
                }
            };
        }
        // The hardware is exact for these two, and far faster.
        match format {
            FloatFormat::Single => {
                let bits = |x: f32| if x.is_nan() { format.nan() } else { x.to_bits().into() };
                compute!(f32::from_bits(left as u32), f32::from_bits(right as u32), bits)
            }
            FloatFormat::Double => {
                let bits = |x: f64| if x.is_nan() { format.nan() } else { x.to_bits().into() };
                compute!(f64::from_bits(left as u64), f64::from_bits(right as u64), bits)
            }
            _ => with_format!(format, F => {
                let bits = |x: rustc_apfloat::StatusAnd<F>| encode(x.value);
                compute!(decode::<F>(left), decode::<F>(right), bits)
            }),
        }
    }
}

impl From<Rounding> for Round {
    fn from(rounding: Rounding) -> Round {
        match rounding {
            Rounding::NearestEven => Round::NearestTiesToEven,
            Rounding::NearestAway => Round::NearestTiesToAway,
            Rounding::Up => Round::TowardPositive,
            Rounding::Down => Round::TowardNegative,
            Rounding::TowardZero => Round::TowardZero,
        }
    }
}
