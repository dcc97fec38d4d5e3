//! The state of a set of executions at one place.

use std::collections::BTreeMap;

use quod_ir::VariableId;
use quod_logic::{Sort, Term, Terms};

use super::ranges::{Range, Ranges};

/// Where a procedure's result is kept until its call is over.
pub const RESULT: VariableId = VariableId(u32::MAX);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value {
    /// A Boolean, an array, an integer, or an integer that is congruent to the bits or the offset.
    pub term: Term,
    /// For a pointer.
    pub object: Option<Term>,
}

#[derive(Clone)]
pub struct State<'a> {
    /// Conjuncts, the oldest first.
    pub guard: Vec<Term>,
    pub ranges: Ranges<'a>,
    /// The globals, and the locals of all active calls. One that is not here is zero.
    pub variables: BTreeMap<VariableId, Value>,
    /// The node of its memory.
    pub memory: usize,
}

impl From<Term> for Value {
    fn from(term: Term) -> Value {
        Value { term, object: None }
    }
}

impl Value {
    pub fn pointer(object: Term, offset: Term) -> Value {
        Value { term: offset, object: Some(object) }
    }

    pub fn zero(terms: &Terms, sort: Sort) -> Value {
        let term = terms.constant(modelled(sort), 0);
        Value { term, object: sort.is_pointer().then_some(term) }
    }

    pub fn choice(terms: &Terms, condition: Term, a: Value, b: Value) -> Value {
        let object = a.object.zip(b.object).map(|(a, b)| terms.ite(condition, a, b));
        Value { term: terms.ite(condition, a.term, b.term), object }
    }

    pub fn object(self, terms: &Terms) -> Term {
        self.object.unwrap_or_else(|| terms.integer(0))
    }
}

/// The sort of the term that stands for a value of `sort`.
pub fn modelled(sort: Sort) -> Sort {
    if matches!(sort, Sort::Bits(_) | Sort::Pointer(_)) { Sort::Int } else { sort }
}

impl<'a> State<'a> {
    pub fn terms(&self) -> &'a Terms {
        &self.ranges.symbols.terms
    }

    pub fn guard(&self) -> Term {
        self.terms().all(self.guard.iter().copied())
    }

    pub fn get(&self, variable: VariableId, sort: Sort) -> Value {
        self.variables.get(&variable).copied().unwrap_or_else(|| Value::zero(self.terms(), sort))
    }

    /// Gives whether some execution may be left.
    #[must_use]
    pub fn restrict(&mut self, condition: Term) -> bool {
        self.guard.extend((condition != Term::TRUE).then_some(condition));
        condition != Term::FALSE
    }

    /// The executions of both, which must have none in common. Gives the condition that picks these.
    pub fn join(&mut self, other: &State<'a>) -> Term {
        let terms = self.terms();
        let shared = self.guard.iter().zip(&other.guard).take_while(|(a, b)| a == b).count();
        let ours = self.guard.split_off(shared);
        let theirs = &other.guard[shared..];
        let [all_ours, all_theirs] = [&ours[..], theirs].map(|it| terms.all(it.iter().copied()));
        let selector = match (ours.first(), theirs.first()) {
            (Some(&a), Some(&b)) if terms.are_opposite(a, b) => a,
            _ => all_ours,
        };
        self.guard.extend(Some(terms.or(all_ours, all_theirs)).filter(|&it| it != Term::TRUE));
        let zero = |like: Value| {
            let sort = if like.object.is_some() { Sort::Pointer(1) } else { terms.sort(like.term) };
            Value::zero(terms, sort)
        };
        for (&variable, &theirs) in &other.variables {
            self.variables.entry(variable).or_insert_with(|| zero(theirs));
        }
        let mut joined: Vec<(Term, Option<Range>)> = Vec::new();
        for (variable, value) in &mut self.variables {
            let theirs = other.variables.get(variable).copied().unwrap_or_else(|| zero(*value));
            let ours = std::mem::replace(value, Value::choice(terms, selector, *value, theirs));
            if ours.term != theirs.term && terms.sort(ours.term) == Sort::Int {
                let ranges = self.ranges.of(ours.term).zip(other.ranges.of(theirs.term));
                joined.push((value.term, ranges.map(|(a, b)| a.hull(&b))));
            }
        }
        self.ranges.join(&other.ranges);
        joined.into_iter().for_each(|(term, range)| _ = self.ranges.learn(term, range));
        selector
    }
}
