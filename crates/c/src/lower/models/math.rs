//! The functions of `<math.h>` whose results IEEE 754 fixes.

use quod_c_syntax::tree::{BinaryOp, Builtin};
use quod_c_syntax::types::{FloatKind, TypeId};
use quod_logic::{FloatUnary, Rounding, UnaryOp};

use super::{Call, Lowerer, Outcome, Shape};

#[derive(Clone, Copy)]
enum Function {
    Unary(FloatUnary),
    Abs,
    CopySign,
    /// The first operand if it is in this relation to the second.
    Choose(BinaryOp),
    Class(Builtin),
}

fn function(stem: &str) -> Option<Function> {
    let round = |rounding| Function::Unary(FloatUnary::RoundToIntegral(rounding));
    Some(match stem {
        "sqrt" => Function::Unary(FloatUnary::Sqrt),
        "floor" => round(Rounding::Down),
        "ceil" => round(Rounding::Up),
        "trunc" => round(Rounding::TowardZero),
        "round" => round(Rounding::NearestAway),
        "rint" | "nearbyint" => round(Rounding::NearestEven),
        "fabs" => Function::Abs,
        "copysign" => Function::CopySign,
        "fmin" => Function::Choose(BinaryOp::Lt),
        "fmax" => Function::Choose(BinaryOp::Gt),
        "isnan" | "__isnan" => Function::Class(Builtin::IsNan),
        "isinf" | "__isinf" => Function::Class(Builtin::IsInfSign),
        "finite" | "__finite" => Function::Class(Builtin::IsFinite),
        "__signbit" => Function::Class(Builtin::SignBit),
        "__fpclassify" => Function::Class(Builtin::FpClassify),
        _ => return None,
    })
}

fn named(name: &str) -> Option<(Function, FloatKind)> {
    [("", FloatKind::Double), ("f", FloatKind::Float), ("l", FloatKind::LongDouble)]
        .into_iter()
        .find_map(|(suffix, kind)| Some((function(name.strip_suffix(suffix)?)?, kind)))
        .filter(|_| name != "sqrtl")
}

pub(super) fn is_modelled(name: &str) -> bool {
    named(name).is_some()
}

impl Lowerer<'_> {
    pub(super) fn math_model(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        let (terms, (function, kind)) = (self.terms, named(name)?);
        let shape = Shape::of(self.user, TypeId::float(kind));
        let Shape::Float(format) = shape else { return None };
        let [x] = self.arguments(call, [shape])?;
        let sign = terms.bits(format.width(), format.sign_bit());
        let result = match function {
            Function::Unary(op) => terms.unary(UnaryOp::Float(op, format), x, format.sort()),
            Function::Abs => terms.and(x, terms.not(sign)),
            Function::CopySign => {
                let [_, y] = self.arguments(call, [shape, shape])?;
                terms.or(terms.and(x, terms.not(sign)), terms.and(y, sign))
            }
            Function::Choose(op) => {
                let [_, y] = self.arguments(call, [shape, shape])?;
                let is_first = terms.or(self.compare(op, x, y, shape), self.is_nan(y, format));
                terms.ite(is_first, x, y)
            }
            Function::Class(builtin) => {
                // glibc's FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL and FP_ZERO.
                let [a, b, c, d, e] = [0, 1, 4, 3, 2].map(|class| terms.bits(32, class));
                return Some((self.classify(builtin, &[a, b, c, d, e, x], format), Shape::INT));
            }
        };
        Some((result, shape))
    }
}
