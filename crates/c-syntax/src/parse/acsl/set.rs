//! Sets, each kept as a union of comprehensions until it becomes regions or a predicate.

use super::{Parser, Result, Value, Wanted};
use crate::Span;
use crate::acsl::*;
use crate::types::TypeId;

const MAX_PARTS: usize = 10_000;

/// The values of `element`, for all values of the variables that meet the guards.
#[derive(Clone)]
pub(super) struct Part {
    variables: Vec<Variable>,
    guards: Vec<TermId>,
    /// Never a set.
    element: Value,
}

#[derive(Clone, Copy)]
struct Variable {
    binder: BinderId,
    low: Option<TermId>,
    high: Option<TermId>,
}

pub(super) fn parts(value: Value) -> Vec<Part> {
    match value {
        Value::Set(parts, _) => parts,
        element => vec![Part { variables: Vec::new(), guards: Vec::new(), element }],
    }
}

impl Parser<'_> {
    pub(super) fn range(&mut self, low: Option<TermId>, high: Option<TermId>, span: Span) -> Value {
        let binder = self.hidden_binder("i", Type::Integer, span);
        let element = Value::Term(self.variable(binder, span));
        let variables = vec![Variable { binder, low, high }];
        Value::Set(vec![Part { variables, guards: Vec::new(), element }], span)
    }

    pub(super) fn union(&self, sets: Vec<Value>, span: Span) -> Result<Value> {
        let parts: Vec<_> = sets.into_iter().flat_map(parts).collect();
        self.check_parts(parts.len(), span)?;
        Ok(Value::Set(parts, span))
    }

    fn check_parts(&self, count: usize, span: Span) -> Result<()> {
        if count > MAX_PARTS {
            return Err(self.error(span, format!("this set is a union of more than {MAX_PARTS}")));
        }
        Ok(())
    }

    pub(super) fn guarded(&self, set: Value, guard: TermId) -> Vec<Part> {
        let mut parts = parts(set);
        parts.iter_mut().for_each(|part| part.guards.insert(0, guard));
        parts
    }

    pub(super) fn comprehension(
        &self,
        of: Value,
        binders: &[BinderId],
        guard: Option<TermId>,
        span: Span,
    ) -> Value {
        let mut parts = parts(of);
        for part in &mut parts {
            let variables =
                binders.iter().map(|&binder| Variable { binder, low: None, high: None });
            part.variables.splice(..0, variables);
            part.guards.splice(..0, guard);
        }
        Value::Set(parts, span)
    }

    /// Applies an operator to a value, or to each element of a set.
    pub(super) fn lift(
        &mut self,
        value: Value,
        span: Span,
        mut apply: impl FnMut(&mut Self, Value) -> Result<Value>,
    ) -> Result<Value> {
        let Value::Set(outer, _) = value else { return apply(self, value) };
        let mut all = Vec::new();
        for Part { variables, guards, element } in outer {
            for mut part in parts(apply(self, element)?) {
                part.variables.splice(..0, variables.iter().copied());
                part.guards.splice(..0, guards.iter().copied());
                self.check_parts(all.len().max(part.variables.len()), span)?;
                all.push(part);
            }
        }
        Ok(Value::Set(all, span))
    }

    pub(super) fn lift_both(
        &mut self,
        a: Value,
        b: Value,
        span: Span,
        apply: impl Fn(&mut Self, Value, Value) -> Result<Value>,
    ) -> Result<Value> {
        self.lift(a, span, |parser, a| {
            parser.lift(b.clone(), span, |parser, b| apply(parser, a.clone(), b))
        })
    }

    /// `base[index]`. In an array, a range with no bound stops at the array's.
    pub(super) fn elements(&mut self, base: Value, index: Value, span: Span) -> Result<Value> {
        self.lift(base, span, |parser, base| {
            let mut index = index.clone();
            if let (Some(length), Value::Set(parts, _)) = (parser.length_of(&base), &mut index) {
                for part in parts {
                    if let Some(mut range) = parser.plain_range(part) {
                        range.low.get_or_insert_with(|| parser.int(0, span));
                        range.high.get_or_insert_with(|| parser.int(i128::from(length) - 1, span));
                        part.variables = vec![range];
                    }
                }
            }
            parser.lift(index, span, |parser, index| parser.element(base.clone(), index, span))
        })
    }

    fn is_variable(&self, term: TermId, binder: BinderId) -> bool {
        matches!(self.program[term].kind, TermKind::Variable(own) if own == binder)
    }

    fn plain_range(&self, part: &Part) -> Option<Variable> {
        match (&part.variables[..], &part.guards[..], &part.element) {
            (&[only], [], &Value::Term(element))
                if self.is_variable(element, only.binder)
                    && self.program[element].ty == Type::Integer =>
            {
                Some(only)
            }
            _ => None,
        }
    }

    fn bounds_on(&mut self, range: Variable, term: TermId, span: Span) -> Vec<TermId> {
        let above = range.low.map(|low| self.logic_binary(Operator::Le, low, term, span));
        let below = range.high.map(|high| self.logic_binary(Operator::Le, term, high, span));
        above.into_iter().chain(below).collect()
    }

    /// The binders of a part, and all that it says of them.
    fn domain(&mut self, part: &Part, span: Span) -> (Vec<BinderId>, Vec<TermId>) {
        let mut conditions = Vec::new();
        for &range in &part.variables {
            let variable = self.variable(range.binder, span);
            conditions.append(&mut self.bounds_on(range, variable, span));
        }
        conditions.extend(&part.guards);
        (part.variables.iter().map(|variable| variable.binder).collect(), conditions)
    }

    /// `value \in set`.
    pub(super) fn membership(&mut self, value: Value, set: Value, span: Span) -> Result<TermId> {
        let value = self.rvalue(value)?;
        let mut cases = Vec::new();
        for part in parts(set) {
            cases.push(if let Some(range) = self.plain_range(&part) {
                let value = self.coerce(value, Type::Integer)?;
                let bounds = self.bounds_on(range, value, span);
                self.joined(Operator::And, &bounds, span)
            } else {
                let (binders, mut conditions) = self.domain(&part, span);
                conditions.push(self.comparison(
                    Operator::Eq,
                    Value::Term(value),
                    part.element,
                    span,
                )?);
                let body = self.joined(Operator::And, &conditions, span);
                self.quantified(Quantifier::Exists, binders, body, span)
            });
            self.check_extent()?;
        }
        Ok(self.joined(Operator::Or, &cases, span))
    }

    pub(super) fn subset(&mut self, small: Value, large: Value, span: Span) -> Result<TermId> {
        let mut all = Vec::new();
        for part in parts(small) {
            let (binders, conditions) = self.domain(&part, span);
            let mut body = self.membership(part.element, large.clone(), span)?;
            if !conditions.is_empty() {
                let within = self.joined(Operator::And, &conditions, span);
                body = self.logic_binary(Operator::Implies, within, body, span);
            }
            all.push(self.quantified(Quantifier::Forall, binders, body, span));
        }
        Ok(self.joined(Operator::And, &all, span))
    }

    pub(super) fn intersection(&mut self, a: Value, b: Value, span: Span) -> Result<Value> {
        // Locations are the same if their addresses are, whatever they hold.
        let is_of_places = self.logic.site.wanted == Wanted::Places;
        let key = |parser: &mut Self, value| match is_of_places {
            true => parser.address_of_value(value, span),
            false => Ok(value),
        };
        let b = self.lift(b, span, key)?;
        let mut parts = parts(a);
        for part in &mut parts {
            let element = key(self, part.element.clone())?;
            part.guards.push(self.membership(element, b.clone(), span)?);
        }
        Ok(Value::Set(parts, span))
    }

    /// The regions of a set of places, each with the state that it names.
    pub(super) fn regions(&mut self, places: Value) -> Result<Vec<(State, Region)>> {
        let span = self.span_of(&places);
        let mut regions = Vec::new();
        for mut part in parts(places) {
            let unmodelled =
                part.variables.iter().find_map(|it| match self.program[it.binder].ty {
                    Type::Unmodelled(what) => Some(what.to_owned()),
                    _ => None,
                });
            let (mut place, state) = match part.element {
                Value::Place(place, state) if unmodelled.is_none() => (place, state),
                Value::Term(term) | Value::Place(term, _) => {
                    let what = unmodelled.or_else(|| self.gap_among(&[term]));
                    let what =
                        what.ok_or_else(|| self.error(span, "expected a location, found a value"))?;
                    (part.variables, part.guards) = (Vec::new(), Vec::new());
                    (self.gap(what, Type::C(TypeId::CHAR), span), self.current_state())
                }
                Value::Set(..) => unreachable!("an element is no set"),
            };
            let stride = self.stride(self.place_type(place), span)?;
            if stride.is_none() {
                place = self.gap("an array of unknown length", Type::C(TypeId::CHAR), span);
            }
            let count = self.make_contiguous(&mut part, &mut place, span);
            let (binders, conditions) = self.domain(&part, span);
            let guard =
                (!conditions.is_empty()).then(|| self.joined(Operator::And, &conditions, span));
            regions.push((
                state,
                Region { binders, guard, place, stride: stride.unwrap_or(1), count, span },
            ));
        }
        Ok(regions)
    }

    /// If the part is `p[low..high]`, makes it `p[low]` and gives the count.
    fn make_contiguous(
        &mut self,
        part: &mut Part,
        place: &mut TermId,
        span: Span,
    ) -> Option<TermId> {
        let TermKind::Deref(address) = self.program[*place].kind else { return None };
        let TermKind::Advance { pointer, index, stride } = self.program[address].kind else {
            return None;
        };
        let &Variable { binder, low: Some(low), high: Some(high) } = part.variables.last()? else {
            return None;
        };
        let others = self.subterms(part.guards.iter().copied().chain([pointer]));
        if !self.is_variable(index, binder) || others.iter().any(|&it| self.is_variable(it, binder))
        {
            return None;
        }
        part.variables.pop();
        let from_zero = matches!(self.program[low].kind, TermKind::Int(0));
        let first = TermKind::Advance { pointer, index: low, stride };
        let first =
            if from_zero { pointer } else { self.node(first, self.program[address].ty, span) };
        *place = self.node(TermKind::Deref(first), self.program[*place].ty, span);
        let end = match self.program[high].kind {
            TermKind::Binary(Operator::Sub, end, one)
                if matches!(self.program[one].kind, TermKind::Int(1)) =>
            {
                end
            }
            TermKind::Int(last) if last < i128::MAX => self.int(last + 1, span),
            _ => {
                let one = self.int(1, span);
                self.logic_binary(Operator::Add, high, one, span)
            }
        };
        Some(if from_zero { end } else { self.logic_binary(Operator::Sub, end, low, span) })
    }

    /// The regions that a set of pointers points to.
    pub(super) fn targets(&mut self, pointers: Value) -> Result<Vec<Region>> {
        let span = self.span_of(&pointers);
        let places = self.lift(pointers, span, |parser, pointer| parser.target(pointer, span))?;
        Ok(self.regions(places)?.into_iter().map(|(_, region)| region).collect())
    }
}
