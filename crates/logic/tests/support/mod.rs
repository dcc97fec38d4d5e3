//! Random terms and valuations, shared by the tests of the simplifier and of the solvers.

use fastrand::Rng;
use num_bigint::BigInt;
use quod_logic::BinaryOp::{self, *};
use quod_logic::{
    ArrayId, IntegerOp, Kind, Sort, Symbol, Term, Terms, UnaryOp, Valuation, integer, mask,
};

pub const WORD_OPERATORS: [BinaryOp; 13] =
    [And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr];
pub const PREDICATES: [BinaryOp; 7] =
    [Eq, Ult, Slt, AddOverflows, SubOverflows, MulOverflows, UnsignedMulOverflows];

pub const INTEGER_OPERATORS: [IntegerOp; 5] =
    [IntegerOp::Add, IntegerOp::Sub, IntegerOp::Mul, IntegerOp::Div, IntegerOp::Rem];

/// Most often small, and otherwise near where some representation ends.
fn any_integer(rng: &mut Rng) -> BigInt {
    if rng.u8(..6) > 0 {
        return rng.i8(-4..=4).into();
    }
    let power = BigInt::from(1) << [31, 62, 63, 64, 126, 127, 128, 200][rng.usize(..8)];
    power * if rng.bool() { 1 } else { -1 } + rng.i8(-2..=2)
}

/// A value that is most often small or at a boundary.
pub fn value(rng: &mut Rng, sort: Sort) -> u128 {
    if sort.is_unbounded() {
        return integer::encode(&any_integer(rng));
    }
    let width = sort.width();
    let near = rng.i128(-1..=1) as u128;
    let bits = match rng.u8(..8) {
        0 | 1 => near,
        2 => rng.i128(-9..=9) as u128,
        3 => rng.u32(..=width).into(),
        4 => (1_u128 << (width - 1)).wrapping_add(near),
        5 => (1_u128 << rng.u32(..width)).wrapping_add(near),
        6 => 1 << rng.u32(..width),
        _ => rng.u128(..),
    };
    bits & mask(width) | if sort.is_pointer() { rng.u128(..3) << 64 } else { 0 }
}

/// Each sort has its own 256 symbols and arrays.
fn number(sort: Sort, index: u8) -> u32 {
    let code = match sort {
        Sort::Bool => 0,
        Sort::Bits(_) => sort.width(),
        Sort::Pointer(_) => 128 + sort.width(),
        Sort::Int => 200,
        Sort::Array => 201,
    };
    code << 8 | u32::from(index)
}

fn sort_of(number: u32) -> Sort {
    match number >> 8 {
        0 => Sort::Bool,
        width @ ..=128 => Sort::bits(width),
        200 | 201 => Sort::Int,
        code => Sort::pointer(code - 128),
    }
}

/// A valuation drawn from a seed, for the terms of a [`Generator`].
#[derive(Clone, Copy)]
pub struct Drawn(pub u64);

impl Drawn {
    fn draw(self, number: u32, salt: u64) -> u128 {
        let seed =
            Rng::with_seed(self.0).u64(..) ^ Rng::with_seed(salt << 20 ^ u64::from(number)).u64(..);
        value(&mut Rng::with_seed(seed), sort_of(number))
    }
}

impl Valuation for Drawn {
    fn symbol(&self, symbol: Symbol) -> u128 {
        self.draw(symbol.0, 0)
    }

    fn element(&self, array: ArrayId, index: u128) -> u128 {
        self.draw(array.0, (index % 1_000_003) as u64 + 1)
    }

    fn cell(&self, array: Symbol, index: u128) -> u128 {
        self.element(ArrayId(array.0), index)
    }
}

/// Builds unsimplified terms that share many operands, around one main width.
pub struct Generator<'a> {
    pub rng: Rng,
    pub width: u32,
    /// Whether conditions are about unbounded integers, in place of bit-vectors.
    pub is_unbounded: bool,
    /// Every term so far, operands first.
    pub made: Vec<Term>,
    terms: &'a Terms,
    /// A few operators, so that they meet each other often.
    favoured: [BinaryOp; 3],
}

