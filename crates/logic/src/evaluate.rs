//! What terms mean.

use rustc_hash::FxHashMap;

use crate::integer::{self, TOO_LARGE};
use crate::{ArrayId, BinaryOp, Kind, Sort, Symbol, Term, TermTable, UnaryOp, mask, signed};

/// The value of `op` on a value of sort `from`, in a term of sort `to`.
#[inline]
pub fn apply_unary(op: UnaryOp, from: Sort, to: Sort, value: u128) -> u128 {
    let result = match op {
        UnaryOp::Not => !value,
        UnaryOp::Neg => value.wrapping_neg(),
        UnaryOp::ZeroExtend | UnaryOp::OffsetOf => value,
        UnaryOp::SignExtend => signed(value, from.width()) as u128,
        UnaryOp::Extract(low) => value >> low,
        UnaryOp::ObjectOf => value >> 64,
        UnaryOp::Float(op, format) => op.apply(format, from.width(), to.width(), value),
    };
    result & mask(to.width())
}

/// The value of `op`. `width` is that of the right operand.
///
/// An `Integer` operator, `Lt` too, gives [`TOO_LARGE`] where it has no result. So does `Read`,
/// since an array is no number: an [`Evaluator`] reads it.
#[inline]
pub fn apply_binary(op: BinaryOp, width: u32, a: u128, b: u128) -> u128 {
    use BinaryOp::*;
    let (x, y) = (signed(a, width), signed(b, width));
    let overflows = |exact: Option<i128>| exact.is_none_or(|n| signed(n as u128, width) != n);
    let result = match op {
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        UDiv => a.checked_div(b).unwrap_or(u128::MAX),
        URem => a.checked_rem(b).unwrap_or(a),
        SDiv if b == 0 => (if x < 0 { 1 } else { -1_i128 }) as u128,
        SDiv => x.wrapping_div(y) as u128,
        SRem if b == 0 => a,
        SRem => x.wrapping_rem(y) as u128,
        Shl | LShr if b >= width.into() => 0,
        Shl => a << b,
        LShr => a >> b,
        AShr => (x >> b.min(127)) as u128,
        Eq => (a == b).into(),
        Ult => (a < b).into(),
        Slt => (x < y).into(),
        AddOverflows => overflows(x.checked_add(y)).into(),
        SubOverflows => overflows(x.checked_sub(y)).into(),
        MulOverflows => overflows(x.checked_mul(y)).into(),
        UnsignedMulOverflows => a.checked_mul(b).is_none_or(|n| n > mask(width)).into(),
        Concat => return a << width | b,
        Pointer => return a << 64 | b,
        Float(op, format) => op.apply(format, a, b),
        Integer(op) => return op.apply(a, b).unwrap_or(TOO_LARGE),
        Read => return TOO_LARGE,
    };
    result & mask(width)
}

/// Values for symbols and arrays. Bits that the sort does not have are ignored.
pub trait Valuation {
    fn symbol(&self, symbol: Symbol) -> u128;
    fn element(&self, array: ArrayId, index: u128) -> u128;
    /// What a symbol of sort `Array` has at `index`.
    fn cell(&self, _array: Symbol, _index: u128) -> u128 {
        0
    }
}

/// A finite valuation; whatever it leaves out is zero.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub symbols: FxHashMap<Symbol, u128>,
    pub elements: FxHashMap<(ArrayId, u128), u128>,
    pub cells: FxHashMap<(Symbol, u128), u128>,
}

impl Valuation for Model {
    fn symbol(&self, symbol: Symbol) -> u128 {
        self.symbols.get(&symbol).copied().unwrap_or(0)
    }

    fn element(&self, array: ArrayId, index: u128) -> u128 {
        self.elements.get(&(array, index)).copied().unwrap_or(0)
    }

    fn cell(&self, array: Symbol, index: u128) -> u128 {
        self.cells.get(&(array, index)).copied().unwrap_or(0)
    }
}

/// Evaluates terms of one table under one valuation, each at most once.
pub struct Evaluator<V> {
    valuation: V,
    values: FxHashMap<Term, u128>,
    is_exact: bool,
}

impl<V: Valuation> Evaluator<V> {
    pub fn new(valuation: V) -> Self {
        Self { valuation, values: FxHashMap::default(), is_exact: true }
    }

    pub fn valuation(&self) -> &V {
        &self.valuation
    }

    /// False once an integer has been too large. From then on, no value is to be trusted.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Whether `condition` is known to be true.
    pub fn holds(&mut self, table: &TermTable, condition: Term) -> bool {
        self.value(table, condition) != 0 && self.is_exact
    }

    /// The value of an array means nothing; read it.
    pub fn value(&mut self, table: &TermTable, root: Term) -> u128 {
        let done = |values: &FxHashMap<Term, u128>, term| values.contains_key(&term);
        table.post_order(root, &mut self.values, done, |values, term| {
            let sort = table.sort(term);
            let value = match table.kind(term) {
                Kind::Const(value) => value,
                Kind::Symbol(symbol) => sort.truncate(self.valuation.symbol(symbol)),
                Kind::Select(array, at) => {
                    sort.truncate(self.valuation.element(array, values[&at]))
                }
                Kind::Store(..) => 0,
                Kind::Binary(BinaryOp::Read, array, at) => {
                    read(table, &self.valuation, values, array, values[&at])
                }
                Kind::Binary(BinaryOp::Integer(op), a, b) => {
                    op.apply(values[&a], values[&b]).unwrap_or_else(|| {
                        self.is_exact = false;
                        0
                    })
                }
                Kind::Unary(op, a) => apply_unary(op, table.sort(a), sort, values[&a]),
                Kind::Binary(op, a, b) => {
                    apply_binary(op, table.sort(b).width(), values[&a], values[&b])
                }
                Kind::Ite(condition, a, b) => values[if values[&condition] != 0 { &a } else { &b }],
            };
            self.is_exact &= sort != Sort::Int || integer::is_exact(value);
            values.insert(term, value);
        });
        self.values[&root]
    }
}

/// What `array`, all of whose parts have `values`, holds at `index`.
fn read(
    table: &TermTable,
    valuation: &impl Valuation,
    values: &FxHashMap<Term, u128>,
    mut array: Term,
    index: u128,
) -> u128 {
    loop {
        array = match table.kind(array) {
            Kind::Store(_, at, value) if values[&at] == index => return values[&value],
            Kind::Store(older, ..) => older,
            Kind::Ite(condition, then, _) if values[&condition] != 0 => then,
            Kind::Ite(_, _, otherwise) => otherwise,
            Kind::Symbol(symbol) => return valuation.cell(symbol, index),
            _ => return values[&array],
        };
    }
}
