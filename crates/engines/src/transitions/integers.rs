//! A system of bit-vectors, read as one of integers in the hope that nothing wraps.
//!
//! The reading has neither all of the executions nor only those, so it is for guessers alone.

use num_bigint::BigInt;
use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Symbol, Term, Terms, UnaryOp, signed};
use rustc_hash::FxHashMap;

use super::substitution::fold;
use super::{Edge, Failure, Location, System};

/// The upper end of a wider type would only distract a guesser.
const WIDEST_BOUNDED_TYPE: u32 = 16;

#[derive(Clone, Copy)]
struct Number {
    term: Term,
    /// Whether it may be negative. A constant takes its sign from where it is used.
    is_signed: bool,
}

struct Reader<'a> {
    bits: &'a System,
    integers: &'a System,
}

type Readings = FxHashMap<Term, Number>;

impl System {
    /// It has the same locations, edges and symbols. A pointer is its offset, and an operator on
    /// bits that has no reading is a new input.
    pub fn over_integers(&self) -> System {
        let mut integers = System {
            terms: Terms::new(),
            locations: self.locations.map(|it| Location { known: Vec::new(), ..it.clone() }),
            edges: Vec::new(),
            failures: Vec::new(),
            has_recursion: self.has_recursion,
            symbols: self.symbols.with_sorts(integer_sort),
        };
        let (reader, readings) =
            (Reader { bits: self, integers: &integers }, &mut Readings::default());
        let edges = self.edges.iter().map(|edge| reader.edge(edge, readings)).collect();
        let failures = (self.failures.iter())
            .map(|it| Failure { check: it.check, edge: reader.edge(&it.edge, readings) })
            .collect();
        (integers.edges, integers.failures) = (edges, failures);
        integers.find_inputs();
        integers
    }

    /// A term of this system, as one of `integers`, which is its reading.
    pub fn to_integers(&self, integers: &System, term: Term) -> Term {
        Reader { bits: self, integers }.read(term, true, &mut Readings::default())
    }
}

fn integer_sort(sort: Sort) -> Sort {
    if matches!(sort, Sort::Bits(_) | Sort::Pointer(_)) { Sort::Int } else { sort }
}