impl<'a> Generator<'a> {
    pub fn new(terms: &'a Terms, seed: u64, max_width: u32) -> Self {
        let mut rng = Rng::with_seed(seed);
        let usual = [1, 2, 3, 4, 8, 32, 63, 64, 65, 128][rng.usize(..10)].min(max_width);
        let width = if rng.bool() { usual } else { rng.u32(1..=max_width) };
        let mut pick = || WORD_OPERATORS[rng.usize(..WORD_OPERATORS.len())];
        let mut favoured = [pick(), pick(), pick()];
        if rng.u8(..4) == 0 {
            favoured = [Add, Sub, Mul];
        }
        Self { rng, width, is_unbounded: false, made: Vec::new(), terms, favoured }
    }

    pub fn term(&mut self, sort: Sort, depth: u32) -> Term {
        let old = self.made.iter().rev().filter(|&&term| self.terms.sort(term) == sort);
        if (depth == 0 || self.rng.u8(..4) == 0)
            && let Some(&term) = { old }.nth(self.rng.usize(..8))
        {
            return term;
        }
        let kind = match sort {
            _ if depth == 0 && self.rng.u8(..4) == 0 => Kind::Const(value(&mut self.rng, sort)),
            _ if depth == 0 => Kind::Symbol(Symbol(number(sort, self.rng.u8(..3)))),
            _ if self.rng.u8(..7) == 0 => return self.choice(sort, depth),
            Sort::Int if self.rng.u8(..6) == 0 => {
                let array = self.term(Sort::Array, depth - 1);
                Kind::Binary(Read, array, self.operand(Sort::Int, depth - 1))
            }
            Sort::Int => {
                let op = INTEGER_OPERATORS[[0, 0, 0, 1, 1, 2, 2, 3, 4][self.rng.usize(..9)]];
                self.binary(Integer(op), sort, depth - 1)
            }
            Sort::Array => {
                let [index, value] = [(); 2].map(|()| self.operand(Sort::Int, depth / 2));
                Kind::Store(self.term(sort, depth - 1), index, value)
            }
            _ if !self.is_unbounded && self.rng.u8(..20) == 0 => {
                let index = self.term(Sort::bits(self.width), depth - 1);
                Kind::Select(ArrayId(number(sort, 0)), index)
            }
            Sort::Bool => self.condition(depth - 1),
            Sort::Bits(_) => self.word(sort, depth - 1),
            Sort::Pointer(width) => {
                let object = self.operand(Sort::OBJECT, depth - 1);
                Kind::Binary(Pointer, object, self.operand(Sort::Bits(width), depth - 1))
            }
        };
        self.make(kind, sort)
    }

    fn make(&mut self, kind: Kind, sort: Sort) -> Term {
        let term = self.terms.raw(kind, sort);
        self.made.push(term);
        term
    }

    /// Often a constant.
    fn operand(&mut self, sort: Sort, depth: u32) -> Term {
        if self.rng.u8(..3) > 0 {
            return self.term(sort, depth);
        }
        let constant = Kind::Const(value(&mut self.rng, sort));
        self.make(constant, sort)
    }

    fn choice(&mut self, sort: Sort, depth: u32) -> Term {
        let condition = self.term(Sort::Bool, depth / 2);
        let of_constants = self.rng.bool();
        let mut arm = || match self.rng.u8(..3) {
            0 if depth > 1 => self.choice(sort, depth - 1),
            _ if of_constants => {
                let constant = Kind::Const(value(&mut self.rng, sort));
                self.make(constant, sort)
            }
            _ => self.operand(sort, depth - 1),
        };
        let kind = Kind::Ite(condition, arm(), arm());
        self.make(kind, sort)
    }

