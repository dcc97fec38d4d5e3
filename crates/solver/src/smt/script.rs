//! Terms as SMT-LIB definitions. Every name is a letter and numbers.
//!
//! A float is a bit-vector among terms. Here it has two views, its bits and a value of the
//! floating theory, each defined only if it is used. So a chain of operators stays in the theory.

use std::fmt::Write;

use num_bigint::Sign;
use quod_logic::{
    ArrayId, BinaryOp, FloatFormat, IntegerOp, Kind, OBJECT_BITS, Sort, Term, TermTable, UnaryOp,
    integer, mask, pointer_parts,
};
use rustc_hash::FxHashSet;

use super::floats;
use crate::pulse::Pulse;
use crate::{Tool, Unknown};

const MAX_BYTES: usize = 64 << 20;

/// A term, as bits or as a float.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct View(pub Term, pub Option<FloatFormat>);

/// What a solver has been told, and the text that it has yet to be sent.
#[derive(Default)]
pub struct Script {
    pub text: String,
    pub has_floats: bool,
    /// The solver whose extensions may be used.
    dialect: Option<Tool>,
    defined: FxHashSet<View>,
    arrays: FxHashSet<ArrayId>,
    cells: FxHashSet<(Term, Term)>,
}

/// Spells one definition, and notes the views that it needs and that are not yet defined.
pub struct Speller<'a> {
    pub table: &'a TermTable,
    defined: &'a FxHashSet<View>,
    missing: Vec<View>,
}

pub fn literal(width: u32, value: u128) -> String {
    format!("(_ bv{value} {width})")
}

pub fn extract(word: &str, low: u32, width: u32) -> String {
    format!("((_ extract {} {low}) {word})", low + width - 1)
}

/// A pointer is its object above its offset.
pub fn sort_name(sort: Sort) -> String {
    match sort {
        Sort::Bool => "Bool".into(),
        Sort::Bits(width) => format!("(_ BitVec {width})"),
        Sort::Pointer(_) => format!("(_ BitVec {})", sort.width() + OBJECT_BITS),
        Sort::Int => "Int".into(),
        Sort::Array => "(Array Int Int)".into(),
    }
}

fn numeral(code: u128) -> String {
    let number = integer::decode(code);
    match number.sign() {
        Sign::Minus => format!("(- {})", number.magnitude()),
        _ => number.to_string(),
    }
}

/// SMT-LIB's division is Euclidean, and says nothing of a zero divisor.
pub fn integer_operation(op: IntegerOp, a: &str, b: &str, divisor_is_nonzero: bool) -> String {
    let truncated = |head: &str, at_zero: &str| {
        let result = format!("(ite (>= {a} 0) ({head} {a} {b}) (- ({head} (- {a}) {b})))");
        if divisor_is_nonzero { result } else { format!("(ite (= {b} 0) {at_zero} {result})") }
    };
    match op {
        IntegerOp::Add => format!("(+ {a} {b})"),
        IntegerOp::Sub => format!("(- {a} {b})"),
        IntegerOp::Mul => format!("(* {a} {b})"),
        IntegerOp::Lt => format!("(< {a} {b})"),
        IntegerOp::Div => truncated("div", "0"),
        IntegerOp::Rem => truncated("mod", a),
    }
}

pub fn name(table: &TermTable, View(term, format): View) -> String {
    let sort = table.sort(term);
    match (format, table.value(term), sort) {
        (Some(_), ..) => format!("f{}", term.index()),
        (None, None, _) => format!("t{}", term.index()),
        (None, Some(value), Sort::Bool) => (value != 0).to_string(),
        (None, Some(value), Sort::Bits(_)) => literal(sort.width(), value),
        (None, Some(code), Sort::Int) => numeral(code),
        (None, Some(code), Sort::Array) => {
            format!("((as const (Array Int Int)) {})", numeral(code))
        }
        (None, Some(value), Sort::Pointer(width)) => {
            let (object, offset) = pointer_parts(value);
            literal(sort.width() + OBJECT_BITS, u128::from(object) << width | u128::from(offset))
        }
    }
}

/// The value that a solver's number stands for.
pub fn value(sort: Sort, number: u128) -> u128 {
    let object = if sort.is_pointer() { number >> sort.width() << 64 } else { 0 };
    object | number & mask(sort.width())
}

impl Script {
    pub fn new(dialect: Option<Tool>) -> Self {
        let text = "(set-option :produce-models true)\n(set-logic ALL)\n".into();
        Self { text, dialect, ..Self::default() }
    }

    /// Defines the term and all that it needs, and gives its name.
    pub fn define(
        &mut self,
        table: &TermTable,
        root: Term,
        pulse: &mut Pulse,
    ) -> Result<String, Unknown> {
        let mut stack = vec![View(root, None)];
        while let Some(&view) = stack.last() {
            pulse.step()?;
            if self.text.len() > MAX_BYTES {
                return Err(Unknown::TooLarge);
            }
            if self.defined.contains(&view) || (view.1.is_none() && table.value(view.0).is_some()) {
                stack.pop();
                continue;
            }
            let mut speller = Speller { table, defined: &self.defined, missing: Vec::new() };
            let definition = speller.definition(view, self.dialect);
            if !speller.missing.is_empty() {
                stack.append(&mut speller.missing);
                continue;
            }
            if let Kind::Select(array, index) = table.kind(view.0)
                && self.arrays.insert(array)
            {
                let [index, element] = [index, view.0].map(|term| sort_name(table.sort(term)));
                let _ = writeln!(self.text, "(declare-fun a{} ({index}) {element})", array.0);
            }
            let _ = writeln!(self.text, "{definition}");
            self.has_floats |= view.1.is_some();
            self.defined.insert(view);
        }
        Ok(name(table, View(root, None)))
    }

