//! Constant expressions, folded as freely as gcc folds them where C demands a constant.

pub(crate) mod float;

use std::cmp::Ordering;

use crate::Program;
use crate::tree::*;
use crate::types::{Integer, TypeId};

/// The bits of a number, or an offset from the address of `base`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Constant {
    pub base: Option<Base>,
    pub bits: u128,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Base {
    Symbol(SymbolId),
    String(StringId),
    Label(LabelId),
}

fn number(bits: impl Into<u128>) -> Constant {
    Constant { base: None, bits: bits.into() }
}

impl Program {
    /// The value of an integer constant expression. Signed overflow wraps.
    pub fn integer_constant(&self, expr: ExprId) -> Option<i128> {
        Some(self.types.integer(self[expr].ty)?.value(self.number(expr)?))
    }

    fn number(&self, expr: ExprId) -> Option<u128> {
        self.constant(expr).filter(|value| value.base.is_none()).map(|value| value.bits)
    }

    /// Whether `expr` can initialise a static object.
    pub(crate) fn is_constant(&self, expr: ExprId) -> bool {
        let is_label =
            |id| matches!(self.constant(id), Some(Constant { base: Some(Base::Label(_)), .. }));
        match &self[expr].kind {
            ExprKind::Unsupported { operands, .. } => {
                operands.iter().all(|&id| self.is_constant(id))
            }
            &ExprKind::Binary(BinaryOp::PointerDiff, a, b) if is_label(a) && is_label(b) => true,
            &ExprKind::Convert { operand, conversion: Conversion::Integer, .. }
                if matches!(self[operand].kind, ExprKind::Binary(BinaryOp::PointerDiff, ..)) =>
            {
                self.is_constant(operand)
            }
            _ => self.constant(expr).is_some(),
        }
    }

