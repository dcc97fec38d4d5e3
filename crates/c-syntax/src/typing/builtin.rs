//! The builtins that take ordinary arguments, but of more than one type.

use super::atomic::Atomic;
use crate::Span;
use crate::constant::float;
use crate::parse::{Parser, Result};
use crate::tree::*;
use crate::types::*;

#[derive(Clone, Copy)]
pub(crate) enum Generic {
    /// Gives its first argument as a `long`; the others are hints.
    Expect,
    AssumeAligned,
    Infinity(FloatKind),
    Nan {
        kind: FloatKind,
        is_signalling: bool,
    },
    /// A test on this many floating-point numbers.
    FloatTest(Builtin, usize),
    Compare(BinaryOp),
    FpClassify,
    /// With the type of the operands, if the name fixes it.
    Overflow(BinaryOp, Option<IntKind>),
    WouldOverflow(BinaryOp),
    MakeComplex,
    Atomic(Atomic),
    /// What it is, for an operation whose result has the type of its first argument, or else `int`.
    Unsupported(&'static str),
    /// An instruction of x86. Its type is unknown, so it is an `int` that converts to any vector.
    Intrinsic,
    TypeGenericMath,
}

impl Generic {
    pub fn named(name: &str) -> Option<Self> {
        if let Some(operation) =
            name.strip_prefix("__atomic_").or_else(|| name.strip_prefix("__sync_"))
        {
            return Some(Self::Atomic(Atomic::named(operation)));
        }
        let name = name.strip_prefix("__builtin_")?;
        Some(match name {
            "expect" | "expect_with_probability" => Self::Expect,
            "assume_aligned" => Self::AssumeAligned,
            "isnan" | "isnanf" | "isnanl" => Self::FloatTest(Builtin::IsNan, 1),
            "isinf" | "isinff" | "isinfl" => Self::FloatTest(Builtin::IsInf, 1),
            "isfinite" | "finite" | "finitef" | "finitel" => Self::FloatTest(Builtin::IsFinite, 1),
            "signbit" | "signbitf" | "signbitl" => Self::FloatTest(Builtin::SignBit, 1),
            "isnormal" => Self::FloatTest(Builtin::IsNormal, 1),
            "isinf_sign" => Self::FloatTest(Builtin::IsInfSign, 1),
            "isunordered" => Self::FloatTest(Builtin::IsUnordered, 2),
            "islessgreater" => Self::FloatTest(Builtin::IsLessGreater, 2),
            "isless" => Self::Compare(BinaryOp::Lt),
            "islessequal" => Self::Compare(BinaryOp::Le),
            "isgreater" => Self::Compare(BinaryOp::Gt),
            "isgreaterequal" => Self::Compare(BinaryOp::Ge),
            "fpclassify" => Self::FpClassify,
            "complex" => Self::MakeComplex,
            "tgmath" => Self::TypeGenericMath,
            "shuffle" | "shufflevector" => Self::Unsupported("a vector operation"),
            "va_arg_pack" | "va_arg_pack_len" => {
                Self::Unsupported("forwarding of variadic arguments")
            }
            _ if name.starts_with("ia32_") => Self::Intrinsic,
            _ => return Self::float_constant(name).or_else(|| Self::overflow(name)),
        })
    }

    fn float_constant(name: &str) -> Option<Self> {
        let (stem, suffix) = ["inf", "huge_val", "nans", "nan"]
            .into_iter()
            .find_map(|stem| Some((stem, name.strip_prefix(stem)?)))?;
        let kind = FloatKind::of_suffix(suffix)?;
        Some(if stem.starts_with("nan") {
            Self::Nan { kind, is_signalling: stem == "nans" }
        } else {
            Self::Infinity(kind)
        })
    }

