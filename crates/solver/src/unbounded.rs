//! Queries over unbounded integers without a process: telling them apart, and small models.

use quod_logic::{
    ArrayId, BinaryOp, Evaluator, IntegerOp, Kind, Model, Sort, Symbol, Term, TermTable, Terms,
    integer, signed,
};
use rustc_hash::FxHashMap;

use crate::embedded::Embedded;
use crate::{Answer, KeepGoing, Unknown};

/// The bits of a symbol or an element in a small model, and those of all that is computed from them.
const INPUT: Sort = Sort::Bits(8);
const WIDTH: u32 = 32;
const MAX_EFFORT: u32 = 20_000;
const MAX_TERMS: usize = 500_000;

/// Which terms of a growing table have an unbounded integer or an array in them.
#[derive(Default)]
pub(crate) struct Taint(FxHashMap<Term, bool>);

impl Taint {
    pub fn is_unbounded(&mut self, table: &TermTable, root: Term) -> bool {
        if !table.has_unbounded() {
            return false;
        }
        table.post_order(
            root,
            &mut self.0,
            |known, term| known.contains_key(&term),
            |known, term| {
                let inherits = table.kind(term).operands().any(|operand| known[&operand]);
                known.insert(term, inherits || table.sort(term).is_unbounded());
            },
        );
        self.0[&root]
    }
}

/// A model of the roots with small numbers, if bit-vectors show one. Finding none shows nothing.
pub(crate) fn small_model(
    table: &TermTable,
    roots: &[Term],
    effort: Option<u32>,
    keep_going: &KeepGoing,
) -> Result<Option<Model>, Unknown> {
    let mut narrowing = Narrowing::default();
    for &root in roots {
        let done = |this: &Narrowing, term| this.is_lost || this.images.contains_key(&term);
        table.post_order(root, &mut narrowing, done, |this, term| this.narrow(table, term));
    }
    if narrowing.is_lost {
        return Ok(None);
    }
    let Narrowing { terms, images, mut conditions, .. } = narrowing;
    conditions.extend(roots.iter().map(|root| images[root]));
    let effort = Some(effort.unwrap_or(MAX_EFFORT).min(MAX_EFFORT));
    let mut model =
        match Embedded::new(keep_going.clone()).decide(&terms.table(), &conditions, effort) {
            Some(Answer::Sat(model)) => model,
            Some(Answer::Unknown(Unknown::Interrupted)) => return Err(Unknown::Interrupted),
            _ => return Ok(None),
        };
    for &term in images.keys() {
        match (table.kind(term), table.sort(term)) {
            (Kind::Symbol(symbol), Sort::Int) => {
                model.symbols.entry(symbol).and_modify(|v| *v = signed(*v, INPUT.width()) as u128);
            }
            (Kind::Symbol(symbol), Sort::Array) => {
                let elements = model.elements.iter().filter(|((it, _), _)| *it == array(symbol));
                model.cells.extend(elements.map(|(&(_, index), &value)| {
                    ((symbol, signed(index, WIDTH) as u128), signed(value, INPUT.width()) as u128)
                }));
            }
            _ => {}
        }
    }
    let mut evaluator = Evaluator::new(model.clone());
    Ok(roots.iter().all(|&root| evaluator.holds(table, root)).then_some(model))
}

/// Builders count their own arrays from zero.
fn array(symbol: Symbol) -> ArrayId {
    ArrayId(!symbol.0)
}

#[derive(Default)]
struct Narrowing {
    terms: Terms,
    /// An array has no image of its own, only its reads do.
    images: FxHashMap<Term, Term>,
    /// That nothing overflows.
    conditions: Vec<Term>,
    is_lost: bool,
}

impl Narrowing {
    fn narrow(&mut self, table: &TermTable, term: Term) {
        self.is_lost |= self.terms.count() > MAX_TERMS;
        if self.is_lost {
            return;
        }
        let terms = &self.terms;
        let image = match (table.kind(term), table.sort(term)) {
            (Kind::Const(code), Sort::Int | Sort::Array) => {
                let value = integer::small(code).and_then(|value| i32::try_from(value).ok());
                self.is_lost |= value.is_none();
                terms.int(WIDTH, value.unwrap_or(0).into())
            }
            (_, Sort::Array) => Term::FALSE,
            (Kind::Symbol(symbol), Sort::Int) => {
                terms.resize(terms.symbol(symbol, INPUT), WIDTH, true)
            }
            (Kind::Binary(BinaryOp::Read, array, index), _) => {
                self.read(table, array, self.images[&index])
            }
            (Kind::Binary(BinaryOp::Integer(op), a, b), _) => {
                self.operation(op, self.images[&a], self.images[&b])
            }
            (kind, sort) => terms.rebuild(kind, sort, |operand| self.images[&operand]),
        };
        self.images.insert(term, image);
    }

    fn operation(&mut self, op: IntegerOp, a: Term, b: Term) -> Term {
        let terms = &self.terms;
        let test = match op {
            IntegerOp::Add => BinaryOp::AddOverflows,
            IntegerOp::Sub => BinaryOp::SubOverflows,
            IntegerOp::Mul => BinaryOp::MulOverflows,
            IntegerOp::Div => return terms.ite(terms.is_zero(b), b, terms.sdiv(a, b)),
            IntegerOp::Rem => return terms.srem(a, b),
            IntegerOp::Lt => return terms.slt(a, b),
        };
        self.conditions.push(terms.not(terms.binary(test, a, b)));
        terms.binary(test.overflowing().unwrap_or(BinaryOp::Mul), a, b)
    }

    fn read(&self, table: &TermTable, root: Term, index: Term) -> Term {
        let (terms, mut elements) = (&self.terms, FxHashMap::default());
        let done = |elements: &FxHashMap<Term, Term>, term| {
            table.sort(term) != Sort::Array || elements.contains_key(&term)
        };
        table.post_order(root, &mut elements, done, |elements, term| {
            let image = |term| self.images[&term];
            let element = match table.kind(term) {
                Kind::Symbol(symbol) => {
                    terms.resize(terms.select(array(symbol), index, INPUT), WIDTH, true)
                }
                Kind::Store(older, at, value) => {
                    terms.ite(terms.eq(image(at), index), image(value), elements[&older])
                }
                Kind::Ite(condition, a, b) => {
                    terms.ite(image(condition), elements[&a], elements[&b])
                }
                _ => image(term),
            };
            elements.insert(term, element);
        });
        elements[&root]
    }
}
