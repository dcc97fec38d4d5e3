//! The types of operators.

use super::{Parser, Result, Value};
use crate::Span;
use crate::acsl::*;
use crate::lex::Tok;

impl Parser<'_> {
    pub(super) fn negation(&mut self, operand: TermId, span: Span) -> TermId {
        self.node(TermKind::Not(operand), Type::Boolean, span)
    }

    /// `+`, `-` or `~`.
    pub(super) fn sign(&mut self, operator: Tok, operand: Value, span: Span) -> Result<Value> {
        let operand = self.rvalue(operand)?;
        if let Some(what) = self.gap_among(&[operand]) {
            return Ok(self.untyped_gap(what, span));
        }
        let operand = self.coerce(operand, Type::Integer)?;
        let from = -i128::from(operator == Tok::Tilde);
        Ok(Value::Term(match self.program[operand].kind {
            _ if operator == Tok::Plus => operand,
            TermKind::Int(value) if value != i128::MIN => self.int(from - value, span),
            _ => {
                let from = self.int(from, span);
                self.logic_binary(Operator::Sub, from, operand, span)
            }
        }))
    }

    pub(super) fn connective(
        &mut self,
        op: Operator,
        a: Value,
        b: Value,
        span: Span,
    ) -> Result<Value> {
        let (a, b) = (self.converted(a, Type::Boolean)?, self.converted(b, Type::Boolean)?);
        Ok(Value::Term(self.logic_binary(op, a, b, span)))
    }

    pub(super) fn arithmetic(
        &mut self,
        op: Operator,
        a: Value,
        b: Value,
        span: Span,
    ) -> Result<Value> {
        let (a, b) = (self.rvalue(a)?, self.rvalue(b)?);
        if let Some(what) = self.gap_among(&[a, b]) {
            return Ok(self.untyped_gap(what, span));
        }
        let are_boolean = [a, b].iter().all(|&term| self.program[term].ty == Type::Boolean);
        Ok(Value::Term(match (op, self.pointee_of(a), self.pointee_of(b)) {
            (Operator::Add, Some(_), _) => self.advanced(a, b, span)?,
            (Operator::Add, _, Some(_)) => self.advanced(b, a, span)?,
            (Operator::Sub, Some(_), None) => {
                let back = self.sign(Tok::Minus, Value::Term(b), self.program[b].span)?;
                let back = self.rvalue(back)?;
                self.advanced(a, back, span)?
            }
            (Operator::Sub, Some(pointee), Some(_)) => {
                let (left, right) = self.unified(a, b, span)?;
                let kind = match self.stride(pointee, span)? {
                    Some(stride @ 1..) => TermKind::Difference { left, right, stride },
                    _ => TermKind::Unmodelled("a difference of pointers with no fixed step".into()),
                };
                self.node(kind, Type::Integer, span)
            }
            (Operator::BitAnd, ..) if are_boolean => self.logic_binary(Operator::And, a, b, span),
            (Operator::BitOr, ..) if are_boolean => self.logic_binary(Operator::Or, a, b, span),
            (Operator::BitXor, ..) if are_boolean => self.logic_binary(Operator::Ne, a, b, span),
            _ => {
                let (a, b) = (self.coerce(a, Type::Integer)?, self.coerce(b, Type::Integer)?);
                self.logic_binary(op, a, b, span)
            }
        }))
    }

    pub(super) fn comparison(
        &mut self,
        op: Operator,
        a: Value,
        b: Value,
        span: Span,
    ) -> Result<TermId> {
        let is_ordering = !matches!(op, Operator::Eq | Operator::Ne);
        if !is_ordering && let Some(equal) = self.equality_of_parts(&a, &b, span)? {
            return Ok(if op == Operator::Eq { equal } else { self.negation(equal, span) });
        }
        let (a, b) = (self.rvalue(a)?, self.rvalue(b)?);
        if let Some(what) = self.gap_among(&[a, b]) {
            return Ok(self.gap(what, Type::Boolean, span));
        }
        let (mut a, mut b) = self.unified(a, b, span)?;
        if self.is_integral(self.program[a].ty) || is_ordering && self.pointee_of(a).is_none() {
            (a, b) = (self.coerce(a, Type::Integer)?, self.coerce(b, Type::Integer)?);
        }
        Ok(self.logic_binary(op, a, b, span))
    }

    /// Sets, arrays and structures are equal if their parts are. `None` for other values.
    fn equality_of_parts(&mut self, a: &Value, b: &Value, span: Span) -> Result<Option<TermId>> {
        let (
            &(Value::Term(left) | Value::Place(left, _)),
            &(Value::Term(right) | Value::Place(right, _)),
        ) = (a, b)
        else {
            let both = [
                self.subset(a.clone(), b.clone(), span)?,
                self.subset(b.clone(), a.clone(), span)?,
            ];
            return Ok(Some(self.joined(Operator::And, &both, span)));
        };
        let (Some(left), Some(right)) = (self.c_type(left), self.c_type(right)) else {
            return Ok(None);
        };
        let types = &self.program.types;
        if types.is_array(left) && types.is_array(right) {
            return self.nested(|parser| parser.equality_of_arrays(a, b, span)).map(Some);
        }
        let Some(record) = types.as_record(left).filter(|_| self.is_same_type(left, right)) else {
            return Ok(None);
        };
        if record.is_union {
            return Ok(Some(self.gap("equality of unions", Type::Boolean, span)));
        }
        let mut equal = Vec::new();
        for (index, field) in (0..).zip(record.fields.clone()) {
            let a = self.field(a.clone(), index, field, span);
            let b = self.field(b.clone(), index, field, span);
            equal.push(self.nested(|parser| parser.comparison(Operator::Eq, a, b, span))?);
            self.check_extent()?;
        }
        self.require_complete(left, span)?;
        Ok(Some(self.joined(Operator::And, &equal, span)))
    }

    fn equality_of_arrays(&mut self, a: &Value, b: &Value, span: Span) -> Result<TermId> {
        let (Some(length), Some(other)) = (self.length_of(a), self.length_of(b)) else {
            return Ok(self.gap("equality of arrays of unknown length", Type::Boolean, span));
        };
        if length != other {
            let message = format!("arrays of {length} and {other} elements cannot be compared");
            return Err(self.error_with_help(span, message, "to compare addresses, write `&a[0]`"));
        }
        let binder = self.hidden_binder("i", Type::Integer, span);
        let index = self.variable(binder, span);
        let a = self.element(a.clone(), Value::Term(index), span)?;
        let b = self.element(b.clone(), Value::Term(index), span)?;
        let equal = self.comparison(Operator::Eq, a, b, span)?;
        let (zero, length) = (self.int(0, span), self.int(length.into(), span));
        let above = self.logic_binary(Operator::Le, zero, index, span);
        let below = self.logic_binary(Operator::Lt, index, length, span);
        let within = self.logic_binary(Operator::And, above, below, span);
        let body = self.logic_binary(Operator::Implies, within, equal, span);
        Ok(self.quantified(Quantifier::Forall, vec![binder], body, span))
    }

    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        binders: Vec<BinderId>,
        body: TermId,
        span: Span,
    ) -> TermId {
        let unmodelled = binders.iter().find_map(|&binder| match self.program[binder].ty {
            Type::Unmodelled(what) => Some(what),
            _ => None,
        });
        match unmodelled {
            Some(what) => self.gap(what, Type::Boolean, span),
            None if binders.is_empty() => body,
            None => self.node(TermKind::Quantified(quantifier, binders, body), Type::Boolean, span),
        }
    }

    pub(super) fn selection(
        &mut self,
        condition: TermId,
        a: Value,
        b: Value,
        span: Span,
    ) -> Result<Value> {
        if matches!((&a, &b), (Value::Set(..), _) | (_, Value::Set(..))) {
            let otherwise = self.negation(condition, span);
            let mut parts = self.guarded(a, condition);
            parts.append(&mut self.guarded(b, otherwise));
            return Ok(Value::Set(parts, span));
        }
        let (a, b) = (self.rvalue(a)?, self.rvalue(b)?);
        let is_predicate = [a, b].iter().any(|&term| self.program[term].ty == Type::Boolean);
        let (a, b) = match self.gap_among(&[a, b]) {
            _ if is_predicate => (self.coerce(a, Type::Boolean)?, self.coerce(b, Type::Boolean)?),
            Some(what) => return Ok(self.untyped_gap(what, span)),
            None => self.unified(a, b, span)?,
        };
        Ok(Value::Term(self.node(TermKind::Conditional(condition, a, b), self.program[a].ty, span)))
    }
}
