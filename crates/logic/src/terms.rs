//! The builder of terms.

use std::cell::{Ref, RefCell};

use num_bigint::BigInt;

use crate::simplify::Polynomials;
use crate::{
    ArrayId, BinaryOp, Bounds, IntegerOp, Kind, Sort, Symbol, Term, TermTable, UnaryOp, mask,
    pointer_value,
};

/// Builds simplified terms. Its methods take `&self`, so that calls can nest.
#[derive(Default)]
pub struct Terms {
    table: RefCell<TermTable>,
    pub(crate) polynomials: RefCell<Polynomials>,
}

impl From<TermTable> for Terms {
    fn from(table: TermTable) -> Self {
        Self { table: RefCell::new(table), ..Self::default() }
    }
}

macro_rules! binary_builders {
    ($($name:ident => $op:ident $(($inner:path))?),* $(,)?) => {$(
        pub fn $name(&self, left: Term, right: Term) -> Term {
            self.binary(BinaryOp::$op $(($inner))?, left, right)
        }
    )*};
}

impl Terms {
    pub fn new() -> Self {
        Self::default()
    }

    /// No term can be built while this is held.
    pub fn table(&self) -> Ref<'_, TermTable> {
        self.table.borrow()
    }

    pub fn into_table(self) -> TermTable {
        self.table.into_inner()
    }

    #[inline]
    pub fn kind(&self, term: Term) -> Kind {
        self.table().kind(term)
    }

    #[inline]
    pub fn sort(&self, term: Term) -> Sort {
        self.table().sort(term)
    }

    #[inline]
    pub fn width(&self, term: Term) -> u32 {
        self.sort(term).width()
    }

    /// The value of a constant.
    #[inline]
    pub fn value(&self, term: Term) -> Option<u128> {
        self.table().value(term)
    }

    pub fn integer_value(&self, term: Term) -> Option<BigInt> {
        self.table().integer_value(term)
    }

    #[inline]
    pub fn bounds(&self, term: Term) -> Bounds {
        self.table().bounds(term)
    }

    pub fn count(&self) -> usize {
        self.table().count()
    }

    /// The term with exactly this shape, unsimplified. The sorts must fit.
    pub fn raw(&self, kind: Kind, sort: Sort) -> Term {
        self.table.borrow_mut().intern(kind, sort)
    }

    /// Bits that `sort` does not have are dropped.
    pub fn constant(&self, sort: Sort, value: u128) -> Term {
        self.raw(Kind::Const(sort.truncate(value)), sort)
    }

    pub fn bits(&self, width: u32, value: u128) -> Term {
        self.constant(Sort::bits(width), value)
    }

    pub fn int(&self, width: u32, value: i128) -> Term {
        self.bits(width, value as u128)
    }

    pub fn ones(&self, width: u32) -> Term {
        self.bits(width, mask(width))
    }

    pub fn constant_pointer(&self, width: u32, object: u32, offset: u64) -> Term {
        self.constant(Sort::pointer(width), pointer_value(object, offset))
    }

    pub fn symbol(&self, symbol: Symbol, sort: Sort) -> Term {
        self.raw(Kind::Symbol(symbol), sort)
    }

    pub fn select(&self, array: ArrayId, index: Term, element: Sort) -> Term {
        self.raw(Kind::Select(array, index), element)
    }

    binary_builders! {
        and => And, or => Or, xor => Xor, add => Add, sub => Sub, mul => Mul,
        udiv => UDiv, sdiv => SDiv, urem => URem, srem => SRem,
        shl => Shl, lshr => LShr, ashr => AShr,
        eq => Eq, ult => Ult, slt => Slt, concat => Concat, pointer => Pointer,
        int_add => Integer(IntegerOp::Add), int_sub => Integer(IntegerOp::Sub),
        int_mul => Integer(IntegerOp::Mul), int_div => Integer(IntegerOp::Div),
        int_rem => Integer(IntegerOp::Rem), int_lt => Integer(IntegerOp::Lt), read => Read,
    }

    pub fn not(&self, term: Term) -> Term {
        self.unary(UnaryOp::Not, term, self.sort(term))
    }

    pub fn neg(&self, term: Term) -> Term {
        self.unary(UnaryOp::Neg, term, self.sort(term))
    }

    pub fn ne(&self, left: Term, right: Term) -> Term {
        self.not(self.eq(left, right))
    }

    pub fn ule(&self, left: Term, right: Term) -> Term {
        self.not(self.ult(right, left))
    }

    pub fn sle(&self, left: Term, right: Term) -> Term {
        self.not(self.slt(right, left))
    }

    pub fn implies(&self, premise: Term, conclusion: Term) -> Term {
        self.or(self.not(premise), conclusion)
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(Term::TRUE, |all, next| self.and(all, next))
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(Term::FALSE, |any, next| self.or(any, next))
    }

    pub fn is_zero(&self, term: Term) -> Term {
        self.eq(term, self.constant(self.sort(term), 0))
    }

    /// 1 or 0, in `width` bits.
    pub fn bool_to_bits(&self, condition: Term, width: u32) -> Term {
        self.ite(condition, self.bits(width, 1), self.bits(width, 0))
    }

    pub fn extract(&self, term: Term, low: u32, width: u32) -> Term {
        self.unary(UnaryOp::Extract(low as u8), term, Sort::bits(width))
    }

    /// Truncates to `width`, or extends to it.
    pub fn resize(&self, term: Term, width: u32, is_signed: bool) -> Term {
        let op = match is_signed {
            _ if width <= self.width(term) => UnaryOp::Extract(0),
            true => UnaryOp::SignExtend,
            false => UnaryOp::ZeroExtend,
        };
        self.unary(op, term, Sort::bits(width))
    }

    pub fn object_of(&self, pointer: Term) -> Term {
        self.unary(UnaryOp::ObjectOf, pointer, Sort::OBJECT)
    }

    pub fn offset_of(&self, pointer: Term) -> Term {
        self.unary(UnaryOp::OffsetOf, pointer, Sort::bits(self.width(pointer)))
    }

    /// `pointer` moved by `bytes`, which has the width of an offset.
    pub fn advance(&self, pointer: Term, bytes: Term) -> Term {
        if self.value(bytes) == Some(0) {
            return pointer;
        }
        self.pointer(self.object_of(pointer), self.add(self.offset_of(pointer), bytes))
    }

    /// The simplified term of this shape, with each operand mapped.
    pub fn rebuild(&self, kind: Kind, sort: Sort, mut operand: impl FnMut(Term) -> Term) -> Term {
        match kind {
            Kind::Const(_) | Kind::Symbol(_) => self.raw(kind, sort),
            Kind::Unary(op, a) => self.unary(op, operand(a), sort),
            Kind::Binary(op, a, b) => self.binary(op, operand(a), operand(b)),
            Kind::Ite(a, b, c) => self.ite(operand(a), operand(b), operand(c)),
            Kind::Select(array, index) => self.select(array, operand(index), sort),
            Kind::Store(a, b, c) => self.store(operand(a), operand(b), operand(c)),
        }
    }
}