    fn binary(&mut self, op: BinaryOp, sort: Sort, depth: u32) -> Kind {
        let (a, b) = (self.term(sort, depth), self.operand(sort, depth));
        if self.rng.u8(..5) == 0 { Kind::Binary(op, b, a) } else { Kind::Binary(op, a, b) }
    }

    fn condition(&mut self, depth: u32) -> Kind {
        let word = Sort::bits(self.width);
        let connective = [And, Or, And, Or, Xor, Eq][self.rng.usize(..6)];
        let predicate = PREDICATES[self.rng.usize(..PREDICATES.len())];
        match self.rng.u8(..16) {
            0 | 1 => Kind::Unary(UnaryOp::Not, self.term(Sort::Bool, depth)),
            2..=6 => {
                Kind::Binary(connective, self.term(Sort::Bool, depth), self.term(Sort::Bool, depth))
            }
            7..=10 if self.is_unbounded => self.binary(Eq, Sort::Int, depth),
            _ if self.is_unbounded => self.binary(Integer(IntegerOp::Lt), Sort::Int, depth),
            7 => self.binary(Eq, Sort::pointer(self.width.min(64)), depth),
            8 | 9 => self.binary(Eq, word, depth),
            _ => self.binary(predicate, word, depth),
        }
    }

    /// A width in the range, most often the main one or a simple fraction or multiple of it.
    fn other_width(&mut self, low: u32, high: u32) -> Sort {
        let any = self.rng.u32(low..=high.min(low + self.width));
        let choices = [self.width, self.width, self.width / 2, self.width * 2, any];
        Sort::bits(choices[self.rng.usize(..5)].clamp(low, high))
    }

    fn word(&mut self, sort: Sort, depth: u32) -> Kind {
        let width = sort.width();
        match self.rng.u8(..20) {
            0 => Kind::Unary(UnaryOp::Not, self.term(sort, depth)),
            1 => Kind::Unary(UnaryOp::Neg, self.term(sort, depth)),
            2..=4 => {
                let op = if self.rng.bool() { UnaryOp::ZeroExtend } else { UnaryOp::SignExtend };
                let from = self.other_width(1, width);
                Kind::Unary(op, self.term(from, depth))
            }
            5 | 6 => {
                let from = self.other_width(width, 128);
                let spare = from.width() - width;
                let low = [0, 0, spare, self.rng.u32(..=spare)][self.rng.usize(..4)];
                Kind::Unary(UnaryOp::Extract(low as u8), self.term(from, depth))
            }
            7 | 8 if width > 1 => {
                let low = self.rng.u32(1..width);
                let (high_sort, low_sort) = (Sort::bits(width - low), Sort::bits(low));
                if self.rng.bool() {
                    return Kind::Binary(
                        Concat,
                        self.operand(high_sort, depth),
                        self.operand(low_sort, depth),
                    );
                }
                let whole = self.term(sort, depth);
                let from = if self.rng.bool() { low } else { self.rng.u32(..=low) };
                let high = self.make(Kind::Unary(UnaryOp::Extract(from as u8), whole), high_sort);
                Kind::Binary(
                    Concat,
                    high,
                    self.make(Kind::Unary(UnaryOp::Extract(0), whole), low_sort),
                )
            }
            9 if sort == Sort::OBJECT && self.rng.bool() => {
                Kind::Unary(UnaryOp::ObjectOf, self.term(Sort::pointer(self.width.min(64)), depth))
            }
            9 if width <= 64 => {
                Kind::Unary(UnaryOp::OffsetOf, self.term(Sort::pointer(width), depth))
            }
            10..=12 => {
                let op = WORD_OPERATORS[self.rng.usize(..WORD_OPERATORS.len())];
                self.binary(op, sort, depth)
            }
            _ => {
                let op = self.favoured[self.rng.usize(..3)];
                self.binary(op, sort, depth)
            }
        }
    }
}
