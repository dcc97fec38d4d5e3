//! Floating operators in SMT-LIB, with the evaluator's choices where the standard leaves one.

use quod_logic::{BinaryOp, FloatBinary, FloatFormat, FloatUnary, Kind, Rounding, Term, UnaryOp};

use super::script::{Speller, View, extract, literal};

fn indices(format: FloatFormat) -> String {
    format!("{} {}", format.exponent_bits(), format.precision())
}

pub fn sort_name(format: FloatFormat) -> String {
    format!("(_ FloatingPoint {})", indices(format))
}

/// The format of a term that a floating operator computes.
pub fn result_format(kind: Kind) -> Option<FloatFormat> {
    match kind {
        Kind::Unary(UnaryOp::Float(FloatUnary::ToSigned | FloatUnary::ToUnsigned, _), _) => None,
        Kind::Unary(
            UnaryOp::Float(FloatUnary::Convert(format), _) | UnaryOp::Float(_, format),
            _,
        ) => Some(format),
        Kind::Binary(op @ BinaryOp::Float(_, format), ..) if !op.is_predicate() => Some(format),
        _ => None,
    }
}

/// The bits as the theory lays them out: without x87's integer bit.
pub fn packed(format: FloatFormat, bits: &str) -> String {
    match format {
        FloatFormat::X87 => format!("(concat {} {})", extract(bits, 64, 16), extract(bits, 0, 63)),
        _ => bits.into(),
    }
}

pub fn decoding(format: FloatFormat, bits: &str) -> String {
    format!("((_ to_fp {}) {})", indices(format), packed(format, bits))
}

/// The bits of `float`, from its `packed` bits, which may be anything for a NaN.
pub fn encoding(format: FloatFormat, packed: &str, float: &str) -> String {
    let mut bits = packed.to_string();
    if format == FloatFormat::X87 {
        let integer_bit =
            format!("(ite (= {} {}) #b0 #b1)", extract(packed, 63, 15), literal(15, 0));
        bits = format!(
            "(concat {} (concat {integer_bit} {}))",
            extract(packed, 63, 16),
            extract(packed, 0, 63)
        );
    }
    format!("(ite (fp.isNaN {float}) {} {bits})", literal(format.width(), format.nan()))
}

fn mode(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::NearestEven => "RNE",
        Rounding::NearestAway => "RNA",
        Rounding::Up => "RTP",
        Rounding::Down => "RTN",
        Rounding::TowardZero => "RTZ",
    }
}

impl Speller<'_> {
    fn floating(&mut self, term: Term, format: FloatFormat) -> String {
        self.name(View(term, Some(format)))
    }

    /// The floating view of any term of the format's width.
    pub fn float(&mut self, term: Term, format: FloatFormat) -> String {
        let (kind, sign) = (self.table.kind(term), format.sign_bit());
        let computes = result_format(kind).is_some();
        let to = indices(format);
        match kind {
            Kind::Binary(BinaryOp::Float(op, _), a, b) if computes => {
                self.float_binary(op, format, a, b)
            }
            Kind::Unary(UnaryOp::Float(op, from), a) if computes => match op {
                FloatUnary::FromSigned => format!("((_ to_fp {to}) RNE {})", self.bits(a)),
                FloatUnary::FromUnsigned => {
                    format!("((_ to_fp_unsigned {to}) RNE {})", self.bits(a))
                }
                FloatUnary::Sqrt => format!("(fp.sqrt RNE {})", self.floating(a, from)),
                FloatUnary::RoundToIntegral(rounding) => {
                    format!("(fp.roundToIntegral {} {})", mode(rounding), self.floating(a, from))
                }
                _ => format!("((_ to_fp {to}) RNE {})", self.floating(a, from)),
            },
            Kind::Ite(c, a, b) => {
                format!(
                    "(ite {} {} {})",
                    self.bits(c),
                    self.floating(a, format),
                    self.floating(b, format)
                )
            }
            Kind::Binary(BinaryOp::Xor, a, k) if self.table.value(k) == Some(sign) => {
                format!("(fp.neg {})", self.floating(a, format))
            }
            Kind::Binary(BinaryOp::And, a, k) if self.table.value(k) == Some(sign - 1) => {
                format!("(fp.abs {})", self.floating(a, format))
            }
            _ => decoding(format, &self.bits(term)),
        }
    }

    pub fn float_binary(
        &mut self,
        op: FloatBinary,
        format: FloatFormat,
        a: Term,
        b: Term,
    ) -> String {
        let head = match op {
            FloatBinary::Add => "add RNE",
            FloatBinary::Sub => "sub RNE",
            FloatBinary::Mul => "mul RNE",
            FloatBinary::Div => "div RNE",
            FloatBinary::Eq => "eq",
            FloatBinary::Lt => "lt",
            FloatBinary::Le => "leq",
        };
        format!("(fp.{head} {} {})", self.floating(a, format), self.floating(b, format))
    }

    /// `ToSigned` or `ToUnsigned`: zero where the value does not fit.
    pub fn truncation(
        &mut self,
        op: FloatUnary,
        format: FloatFormat,
        operand: Term,
        width: u32,
    ) -> String {
        let x = self.floating(operand, format);
        let constant = |bits| decoding(format, &literal(format.width(), bits));
        // A power of two is exact, or else infinite.
        let power = |exponent: u32| format.encode(2_f64.powi(exponent as i32));
        let (head, above, limit) = if op == FloatUnary::ToUnsigned {
            ("to_ubv", format!("(fp.geq {x} {})", constant(power(0))), power(width))
        } else {
            let limit = power(width - 1);
            let (least, truncated) =
                (constant(limit | format.sign_bit()), format!("(fp.roundToIntegral RTZ {x})"));
            // With no bits to spare for a fraction, the least integer is its own truncation.
            let compared = if width < format.precision() { &truncated } else { &x };
            ("to_sbv", format!("(fp.geq {compared} {least}) (not (fp.isInfinite {x}))"), limit)
        };
        let fits = format!("(and {above} (fp.lt {x} {}))", constant(limit));
        // cvc5 crashes on a conversion to one bit.
        let integer = extract(&format!("((_ fp.{head} {}) RTZ {x})", width.max(2)), 0, width);
        format!("(ite {fits} {integer} {})", literal(width, 0))
    }
}
