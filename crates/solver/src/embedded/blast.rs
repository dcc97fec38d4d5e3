//! Terms as words of a circuit.
//!
//! Selects, floating operators and large products and quotients start as free bits, so the circuit
//! allows at least what the terms do. Refinement ties them down where a model shows the need.

use quod_logic::{BinaryOp, Bounds, Kind, OBJECT_BITS, Sort, Term, TermTable, UnaryOp};

use super::circuit::{Bit, Circuit};
use super::products::unknown_bits;
use super::words::{Word, extended, inverted, sign};
use crate::Unknown;
use crate::pulse::Pulse;

/// A product or quotient with more pairs of unknown operand bits than this starts as free bits.
const EAGER_PAIRS: usize = 100;
const MAX_BYTES: usize = 160 << 20;

#[derive(Clone, Copy, Default)]
struct Place {
    start: u32,
    /// Zero for a term that has no word yet.
    length: u8,
    is_free: bool,
}

#[derive(Default)]
pub struct Blaster {
    pub circuit: Circuit,
    places: Vec<Place>,
    bits: Vec<Bit>,
}

/// A pointer's word is its offset, then its object.
fn word_length(sort: Sort) -> usize {
    (sort.width() + if sort.is_pointer() { OBJECT_BITS } else { 0 }) as usize
}

/// Which bit of a value is at this place in its word.
pub fn value_bit(sort: Sort, at: usize) -> usize {
    let width = sort.width() as usize;
    if at < width { at } else { 64 + at - width }
}

/// How many low bits determine the value, and the rest if they are not copies of the last of those.
fn needed_bits(sort: Sort, Bounds { low, high, .. }: Bounds) -> (usize, Option<Bit>) {
    let length = |n: i64| (64 - n.leading_zeros()) as usize;
    match sort {
        Sort::Bits(..=64) if low >= 0 => (length(high).max(1), Some(Bit::FALSE)),
        Sort::Bits(..=64) if high < 0 => (length(!low).max(1), Some(Bit::TRUE)),
        Sort::Bits(..=64) => (length(high.max(!low)) + 1, None),
        _ => (word_length(sort), None),
    }
}

impl Blaster {
    pub fn word(&self, term: Term) -> &[Bit] {
        let place = self.places[term.index()];
        &self.bits[place.start as usize..][..place.length.into()]
    }

    /// Whether the term's word is not tied to those of its operands.
    pub fn is_free(&self, term: Term) -> bool {
        self.places[term.index()].is_free
    }

    pub fn check_size(&self) -> Result<(), Unknown> {
        let bytes = self.circuit.bytes() + 4 * self.bits.len();
        if bytes > MAX_BYTES { Err(Unknown::TooLarge) } else { Ok(()) }
    }

    /// The bit of a Boolean term. Every term under it gets its word.
    pub fn blast(
        &mut self,
        table: &TermTable,
        root: Term,
        pulse: &mut Pulse,
    ) -> Result<Bit, Unknown> {
        if self.places.len() <= root.index() {
            self.places.resize(root.index() + 1, Place::default());
        }
        let mut stack = vec![root];
        while let Some(&term) = stack.last() {
            let is_new = |term: &Term| self.places[term.index()].length == 0;
            if !is_new(&term) {
                stack.pop();
            } else if let Some(operand) = table.kind(term).operands().find(is_new) {
                stack.push(operand);
            } else {
                pulse.step()?;
                self.check_size()?;
                self.define(table, term);
            }
        }
        Ok(self.word(root)[0])
    }

    fn define(&mut self, table: &TermTable, term: Term) {
        use BinaryOp::*;
        let is_free = match table.kind(term) {
            Kind::Symbol(_) | Kind::Select(..) => true,
            Kind::Unary(UnaryOp::Float(..), _) | Kind::Binary(Float(..), ..) => true,
            Kind::Binary(Mul | MulOverflows | UnsignedMulOverflows, a, b)
            | Kind::Binary(UDiv | URem | SDiv | SRem, a, b) => {
                unknown_bits(self.word(a)) * unknown_bits(self.word(b)) > EAGER_PAIRS
            }
            _ => false,
        };
        let word = self.encode(table, term, is_free);
        let (start, length) = (self.bits.len() as u32, word.len() as u8);
        self.places[term.index()] = Place { start, length, is_free };
        self.bits.extend(word);
    }

