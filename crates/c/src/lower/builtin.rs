//! The builtins that have no prototype: variadic arguments, checked arithmetic, float classes.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{BinaryOp, Builtin, ExprId};
use quod_ir::{Access, CheckKind, Property};
use quod_logic::{BinaryOp as Op, FloatFormat, Term};

use super::Lowerer;
use crate::shape::Shape;

impl Lowerer<'_> {
    pub fn builtin(
        &mut self,
        builtin: Builtin,
        operands: &[ExprId],
        result: Shape,
        span: Span,
    ) -> Term {
        let (terms, values) = (self.terms, self.values(operands));
        let condition = match builtin {
            Builtin::VaStart | Builtin::VaEnd | Builtin::VaCopy => {
                let cursor = match builtin {
                    Builtin::VaStart => self.frame.extra_arguments.unwrap_or(self.null()),
                    Builtin::VaCopy => self.load_argument(values[1], Shape::Pointer, span),
                    _ => self.null(),
                };
                self.store_through(values[0], cursor, span);
                return Term::FALSE;
            }
            Builtin::VaArg => {
                let cursor = self.load_argument(values[0], Shape::Pointer, span);
                let next = terms.advance(cursor, self.size(self.slot_size(result)));
                self.store_through(values[0], next, span);
                return self.load_argument(cursor, result, span);
            }
            Builtin::Overflow(op) | Builtin::WouldOverflow(op) => {
                let ty = self.tree[operands[2]].ty;
                let target = self.shape(self.tree.types.pointee(ty).unwrap_or(ty));
                let [a, b] = [0, 1].map(|at| (values[at], self.shape_of(operands[at]).is_signed()));
                let (wrapped, overflows) = self.checked_arithmetic(op, a, b, target, span);
                if matches!(builtin, Builtin::Overflow(_)) {
                    self.store_through(values[2], wrapped, span);
                }
                overflows
            }
            _ => {
                let Some(Shape::Float(format)) = operands.last().map(|&last| self.shape_of(last))
                else {
                    unreachable!("the other builtins end with a float")
                };
                return terms.resize(
                    self.classify(builtin, &values, format),
                    self.sort(result).width(),
                    true,
                );
            }
        };
        terms.bool_to_bits(condition, self.sort(result).width())
    }

    /// The bytes that a variadic argument takes in its buffer.
    pub fn slot_size(&self, shape: Shape) -> u64 {
        self.bytes_of(shape).next_multiple_of(u64::from(self.width / 8))
    }

    fn bytes_of(&self, shape: Shape) -> u64 {
        match shape {
            Shape::Aggregate { size, .. } => size,
            _ => self.sort(shape).width().next_power_of_two().div_ceil(8).into(),
        }
    }

    pub fn load_argument(&mut self, pointer: Term, shape: Shape, span: Span) -> Term {
        let size = self.size(self.bytes_of(shape));
        self.require(
            CheckKind::Pointer,
            span,
            Property::Accessible { pointer, size, write: false },
            || "there is no further argument of this size".into(),
        );
        if !shape.is_scalar() {
            return pointer;
        }
        let access = Access::whole(self.sort(shape).width());
        self.require(CheckKind::Uninit, span, Property::Written { pointer, access }, || {
            "the list was not started, or the argument is narrower than this type".into()
        });
        self.load_bits(pointer, access, shape)
    }

    /// Stores a scalar for the builtin or model at `span`.
    pub fn store_through(&mut self, pointer: Term, value: Term, span: Span) {
        let size = self.size(self.terms.width(value).div_ceil(8).into());
        self.require(
            CheckKind::Pointer,
            span,
            Property::Accessible { pointer, size, write: true },
            || "an access through an argument is invalid".into(),
        );
        self.store_whole(pointer, value);
    }

    /// Fills one slot of a buffer of variadic arguments.
    pub fn store_argument(&mut self, slot: Term, value: Term, shape: Shape) {
        let value = match shape {
            Shape::Aggregate { size, .. } => return self.copy(slot, value, size),
            // A wide bit-field is passed as the type that holds it.
            Shape::Int(integer) => {
                self.terms.resize(value, integer.bits.next_power_of_two(), integer.signed)
            }
            _ => value,
        };
        self.store_whole(slot, value);
    }

    /// The wrapped result of an exact operation, and whether that differs from the exact one.
    fn checked_arithmetic(
        &mut self,
        op: BinaryOp,
        (a, a_signed): (Term, bool),
        (b, b_signed): (Term, bool),
        target: Shape,
        span: Span,
    ) -> (Term, Term) {
        let (terms, width, is_signed) = (self.terms, self.sort(target).width(), target.is_signed());
        let (op, signed_overflows) = match op {
            BinaryOp::Add => (Op::Add, Op::AddOverflows),
            BinaryOp::Sub => (Op::Sub, Op::SubOverflows),
            _ => (Op::Mul, Op::MulOverflows),
        };
        let at = |width| (terms.resize(a, width, a_signed), terms.resize(b, width, b_signed));
        let (x, y) = at(width);
        let wrapped = terms.binary(op, x, y);
        let is_held = |operand, signed| match (signed, is_signed) {
            (false, true) => terms.width(operand) < width,
            (true, false) => {
                terms.width(operand) <= width && terms.value(self.sign_of(operand)) == Some(0)
            }
            _ => terms.width(operand) <= width,
        };
        if is_held(a, a_signed) && is_held(b, b_signed) {
            let overflows = match op {
                _ if is_signed => terms.binary(signed_overflows, x, y),
                Op::Add => terms.ult(wrapped, x),
                Op::Sub => terms.ult(x, y),
                _ => terms.binary(Op::UnsignedMulOverflows, x, y),
            };
            return (wrapped, overflows);
        }
        // A signed width that holds every value of the three types.
        let wide = terms.width(a).max(terms.width(b)).max(width) + 1;
        if wide > 128 {
            self.unmodelled(span, "checked arithmetic that mixes 128-bit types");
            let choice = self.indeterminate(Shape::Bool, span);
            return (wrapped, self.truth(choice, Shape::Bool));
        }
        let (x, y) = at(wide);
        let differs = terms.ne(terms.binary(op, x, y), terms.resize(wrapped, wide, is_signed));
        (wrapped, terms.or(terms.binary(signed_overflows, x, y), differs))
    }

    /// Whether the top bit is set.
    pub fn sign_of(&self, value: Term) -> Term {
        self.terms.slt(value, self.terms.bits(self.terms.width(value), 0))
    }

    pub fn is_nan(&self, value: Term, format: FloatFormat) -> Term {
        let infinity = self.magnitude(self.terms.bits(format.width(), format.infinity()), format);
        self.terms.ult(infinity, self.magnitude(value, format))
    }

    /// A test of the last of `values`, or of the last two. It gives a signed number.
    pub fn classify(&mut self, builtin: Builtin, values: &[Term], format: FloatFormat) -> Term {
        let (terms, x) = (self.terms, values[values.len() - 1]);
        let bound = |bits| self.magnitude(terms.bits(format.width(), bits), format);
        let (magnitude, infinity) = (self.magnitude(x, format), bound(format.infinity()));
        let (is_nan, is_infinite) = (self.is_nan(x, format), terms.eq(magnitude, infinity));
        let is_tiny = terms.ult(magnitude, bound(format.smallest_normal()));
        let int = |number| terms.int(32, number);
        let condition = match builtin {
            Builtin::IsNan => is_nan,
            Builtin::IsInf => is_infinite,
            Builtin::IsFinite => terms.ult(magnitude, infinity),
            Builtin::IsNormal => terms.and(terms.not(is_tiny), terms.ult(magnitude, infinity)),
            Builtin::SignBit => self.sign_of(x),
            Builtin::IsUnordered => terms.or(is_nan, self.is_nan(values[0], format)),
            Builtin::IsLessGreater => {
                let [less, greater] = [BinaryOp::Lt, BinaryOp::Gt]
                    .map(|op| self.compare(op, values[0], x, Shape::Float(format)));
                terms.or(less, greater)
            }
            Builtin::IsInfSign => {
                return terms.ite(is_infinite, terms.ite(self.sign_of(x), int(-1), int(1)), int(0));
            }
            _ => {
                let tiny = terms.ite(terms.is_zero(magnitude), values[4], values[3]);
                let finite = terms.ite(is_tiny, tiny, values[2]);
                return terms.ite(is_nan, values[0], terms.ite(is_infinite, values[1], finite));
            }
        };
        terms.bool_to_bits(condition, 32)
    }
}
