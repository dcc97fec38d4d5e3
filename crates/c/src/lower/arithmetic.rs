//! Operators on values, with their checks.

use quod_c_syntax::Span;
use quod_c_syntax::tree::BinaryOp;
use quod_c_syntax::types::TypeId;
use quod_ir::{Action, Assumed, CheckKind, Property, Relation, is_null, object};
use quod_logic::{BinaryOp as Op, FloatBinary, FloatFormat, Sort, Term};

use super::Lowerer;
use crate::shape::Shape;

impl Lowerer<'_> {
    /// Any binary operator but a comparison.
    pub fn operate(
        &mut self,
        op: BinaryOp,
        (a, left): (Term, TypeId),
        (b, right): (Term, TypeId),
        span: Span,
    ) -> Term {
        let (terms, shape) = (self.terms, self.shape(left));
        if let Shape::Float(format) = shape {
            let op = match op {
                BinaryOp::Add => FloatBinary::Add,
                BinaryOp::Sub => FloatBinary::Sub,
                BinaryOp::Mul => FloatBinary::Mul,
                _ => FloatBinary::Div,
            };
            let result = terms.binary(Op::Float(op, format), a, b);
            self.check_float((result, format), &[(a, format), (b, format)], span);
            return result;
        }
        let (op, overflows, name) = match op {
            BinaryOp::Add => (Op::Add, Op::AddOverflows, "addition"),
            BinaryOp::Sub => (Op::Sub, Op::SubOverflows, "subtraction"),
            BinaryOp::Mul => (Op::Mul, Op::MulOverflows, "multiplication"),
            BinaryOp::BitAnd => return terms.and(a, b),
            BinaryOp::BitOr => return terms.or(a, b),
            BinaryOp::BitXor => return terms.xor(a, b),
            BinaryOp::Div | BinaryOp::Rem => return self.divide(op, a, b, left, span),
            BinaryOp::Shl | BinaryOp::Shr => return self.shift(op, a, b, left, span),
            BinaryOp::PointerAdd | BinaryOp::PointerSub => {
                let (count, step) = ((b, self.shape(right).is_signed()), self.step_of(left));
                let moved = self.displace(a, count, step, op == BinaryOp::PointerSub);
                self.check_formed(moved, self.offset_fits(b, count.1, step), span);
                return moved;
            }
            BinaryOp::PointerDiff => {
                self.check_same_object([a, b], span);
                let (bytes, step) = (self.relate(Relation::Distance, a, b), self.step_of(left));
                return match terms.value(step) {
                    Some(step) if step.is_power_of_two() => {
                        terms.ashr(bytes, self.size(step.ilog2().into()))
                    }
                    _ => terms.sdiv(bytes, step),
                };
            }
            _ => unreachable!("comparisons are conditions"),
        };
        if shape.is_signed() {
            self.require_no_overflow(&[a, b], terms.binary(overflows, a, b), name, left, span);
        }
        terms.binary(op, a, b)
    }

    fn require_no_overflow(
        &mut self,
        operands: &[Term],
        overflows: Term,
        what: &str,
        ty: TypeId,
        span: Span,
    ) {
        let tree = self.tree;
        self.require_of(operands, CheckKind::Overflow, span, self.terms.not(overflows), || {
            format!("signed {what} overflows `{}`", tree.types.display(ty, &tree.names))
        });
    }

    /// Whether a signed value is the least of its type.
    pub fn is_least(&self, value: Term) -> Term {
        let width = self.terms.width(value);
        self.terms.eq(value, self.terms.bits(width, 1 << (width - 1)))
    }

    pub fn negate(&mut self, value: Term, ty: TypeId, span: Span) -> Term {
        let (terms, shape) = (self.terms, self.shape(ty));
        if let Shape::Float(format) = shape {
            return terms.xor(value, terms.bits(format.width(), format.sign_bit()));
        }
        if shape.is_signed() {
            self.require_no_overflow(&[value], self.is_least(value), "negation", ty, span);
        }
        terms.neg(value)
    }

    fn divide(&mut self, op: BinaryOp, a: Term, b: Term, ty: TypeId, span: Span) -> Term {
        let (terms, is_signed) = (self.terms, self.shape(ty).is_signed());
        let is_not_zero = terms.not(terms.is_zero(b));
        self.require_of(&[a, b], CheckKind::Division, span, is_not_zero, || {
            "division by zero".into()
        });
        if is_signed {
            let overflows = terms.and(self.is_least(a), terms.eq(b, terms.ones(terms.width(b))));
            self.require_no_overflow(&[b], overflows, "division", ty, span);
        }
        match (op, is_signed) {
            (BinaryOp::Div, true) => terms.sdiv(a, b),
            (BinaryOp::Div, false) => terms.udiv(a, b),
            (_, true) => terms.srem(a, b),
            (_, false) => terms.urem(a, b),
        }
    }

    fn shift(&mut self, op: BinaryOp, a: Term, count: Term, ty: TypeId, span: Span) -> Term {
        let (tree, terms, is_signed) = (self.tree, self.terms, self.shape(ty).is_signed());
        let width = terms.width(a);
        // A negative count is a large unsigned one.
        let mut is_defined = terms.ult(count, terms.bits(terms.width(count), width.into()));
        let b = terms.resize(count, width, false);
        let may_overflow = op == BinaryOp::Shl && is_signed;
        if may_overflow {
            let fits = terms.ule(a, terms.lshr(terms.bits(width, quod_logic::mask(width - 1)), b));
            if self.options.property == Some(crate::Property::NoOverflow)
                && !self.frame.is_unchecked
            {
                let is_defined = terms.and(is_defined, terms.sle(terms.bits(width, 0), a));
                self.assume(Property::Holds(is_defined), Assumed::SwitchedOff);
                self.require_no_overflow(&[a, b], terms.not(fits), "left shift", ty, span);
                return terms.shl(a, b);
            }
            is_defined = terms.and(is_defined, fits);
        }
        self.require_of(&[a, b], CheckKind::Shift, span, is_defined, || {
            let count = format!("the shift count is not from 0 to {}", width - 1);
            match may_overflow {
                true => format!(
                    "{count}, the left operand is negative, or the result does not fit `{}`",
                    tree.types.display(ty, &tree.names)
                ),
                false => count,
            }
        });
        match (op, is_signed) {
            (BinaryOp::Shl, _) => terms.shl(a, b),
            (_, true) => terms.ashr(a, b),
            (_, false) => terms.lshr(a, b),
        }
    }

    /// `pointer` moved by `count` steps.
    pub fn displace(
        &self,
        pointer: Term,
        (count, is_signed): (Term, bool),
        step: Term,
        is_backward: bool,
    ) -> Term {
        let terms = self.terms;
        let bytes = terms.mul(terms.resize(count, self.width, is_signed), step);
        terms.advance(pointer, if is_backward { terms.neg(bytes) } else { bytes })
    }

    pub fn compare(&mut self, op: BinaryOp, a: Term, b: Term, shape: Shape) -> Term {
        let terms = self.terms;
        let (a, b) = if matches!(op, BinaryOp::Gt | BinaryOp::Ge) { (b, a) } else { (a, b) };
        let float = |op, format| terms.binary(Op::Float(op, format), a, b);
        match (op, shape) {
            (BinaryOp::Ne, _) => terms.not(self.compare(BinaryOp::Eq, a, b, shape)),
            (BinaryOp::Eq, Shape::Float(format)) => float(FloatBinary::Eq, format),
            (BinaryOp::Eq, Shape::Pointer) => self.relate(Relation::Equal, a, b),
            (BinaryOp::Eq, _) => terms.eq(a, b),
            (BinaryOp::Le | BinaryOp::Ge, Shape::Float(format)) => float(FloatBinary::Le, format),
            (BinaryOp::Le | BinaryOp::Ge, _) => terms.not(self.compare(BinaryOp::Lt, b, a, shape)),
            (_, Shape::Float(format)) => float(FloatBinary::Lt, format),
            (_, Shape::Pointer) => self.relate(Relation::Less, a, b),
            _ if shape.is_signed() => terms.slt(a, b),
            _ => terms.ult(a, b),
        }
    }

    /// A `Compare`, or a term where the objects alone decide how it goes.
    fn relate(&mut self, relation: Relation, left: Term, right: Term) -> Term {
        let terms = self.terms;
        let objects = [left, right].map(|pointer| terms.object_of(pointer));
        let (a, b) = (terms.offset_of(left), terms.offset_of(right));
        let is_static = |object| terms.value(object) >= Some(object::FIRST_STATIC.into());
        let sort = match relation {
            Relation::Equal if right == self.null() => return is_null(terms, left),
            Relation::Equal if left == self.null() => return is_null(terms, right),
            Relation::Equal if objects[0] == objects[1] => return terms.eq(a, b),
            Relation::Equal if objects.into_iter().all(is_static) => return Term::FALSE,
            Relation::Less if objects[0] == objects[1] => return terms.slt(a, b),
            Relation::Distance if objects[0] == objects[1] => return terms.sub(a, b),
            Relation::Equal | Relation::Less => Sort::Bool,
            Relation::Distance => Sort::bits(self.width),
        };
        self.compute(sort, |target| Action::Compare { target, relation, left, right })
    }

    /// The bits of a float that order it by absolute value, with NaNs above infinity.
    pub fn magnitude(&self, value: Term, format: FloatFormat) -> Term {
        let integer_bit = u128::from(format == FloatFormat::X87) << 63;
        self.terms.and(value, self.terms.bits(format.width(), !(format.sign_bit() | integer_bit)))
    }
}
