//! The IR's terms as expressions.

use quod_ir::object;
use quod_logic::{
    BinaryOp, IntegerOp, Kind, OBJECT_BITS, Term, UnaryOp, apply_binary, apply_unary, integer,
    pointer_parts,
};

use crate::smt::{Expr, Exprs, ON_BITS, Op, Sort};

/// For a pointer, `plain` is the offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub object: Option<Expr>,
    pub plain: Expr,
}

impl From<Expr> for Value {
    fn from(plain: Expr) -> Self {
        Self { object: None, plain }
    }
}

impl Value {
    pub fn pointer(object: Expr, offset: Expr) -> Self {
        Self { object: Some(object), plain: offset }
    }

    pub fn object_number(number: u32) -> Expr {
        Expr::bits(OBJECT_BITS, number.into())
    }

    /// The sort of `plain`.
    pub fn sort_for(sort: quod_logic::Sort) -> Sort {
        match sort {
            quod_logic::Sort::Bool => Sort::Bool,
            quod_logic::Sort::Int => Sort::Int,
            quod_logic::Sort::Array => Sort::Array,
            bits => Sort::Bits(bits.width()),
        }
    }

    pub fn object(self) -> Expr {
        self.object.unwrap_or(Self::object_number(object::NULL))
    }

    pub(crate) fn zero(exprs: &Exprs, sort: quod_logic::Sort) -> Self {
        let object = sort.is_pointer().then(|| Self::object_number(object::NULL));
        Self { object, plain: exprs.zero(Self::sort_for(sort)) }
    }

    pub(crate) fn choose(exprs: &Exprs, condition: Expr, a: Self, b: Self) -> Self {
        if a == b {
            return a;
        }
        let object = a.object.zip(b.object).map(|(a, b)| exprs.ite(condition, a, b));
        Self { object, plain: exprs.ite(condition, a.plain, b.plain) }
    }

    pub(crate) fn moved(self, exprs: &Exprs, bytes: Expr) -> Self {
        Self { plain: exprs.add(self.plain, bytes), ..self }
    }
}

/// The value of a term that is no symbol, from those of its operands.
pub fn apply(
    exprs: &Exprs,
    kind: Kind,
    sort: quod_logic::Sort,
    mut operand: impl FnMut(Term) -> Value,
) -> Value {
    let result = Value::sort_for(sort);
    match kind {
        Kind::Const(value) => constant(exprs, value, sort),
        Kind::Symbol(_) | Kind::Select(..) => exprs.unknown("term", result).into(),
        Kind::Ite(condition, a, b) => {
            Value::choose(exprs, operand(condition).plain, operand(a), operand(b))
        }
        Kind::Store(array, index, value) => {
            exprs.apply(Op::Store, &[array, index, value].map(|it| operand(it).plain)).into()
        }
        Kind::Unary(op, a) => unary(exprs, op, operand(a), sort).into(),
        Kind::Binary(BinaryOp::Pointer, object, offset) => {
            Value::pointer(operand(object).plain, operand(offset).plain)
        }
        Kind::Binary(op, a, b) => {
            let (a, b) = (operand(a), operand(b));
            let plain = binary(exprs, op, a.plain, b.plain, result);
            // Only `Eq` takes pointers.
            a.object.zip(b.object).map_or(plain, |(a, b)| exprs.and(exprs.eq(a, b), plain)).into()
        }
    }
}

pub(crate) fn constant(exprs: &Exprs, value: u128, sort: quod_logic::Sort) -> Value {
    let number = || match integer::small(value) {
        Some(small) => Expr::int(small),
        None => exprs.function(&integer::decode(value).to_string(), &[], Sort::Int),
    };
    match sort {
        quod_logic::Sort::Bool => Expr::truth(value != 0).into(),
        quod_logic::Sort::Bits(width) => Expr::bits(width.into(), value).into(),
        quod_logic::Sort::Int => number().into(),
        quod_logic::Sort::Array => exprs.apply(Op::Constant, &[number()]).into(),
        quod_logic::Sort::Pointer(width) => {
            let (object, offset) = pointer_parts(value);
            Value::pointer(Value::object_number(object), Expr::bits(width.into(), offset.into()))
        }
    }
}

fn unary(exprs: &Exprs, op: UnaryOp, operand: Value, sort: quod_logic::Sort) -> Expr {
    let a = operand.plain;
    match op {
        UnaryOp::Not => exprs.not(a),
        UnaryOp::Neg => exprs.sub(a.like(0), a),
        UnaryOp::ZeroExtend | UnaryOp::SignExtend => {
            exprs.resize(a, sort.width(), op == UnaryOp::SignExtend)
        }
        UnaryOp::Extract(low) => exprs.extract(a, low.into(), sort.width()),
        UnaryOp::ObjectOf => operand.object(),
        UnaryOp::OffsetOf => a,
        UnaryOp::Float(..) => match a.value() {
            Some(value) => {
                constant(
                    exprs,
                    apply_unary(op, quod_logic::Sort::bits(a.width()), sort, value),
                    sort,
                )
                .plain
            }
            None => exprs.function(&op.name(), &[a], Value::sort_for(sort)),
        },
    }
}

fn binary(exprs: &Exprs, op: BinaryOp, a: Expr, b: Expr, sort: Sort) -> Expr {
    if let Some(&(_, same)) = ON_BITS.iter().find(|it| it.0 == op) {
        return exprs.apply(same, &[a, b]);
    }
    let overflows = |op: Op, width: u32, is_signed: bool| {
        let wide = |it| exprs.resize(it, width, is_signed);
        exprs.not(exprs.eq(wide(exprs.apply(op, &[a, b])), exprs.apply(op, &[wide(a), wide(b)])))
    };
    let width = a.width();
    match (op, a.value().zip(b.value())) {
        (BinaryOp::Read, _) => exprs.apply(Op::Select, &[a, b]),
        (BinaryOp::Integer(op), _) => on_integers(exprs, op, a, b),
        (_, Some((a, b))) if sort == Sort::Bool => Expr::truth(apply_binary(op, width, a, b) != 0),
        (_, Some((a, b))) => Expr::bits(width, apply_binary(op, width, a, b)),
        (BinaryOp::AddOverflows, _) if width <= 64 => overflows(Op::Add, width + 1, true),
        (BinaryOp::SubOverflows, _) if width <= 64 => overflows(Op::Sub, width + 1, true),
        (BinaryOp::MulOverflows, _) if width <= 64 => overflows(Op::Mul, 2 * width, true),
        (BinaryOp::UnsignedMulOverflows, _) if width <= 64 => overflows(Op::Mul, 2 * width, false),
        // Of floating point, nothing is known but that it is a function.
        _ => exprs.function(&op.name(), &[a, b], sort),
    }
}

pub(crate) fn on_integers(exprs: &Exprs, op: IntegerOp, a: Expr, b: Expr) -> Expr {
    let zero = Expr::int(0);
    let quotient = || {
        let divide = |a| exprs.apply(Op::Div, &[a, b]);
        let truncated =
            exprs.ite(exprs.less(a, zero), exprs.sub(zero, divide(exprs.sub(zero, a))), divide(a));
        exprs.ite(exprs.is_zero(b), zero, truncated)
    };
    match op {
        IntegerOp::Add => exprs.add(a, b),
        IntegerOp::Sub => exprs.sub(a, b),
        IntegerOp::Mul => exprs.mul(a, b),
        IntegerOp::Lt => exprs.less(a, b),
        IntegerOp::Div => quotient(),
        IntegerOp::Rem => exprs.sub(a, exprs.mul(quotient(), b)),
    }
}