    /// Defines what `array` has at `index`, which need not be a term, and gives its name.
    pub fn define_cell(
        &mut self,
        table: &TermTable,
        array: Term,
        index: Term,
        pulse: &mut Pulse,
    ) -> Result<String, Unknown> {
        let name = format!("c{}_{}", array.index(), index.index());
        let (whole, at) = (self.define(table, array, pulse)?, self.define(table, index, pulse)?);
        if self.cells.insert((array, index)) {
            let _ = writeln!(self.text, "(define-fun {name} () Int (select {whole} {at}))");
        }
        Ok(name)
    }

    pub fn assert(
        &mut self,
        table: &TermTable,
        fact: Term,
        pulse: &mut Pulse,
    ) -> Result<(), Unknown> {
        let name = self.define(table, fact, pulse)?;
        let _ = writeln!(self.text, "(assert {name})");
        Ok(())
    }
}

impl Speller<'_> {
    pub fn name(&mut self, view: View) -> String {
        let is_literal = view.1.is_none() && self.table.value(view.0).is_some();
        if !is_literal && !self.defined.contains(&view) {
            self.missing.push(view);
        }
        name(self.table, view)
    }

    pub fn bits(&mut self, term: Term) -> String {
        self.name(View(term, None))
    }

    fn definition(&mut self, view @ View(term, format): View, dialect: Option<Tool>) -> String {
        let (name, sort) = (name(self.table, view), self.table.sort(term));
        let define = |sort: String, body: String| format!("(define-fun {name} () {sort} {body})");
        if let Some(format) = format {
            return define(floats::sort_name(format), self.float(term, format));
        }
        let declaration = format!("(declare-const {name} {})", sort_name(sort));
        let kind = self.table.kind(term);
        if let Some(format) = floats::result_format(kind) {
            let float = self.name(View(term, Some(format)));
            if dialect == Some(Tool::Z3) {
                return define(
                    sort_name(sort),
                    floats::encoding(format, &format!("(fp.to_ieee_bv {float})"), &float),
                );
            }
            // The standard has no function from floats to bits. Some bits always satisfy this.
            let decoded = floats::decoding(format, &name);
            let canonical = floats::encoding(format, &floats::packed(format, &name), &float);
            return format!(
                "{declaration}\n(assert (and (= {decoded} {float}) (= {name} {canonical})))"
            );
        }
        let body = match kind {
            Kind::Const(_) | Kind::Symbol(_) => return declaration,
            Kind::Select(array, index) => format!("(a{} {})", array.0, self.bits(index)),
            Kind::Ite(c, a, b) => {
                format!("(ite {} {} {})", self.bits(c), self.bits(a), self.bits(b))
            }
            Kind::Store(a, i, v) => {
                format!("(store {} {} {})", self.bits(a), self.bits(i), self.bits(v))
            }
            Kind::Unary(op, a) => self.unary(op, a, sort),
            Kind::Binary(op, a, b) => self.binary(op, a, b),
        };
        define(sort_name(sort), body)
    }

    fn unary(&mut self, op: UnaryOp, operand: Term, to: Sort) -> String {
        let (from, width) = (self.table.sort(operand).width(), to.width());
        let head = match op {
            UnaryOp::Float(op, format) => return self.truncation(op, format, operand, width),
            UnaryOp::Extract(low) => return extract(&self.bits(operand), low.into(), width),
            UnaryOp::ObjectOf => return extract(&self.bits(operand), from, width),
            UnaryOp::OffsetOf => return extract(&self.bits(operand), 0, width),
            UnaryOp::Not if to == Sort::Bool => "not".into(),
            UnaryOp::Not => "bvnot".into(),
            UnaryOp::Neg => "bvneg".into(),
            UnaryOp::ZeroExtend => format!("(_ zero_extend {})", width - from),
            UnaryOp::SignExtend => format!("(_ sign_extend {})", width - from),
        };
        format!("({head} {})", self.bits(operand))
    }

    fn binary(&mut self, op: BinaryOp, left: Term, right: Term) -> String {
        use BinaryOp::*;
        if let Float(op, format) = op {
            return self.float_binary(op, format, left, right);
        }
        let (sort, a, b) = (self.table.sort(left), self.bits(left), self.bits(right));
        // The result differs from that of a wider operator.
        let overflows = |head: &str, extension: &str, extra: u32| {
            let wide = |word: &str| format!("((_ {extension} {extra}) {word})");
            let wrapped = wide(&extract("w", 0, sort.width()));
            format!("(let ((w ({head} {} {}))) (distinct w {wrapped}))", wide(&a), wide(&b))
        };
        match op {
            AddOverflows => overflows("bvadd", "sign_extend", 1),
            SubOverflows => overflows("bvsub", "sign_extend", 1),
            MulOverflows => overflows("bvmul", "sign_extend", sort.width()),
            UnsignedMulOverflows => overflows("bvmul", "zero_extend", sort.width()),
            Integer(op) => {
                integer_operation(op, &a, &b, self.table.value(right).is_some_and(|k| k != 0))
            }
            Read => format!("(select {a} {b})"),
            Eq => format!("(= {a} {b})"),
            Concat | Pointer => format!("(concat {a} {b})"),
            _ if sort == Sort::Bool => format!("({} {a} {b})", op.name()),
            _ => format!("(bv{} {a} {b})", op.name()),
        }
    }
}