    /// The word as a function of the operands' words, for a free product or quotient.
    pub fn exact(&mut self, table: &TermTable, term: Term) -> Word {
        self.encode(table, term, false)
    }

    fn encode(&mut self, table: &TermTable, term: Term, is_free: bool) -> Word {
        let (sort, bounds) = (table.sort(term), table.bounds(term));
        let (needed, fill) = needed_bits(sort, bounds);
        let operand = |term| self.word(term).to_vec();
        let mut word = match table.kind(term) {
            _ if is_free => self.circuit.inputs(needed),
            Kind::Const(value) => {
                (0..needed).map(|at| Bit::from(value >> value_bit(sort, at) & 1 == 1)).collect()
            }
            Kind::Unary(op, a) => {
                let a = operand(a);
                unary(&mut self.circuit, op, &a, needed)
            }
            Kind::Binary(op, a, b) => {
                let (a, b) = (operand(a), operand(b));
                binary(&mut self.circuit, op, &a, &b, needed)
            }
            Kind::Store(..) => unreachable!("no unbounded term is blasted"),
            Kind::Ite(condition, a, b) => {
                let (condition, a, b) = (self.word(condition)[0], operand(a), operand(b));
                self.circuit.choose(condition, &a[..needed], &b)
            }
            Kind::Symbol(_) | Kind::Select(..) => unreachable!("it is always free"),
        };
        word.truncate(needed);
        word.resize(word_length(sort), fill.unwrap_or(sign(&word)));
        word[..bounds.trailing_zeros.into()].fill(Bit::FALSE);
        word
    }
}

/// At least the low `needed` bits of the result.
fn unary(circuit: &mut Circuit, op: UnaryOp, a: &[Bit], needed: usize) -> Word {
    match op {
        UnaryOp::Not => inverted(a),
        UnaryOp::Neg => circuit.negate_if(Bit::TRUE, &a[..needed]),
        UnaryOp::ZeroExtend | UnaryOp::OffsetOf => extended(a, needed, Bit::FALSE),
        UnaryOp::SignExtend => extended(a, needed, sign(a)),
        UnaryOp::Extract(low) => a[low.into()..].to_vec(),
        UnaryOp::ObjectOf => a[a.len() - OBJECT_BITS as usize..].to_vec(),
        UnaryOp::Float(..) => unreachable!("it is always free"),
    }
}

/// At least the low `needed` bits of the result.
fn binary(circuit: &mut Circuit, op: BinaryOp, a: &[Bit], b: &[Bit], needed: usize) -> Word {
    use BinaryOp::*;
    match op {
        And => circuit.zip(&a[..needed], b, Circuit::and),
        Or => circuit.zip(&a[..needed], b, Circuit::or),
        Xor => circuit.zip(&a[..needed], b, Circuit::xor),
        Add => circuit.add(&a[..needed], &b[..needed], Bit::FALSE),
        Sub => circuit.subtract(&a[..needed], &b[..needed]),
        Mul => circuit.multiply(&a[..needed], &b[..needed]),
        UDiv => circuit.divide_unsigned(a, b).0,
        URem => circuit.divide_unsigned(a, b).1,
        SDiv => circuit.divide_signed(a, b).0,
        SRem => circuit.divide_signed(a, b).1,
        Shl => circuit.shift_left(a, b),
        LShr => circuit.shift_right(a, b, Bit::FALSE),
        AShr => circuit.shift_right(a, b, sign(a)),
        Eq => vec![circuit.equal(a, b)],
        Ult => vec![circuit.unsigned_less(a, b)],
        Slt => vec![circuit.signed_less(a, b)],
        AddOverflows => vec![circuit.add_overflows(a, b, Bit::FALSE)],
        SubOverflows => vec![circuit.add_overflows(a, &inverted(b), Bit::TRUE)],
        MulOverflows => vec![circuit.multiply_overflows(a, b, true)],
        UnsignedMulOverflows => vec![circuit.multiply_overflows(a, b, false)],
        Concat | Pointer => [b, a].concat(),
        Float(..) => unreachable!("it is always free"),
        Integer(_) | Read => unreachable!("no unbounded term is blasted"),
    }
}