    pub(crate) fn constant(&self, expr: ExprId) -> Option<Constant> {
        let ty = self[expr].ty;
        Some(match self[expr].kind {
            ExprKind::Int(bits) | ExprKind::Float(bits) => number(bits),
            ExprKind::Null => number(0u8),
            ExprKind::LabelAddress(label) => Constant { base: Some(Base::Label(label)), bits: 0 },
            ExprKind::Decay(place) | ExprKind::AddressOf(place) => self.constant_address(place)?,
            ExprKind::Convert { conversion, operand, .. } => {
                self.converted(conversion, operand, ty)?
            }
            ExprKind::Unary(UnaryOp::Not, operand) => number(!self.truth(operand)?),
            ExprKind::Unary(op, operand) => {
                let bits = self.number(operand)?;
                number(match (self.types.float(ty), op) {
                    (Some(format), _) => float::negate(format, bits),
                    (None, UnaryOp::Negate) => self.bits_of(ty)?.truncate(bits.wrapping_neg()),
                    (None, _) => self.bits_of(ty)?.truncate(!bits),
                })
            }
            ExprKind::Binary(op, a, b) => self.combined(op, a, b, ty)?,
            ExprKind::And(a, b) => number(self.truth(a)? && self.truth(b)?),
            ExprKind::Or(a, b) => number(self.truth(a)? || self.truth(b)?),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.constant(if self.truth(condition)? { then } else { otherwise })?
            }
            ExprKind::OrElse { first, second } => {
                let value = self.constant(first)?;
                if self.is_nonzero(value, ty) { value } else { self.constant(second)? }
            }
            ExprKind::Call { callee, ref arguments } => {
                let bits = self.builtin_result(self.callee(callee)?, arguments)?;
                number(self.bits_of(ty)?.truncate(bits))
            }
            _ => return None,
        })
    }

    pub(crate) fn constant_address(&self, place: ExprId) -> Option<Constant> {
        let start = |base| Some(Constant { base: Some(base), bits: 0 });
        match self[place].kind {
            ExprKind::Symbol(id)
                if matches!(self[id].storage, Storage::Static | Storage::Function) =>
            {
                start(Base::Symbol(id))
            }
            ExprKind::String(id) => start(Base::String(id)),
            ExprKind::Deref(pointer) => self.constant(pointer),
            ExprKind::Index { pointer, index } => {
                self.combined(BinaryOp::PointerAdd, pointer, index, self[pointer].ty)
            }
            ExprKind::Member { base, offset, .. } => {
                Some(self.displaced(self.constant_address(base)?, offset.into()))
            }
            _ => None,
        }
    }

    fn pointer_bits(&self) -> Integer {
        Integer { bits: self.target().pointer_bits(), signed: false }
    }

    fn bits_of(&self, ty: TypeId) -> Option<Integer> {
        self.types.integer(ty).or(self.types.is_pointer(ty).then(|| self.pointer_bits()))
    }

    fn displaced(&self, address: Constant, bytes: i128) -> Constant {
        let bits = self.pointer_bits().truncate(address.bits.wrapping_add(bytes as u128));
        Constant { bits, ..address }
    }

    fn truth(&self, expr: ExprId) -> Option<bool> {
        Some(self.is_nonzero(self.constant(expr)?, self[expr].ty))
    }

    fn is_nonzero(&self, value: Constant, ty: TypeId) -> bool {
        match self.types.float(ty) {
            Some(format) => !float::is_zero(format, value.bits),
            None => value.base.is_some() || value.bits != 0,
        }
    }

    fn converted(&self, conversion: Conversion, operand: ExprId, to: TypeId) -> Option<Constant> {
        let (value, from) = (self.constant(operand)?, self[operand].ty);
        let format = |ty| self.types.float(ty);
        Some(match conversion {
            Conversion::ToVoid => return None,
            Conversion::ToBool => number(self.is_nonzero(value, from)),
            _ if value.base.is_some() => {
                (self.bits_of(to)?.bits >= self.target().pointer_bits()).then_some(value)?
            }
            Conversion::Float => number(float::convert(format(from)?, format(to)?, value.bits)),
            Conversion::IntToFloat => {
                number(float::from_integer(self.bits_of(from)?, format(to)?, value.bits))
            }
            Conversion::FloatToInt => {
                number(float::to_integer(format(from)?, self.bits_of(to)?, value.bits))
            }
            _ => {
                let mut source = self.bits_of(from)?;
                source.signed |= conversion == Conversion::PointerToInt;
                number(self.bits_of(to)?.truncate(source.value(value.bits) as u128))
            }
        })
    }

    fn combined(&self, op: BinaryOp, left: ExprId, right: ExprId, ty: TypeId) -> Option<Constant> {
        use BinaryOp::*;
        let (b, a) = (self.constant(right)?, self.constant(left)?);
        let operands = self[left].ty;
        if let Some(format) = self.types.float(operands) {
            return Some(match op.is_comparison() {
                true => number(holds(op, float::compare(format, a.bits, b.bits))),
                false => number(float::arithmetic(format, op, a.bits, b.bits)?),
            });
        }
        let integer = self.bits_of(operands)?;
        let (x, y) = (integer.value(a.bits), self.bits_of(self[right].ty)?.value(b.bits));
        let step = || Some(i128::from(self.types.size_of(self.types.pointee(operands)?)?));
        let bits = match (op, a.base, b.base) {
            (PointerAdd, _, None) => return Some(self.displaced(a, y.wrapping_mul(step()?))),
            (PointerSub, _, None) => return Some(self.displaced(a, y.wrapping_mul(-step()?))),
            (Add, Some(_), None) => return Some(self.displaced(a, y)),
            (Add, None, Some(_)) => return Some(self.displaced(b, x)),
            (Sub, Some(_), None) => return Some(self.displaced(a, y.wrapping_neg())),
            (Eq | Ne, Some(_), None) if y == 0 => (op == Ne).into(),
            (_, p, q) if p != q => return None,
            (PointerDiff, ..) => {
                self.bits_of(ty)?.value((x - y) as u128).checked_div(step()?)? as u128
            }
            (Sub, ..) => a.bits.wrapping_sub(b.bits),
            _ if op.is_comparison() => {
                holds(op, Some(if integer.signed { x.cmp(&y) } else { a.bits.cmp(&b.bits) })).into()
            }
            (_, Some(_), _) => return None,
            _ => integer_arithmetic(op, integer, a.bits, b.bits, y)?,
        };
        Some(number(self.bits_of(ty)?.truncate(bits)))
    }

    fn builtin_result(&self, function: SymbolId, arguments: &[ExprId]) -> Option<u128> {
        let name = self[self[function].name].strip_prefix("__builtin_")?;
        let &[argument] = arguments else { return None };
        let value = self.constant(argument)?;
        if let (Some(Base::String(id)), "strlen") = (value.base, name) {
            let tail = self.string(id).get(usize::try_from(value.bits).ok()?..)?;
            return memchr::memchr(0, tail).map(|length| length as u128);
        }
        let integer = self.types.integer(self[argument].ty).filter(|_| value.base.is_none())?;
        let (bits, unused) = (value.bits, 128 - integer.bits);
        Some(match name.trim_end_matches('l') {
            "popcount" => bits.count_ones().into(),
            "parity" => (bits.count_ones() % 2).into(),
            "clz" if bits != 0 => (bits.leading_zeros() - unused).into(),
            "ctz" if bits != 0 => bits.trailing_zeros().into(),
            "ffs" => ((bits.trailing_zeros() + 1) % 129).into(),
            "bswap16" | "bswap32" | "bswap64" => bits.swap_bytes() >> unused,
            "abs" | "labs" | "llabs" => integer.value(bits).unsigned_abs(),
            _ => return None,
        })
    }
}

/// `y` is the number that the bits `b` stand for.
fn integer_arithmetic(op: BinaryOp, integer: Integer, a: u128, b: u128, y: i128) -> Option<u128> {
    use BinaryOp::*;
    let x = integer.value(a);
    let count = || u32::try_from(y).ok();
    Some(match op {
        Add => a.wrapping_add(b),
        Mul => a.wrapping_mul(b),
        Div | Rem if b == 0 => return None,
        Div if integer.signed => x.wrapping_div(y) as u128,
        Rem if integer.signed => x.wrapping_rem(y) as u128,
        Div => a / b,
        Rem => a % b,
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Shl => a.unbounded_shl(count()?),
        Shr if integer.signed => x.unbounded_shr(count()?) as u128,
        Shr => a.unbounded_shr(count()?),
        _ => return None,
    })
}

fn holds(comparison: BinaryOp, order: Option<Ordering>) -> bool {
    order.map_or(comparison == BinaryOp::Ne, |order| match comparison {
        BinaryOp::Eq => order.is_eq(),
        BinaryOp::Ne => order.is_ne(),
        BinaryOp::Lt => order.is_lt(),
        BinaryOp::Le => order.is_le(),
        BinaryOp::Gt => order.is_gt(),
        _ => order.is_ge(),
    })
}