    fn overflow(name: &str) -> Option<Self> {
        use IntKind::*;
        let (op, (sign, rest)) =
            [(BinaryOp::Add, "add"), (BinaryOp::Sub, "sub"), (BinaryOp::Mul, "mul")]
                .into_iter()
                .find_map(|(op, word)| Some((op, name.split_once(word)?)))?;
        let kind = match (sign, rest) {
            ("", "_overflow_p") => return Some(Self::WouldOverflow(op)),
            ("", "_overflow") => return Some(Self::Overflow(op, None)),
            ("s", "_overflow") => Int,
            ("s", "l_overflow") => Long,
            ("s", "ll_overflow") => LongLong,
            ("u", "_overflow") => UInt,
            ("u", "l_overflow") => ULong,
            ("u", "ll_overflow") => ULongLong,
            _ => return None,
        };
        Some(Self::Overflow(op, Some(kind)))
    }
}

impl Parser<'_> {
    /// `arguments` are values.
    pub fn generic_builtin(
        &mut self,
        builtin: Generic,
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Result<ExprId> {
        let (kind, ty) = match (builtin, &arguments[..]) {
            (Generic::Expect, &[value, ref hints @ ..]) => {
                return self.hinted(value, TypeId::int(IntKind::Long), hints, span);
            }
            (Generic::AssumeAligned, &[value, ref hints @ ..]) => {
                let pointer = self.program.types.pointer_to(TypeId::VOID);
                return self.hinted(value, pointer, hints, span);
            }
            (Generic::Infinity(kind), []) => (
                ExprKind::Float(float::infinity(self.program.target().float_format(kind))),
                TypeId::float(kind),
            ),
            (Generic::Nan { kind, is_signalling }, &[payload]) => {
                let bits = float::nan(
                    self.program.target().float_format(kind),
                    is_signalling,
                    self.nan_payload(payload)?,
                );
                (ExprKind::Float(bits), TypeId::float(kind))
            }
            (Generic::FloatTest(test, count), _) if count == arguments.len() => {
                (ExprKind::Builtin(test, self.as_one_float_type(&arguments)?), TypeId::INT)
            }
            (Generic::Compare(op), &[a, b]) => return self.binary(op, a, b, span),
            (Generic::FpClassify, &[ref classes @ .., x]) if classes.len() == 5 => {
                let mut operands = classes
                    .iter()
                    .map(|&class| self.assignable(class, TypeId::INT))
                    .collect::<Result<Vec<_>>>()?;
                operands.append(&mut self.as_one_float_type(&[x])?);
                (ExprKind::Builtin(Builtin::FpClassify, operands), TypeId::INT)
            }
            (Generic::Overflow(op, Some(kind)), &[a, b, result]) => {
                let (ty, pointer) =
                    (TypeId::int(kind), self.program.types.pointer_to(TypeId::int(kind)));
                let operands = vec![
                    self.assignable(a, ty)?,
                    self.assignable(b, ty)?,
                    self.assignable(result, pointer)?,
                ];
                (ExprKind::Builtin(Builtin::Overflow(op), operands), TypeId::BOOL)
            }
            (Generic::Overflow(op, None), &[a, b, result]) => {
                let types = &self.program.types;
                if !types.pointee(self.program[result].ty).is_some_and(|ty| types.is_integer(ty)) {
                    return Err(self.mistyped(result, "a pointer to an integer"));
                }
                let operands = vec![self.integer_operand(a)?, self.integer_operand(b)?, result];
                (ExprKind::Builtin(Builtin::Overflow(op), operands), TypeId::BOOL)
            }
            (Generic::WouldOverflow(op), &[a, b, model]) => {
                self.integer_operand(model)?;
                let operands = vec![self.integer_operand(a)?, self.integer_operand(b)?, model];
                (ExprKind::Builtin(Builtin::WouldOverflow(op), operands), TypeId::BOOL)
            }
            (Generic::MakeComplex, &[_, _]) => {
                let parts = self.as_one_float_type(&arguments)?;
                let ty = self.program.types.intern(TypeKind::Complex(self.program[parts[0]].ty));
                return Ok(self.unsupported(parts, ty, span));
            }
            (Generic::Atomic(atomic), _) => return self.atomic(atomic, arguments, span),
            (Generic::Unsupported(what), _) => {
                let ty = arguments.first().map_or(TypeId::INT, |&first| self.program[first].ty);
                (ExprKind::Unsupported { what, operands: arguments }, ty)
            }
            (Generic::Intrinsic, _) => (
                ExprKind::Unsupported { what: "an x86 intrinsic", operands: arguments },
                TypeId::INT,
            ),
            (Generic::TypeGenericMath, _) => return self.type_generic_call(arguments, span),
            _ => return Err(self.error(span, "this builtin has the wrong number of arguments")),
        };
        Ok(self.add(kind, ty, span))
    }

    fn hinted(
        &mut self,
        value: ExprId,
        ty: TypeId,
        hints: &[ExprId],
        span: Span,
    ) -> Result<ExprId> {
        let mut result = self.assignable(value, ty)?;
        for &hint in hints.iter().rev() {
            if !self.program.is_constant(hint) {
                result = self.add(ExprKind::Comma(hint, result), ty, span);
            }
        }
        Ok(result)
    }

    fn nan_payload(&self, string: ExprId) -> Result<Option<u128>> {
        use crate::constant::Base;
        use crate::lex::literal::{Number, number};
        let Some(Base::String(id)) = self.program.constant(string).and_then(|value| value.base)
        else {
            return Err(self.mistyped(string, "a string literal"));
        };
        Ok(match self.program.string(id).split_last().map(|(_, digits)| number(digits)) {
            Some(Ok((Number::Integer { value, .. }, _))) => Some(value.into()),
            _ => None,
        })
    }

    fn as_one_float_type(&mut self, values: &[ExprId]) -> Result<Vec<ExprId>> {
        let kinds = values.iter().filter_map(|&value| {
            match self.program.types.kind(self.program[value].ty) {
                TypeKind::Float(kind) => Some(kind),
                _ => None,
            }
        });
        let widest =
            kinds.max().ok_or_else(|| self.mistyped(values[0], "a floating-point number"))?;
        values.iter().map(|&value| self.assignable(value, TypeId::float(widest))).collect()
    }

    /// `__builtin_tgmath(functions..., arguments...)`: calls the function made for the arguments' type.
    fn type_generic_call(&mut self, mut functions: Vec<ExprId>, span: Span) -> Result<ExprId> {
        let parameters = |parser: &Self, function: ExprId| {
            parser
                .program
                .types
                .signature(parser.program[function].ty)
                .map_or(Vec::new(), |s| s.parameters.clone())
        };
        let count = functions
            .iter()
            .take_while(|&&function| !parameters(self, function).is_empty())
            .count();
        let arguments = functions.split_off(count);
        let lists: Vec<_> = functions.iter().map(|&function| parameters(self, function)).collect();
        let is_generic =
            |index: usize| lists.iter().any(|list| list.get(index) != lists[0].get(index));
        let generic: Vec<_> = (0..arguments.len()).filter(|&index| is_generic(index)).collect();
        let mut wanted = TypeId::float(FloatKind::Float16);
        for &index in &generic {
            let ty = self.program[arguments[index]].ty;
            wanted = self.common_type(
                wanted,
                if self.program.types.is_integer(ty) { TypeId::DOUBLE } else { ty },
            );
        }
        let complex = self.program.types.intern(TypeKind::Complex(wanted));
        let taking = |ty| {
            lists
                .iter()
                .position(|list| generic.first().and_then(|&index| list.get(index)) == Some(&ty))
        };
        match taking(wanted).or_else(|| taking(complex)) {
            Some(chosen) => self.call(functions[chosen], arguments, span),
            None => Err(self.error(span, "no function fits the types of these arguments")),
        }
    }
}