impl Reader<'_> {
    fn edge(&self, edge: &Edge, readings: &mut Readings) -> Edge {
        let terms = &self.integers.terms;
        let symbols = self.bits.locations[edge.from].state.iter().chain(&edge.inputs);
        let ranges = terms.all(symbols.map(|&symbol| self.range(symbol)));
        let guard = terms.and(ranges, self.read(edge.guard, true, readings));
        let defined = self.read(edge.defined, true, readings);
        let updates = (edge.updates.iter())
            .map(|&(it, value)| (it, self.read(value, self.bits.is_signed(it), readings)))
            .collect();
        Edge { guard, defined, updates, inputs: Vec::new(), choices: Vec::new(), ..*edge }
    }

    fn range(&self, symbol: Symbol) -> Term {
        let (terms, value) = (&self.integers.terms, self.integers.term(symbol));
        match (self.bits.symbols.meaning(symbol).sort, self.bits.is_signed(symbol)) {
            (Sort::Bits(width), is_signed) if u32::from(width) <= WIDEST_BOUNDED_TYPE => {
                self.fits(value, width.into(), is_signed)
            }
            (Sort::Bits(_), false) => terms.int_le(terms.integer(0), value),
            _ => Term::TRUE,
        }
    }

    fn fits(&self, value: Term, width: u32, is_signed: bool) -> Term {
        let terms = &self.integers.terms;
        let end = BigInt::from(1) << (width - u32::from(is_signed));
        let least = if is_signed { -&end } else { BigInt::ZERO };
        terms
            .and(terms.int_le(terms.integer(least), value), terms.int_lt(value, terms.integer(end)))
    }

    fn read(&self, root: Term, is_signed: bool, readings: &mut Readings) -> Term {
        fold(&self.bits.terms, root, readings, |term, readings| {
            let unknown = || self.integers.fresh(integer_sort(self.bits.terms.sort(term)));
            (self.node(term, readings))
                .unwrap_or_else(|| Number { term: unknown(), is_signed: true })
        });
        self.operand(root, is_signed, readings)
    }

    fn operand(&self, term: Term, is_signed: bool, readings: &Readings) -> Term {
        match (self.bits.terms.sort(term), self.bits.terms.value(term)) {
            (Sort::Bits(_), Some(value)) if !is_signed => self.integers.terms.integer(value),
            _ => readings[&term].term,
        }
    }

    fn node(&self, term: Term, readings: &Readings) -> Option<Number> {
        let (bits, terms) = (&self.bits.terms, &self.integers.terms);
        let (kind, sort) = (bits.kind(term), bits.sort(term));
        let number = |term, is_signed| Some(Number { term, is_signed });
        let is_bounded = |term| integer_sort(bits.sort(term)) != bits.sort(term);
        match kind {
            Kind::Symbol(it) => number(self.integers.term(it), self.bits.is_signed(it)),
            _ if !is_bounded(term) && !kind.operands().any(is_bounded) => {
                number(terms.rebuild(kind, sort, |it| readings[&it].term), true)
            }
            Kind::Const(value) => number(terms.integer(signed(value, sort.width())), false),
            Kind::Ite(condition, a, b) => {
                let is_signed = [a, b].iter().any(|it| readings[it].is_signed)
                    || bits.bounds(term).low < 0 && bits.value(a).and(bits.value(b)).is_some();
                let [a, b] = [a, b].map(|it| self.operand(it, is_signed, readings));
                number(terms.ite(readings[&condition].term, a, b), is_signed)
            }
            Kind::Unary(op, a) => {
                let operand = readings[&a];
                match op {
                    UnaryOp::Extract(0) if sort.width() >= 8 => Some(operand),
                    UnaryOp::Extract(0) => number(self.low_bits(operand, sort.width()), false),
                    UnaryOp::SignExtend | UnaryOp::OffsetOf => Some(operand),
                    UnaryOp::ZeroExtend => number(operand.term, false),
                    UnaryOp::Neg => number(terms.int_neg(operand.term), true),
                    UnaryOp::Not => number(terms.int_sub(terms.integer(-1), operand.term), true),
                    _ => None,
                }
            }
            Kind::Binary(op, a, b) => self.binary(op, a, b, readings),
            Kind::Select(..) | Kind::Store(..) => None,
        }
    }

    fn binary(&self, op: BinaryOp, left: Term, right: Term, readings: &Readings) -> Option<Number> {
        use BinaryOp::*;
        let (terms, width) = (&self.integers.terms, self.bits.terms.width(left));
        let (x, y) = (readings[&left], readings[&right]);
        let is_signed = x.is_signed || y.is_signed;
        let reads_signed = match op {
            Eq => is_signed,
            _ => !matches!(op, Ult | UDiv | URem | UnsignedMulOverflows),
        };
        let [a, b] = [left, right].map(|it| self.operand(it, reads_signed, readings));
        let constant = self.bits.terms.value(right);
        let power = || constant.filter(|&k| k < width.into()).map(|k| k as u32);
        let two_to = |power: u32| terms.integer(BigInt::from(1) << power);
        let is_negative = |it: Number| match it.is_signed {
            true => terms.int_lt(it.term, terms.integer(0)),
            false => Term::FALSE,
        };
        let exact = |op: IntegerOp| terms.binary(Integer(op), a, b);
        let overflows = |op, is_signed| terms.not(self.fits(exact(op), width, is_signed));
        let term = match op {
            Pointer => return Some(Number { term: b, is_signed: true }),
            Add => exact(IntegerOp::Add),
            Sub => exact(IntegerOp::Sub),
            Mul => exact(IntegerOp::Mul),
            UDiv | SDiv => exact(IntegerOp::Div),
            URem | SRem => exact(IntegerOp::Rem),
            Shl => terms.int_mul(a, two_to(power()?)),
            LShr => terms.int_div(a, two_to(power()?)),
            AShr => terms.int_div(terms.int_sub(a, self.low_bits(x, power()?)), two_to(power()?)),
            And => {
                let modulus = constant?.checked_add(1).filter(|it| it.is_power_of_two())?;
                return Some(Number { term: self.low_bits(x, modulus.ilog2()), is_signed: false });
            }
            Eq => terms.eq(a, b),
            Slt => terms.int_lt(a, b),
            Ult => {
                let (x, y) = (is_negative(x), is_negative(y));
                terms.ite(terms.xor(x, y), y, terms.int_lt(a, b))
            }
            AddOverflows => overflows(IntegerOp::Add, true),
            SubOverflows => overflows(IntegerOp::Sub, true),
            MulOverflows => overflows(IntegerOp::Mul, true),
            UnsignedMulOverflows => overflows(IntegerOp::Mul, false),
            _ => return None,
        };
        Some(Number { term, is_signed })
    }

    fn low_bits(&self, number: Number, count: u32) -> Term {
        let terms = &self.integers.terms;
        let modulus = terms.integer(BigInt::from(1) << count);
        let rest = terms.int_rem(number.term, modulus);
        if number.is_signed { terms.int_rem(terms.int_add(rest, modulus), modulus) } else { rest }
    }
}
