//! Walks over terms, and terms with their symbols replaced.

use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term, TermTable, Terms, UnaryOp};
use rustc_hash::FxHashMap;

/// It keeps its results, so terms that share operands are rebuilt once. The side of a choice or a
/// connective that a constant rules out is not visited.
pub struct Substitution<'a> {
    terms: &'a Terms,
    values: FxHashMap<Symbol, Term>,
    results: FxHashMap<Term, Term>,
}

impl<'a> Substitution<'a> {
    pub fn new(terms: &'a Terms, values: impl IntoIterator<Item = (Symbol, Term)>) -> Self {
        Self { terms, values: values.into_iter().collect(), results: FxHashMap::default() }
    }

    pub fn apply(&mut self, root: Term) -> Term {
        let Self { terms, values, results } = self;
        let shape = |term| (terms.kind(term), terms.sort(term));
        rebuild(terms, shape, root, results, |symbol| values.get(&symbol).copied())
    }
}

/// A term of another table, in `terms`. A symbol with no `value` stays.
pub fn import(
    terms: &Terms,
    table: &TermTable,
    root: Term,
    value: impl FnMut(Symbol) -> Option<Term>,
) -> Term {
    let shape = |term| (table.kind(term), table.sort(term));
    rebuild(terms, shape, root, &mut FxHashMap::default(), value)
}

fn rebuild(
    terms: &Terms,
    shape: impl Fn(Term) -> (Kind, Sort),
    root: Term,
    results: &mut FxHashMap<Term, Term>,
    mut value: impl FnMut(Symbol) -> Option<Term>,
) -> Term {
    let mut pending = vec![root];
    while let Some(&term) = pending.last() {
        if results.contains_key(&term) {
            pending.pop();
            continue;
        }
        let (kind, sort) = shape(term);
        let result_of = |operand: Term| results.get(&operand).copied().ok_or(operand);
        let result = match kind {
            Kind::Symbol(symbol) => Ok(value(symbol).unwrap_or_else(|| terms.raw(kind, sort))),
            Kind::Ite(condition, then, _) if result_of(condition) == Ok(Term::TRUE) => {
                result_of(then)
            }
            Kind::Ite(condition, _, otherwise) if result_of(condition) == Ok(Term::FALSE) => {
                result_of(otherwise)
            }
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), first, _)
                if result_of(first) == Ok(Term::from(op == BinaryOp::Or)) =>
            {
                result_of(first)
            }
            _ => match kind.operands().find(|operand| !results.contains_key(operand)) {
                Some(operand) => Err(operand),
                None => Ok(terms.rebuild(kind, sort, |operand| results[&operand])),
            },
        };
        match result {
            Ok(result) => _ = results.insert(term, result),
            Err(operand) => pending.push(operand),
        }
    }
    results[&root]
}

/// Gives `root` and each term under it a result, operands first.
pub fn fold<T>(
    terms: &Terms,
    root: Term,
    results: &mut FxHashMap<Term, T>,
    mut result: impl FnMut(Term, &FxHashMap<Term, T>) -> T,
) {
    let mut pending = vec![root];
    while let Some(&term) = pending.last() {
        if let Some(operand) = terms.kind(term).operands().find(|it| !results.contains_key(it)) {
            pending.push(operand);
            continue;
        }
        pending.pop();
        if !results.contains_key(&term) {
            let value = result(term, results);
            results.insert(term, value);
        }
    }
}

/// Whether it is a Boolean operator on Booleans.
pub fn is_connective(terms: &Terms, term: Term) -> bool {
    terms.sort(term) == Sort::Bool
        && matches!(
            terms.kind(term),
            Kind::Unary(UnaryOp::Not, _)
                | Kind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..)
                | Kind::Ite(..)
        )
}
