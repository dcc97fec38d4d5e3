//! The terms that start with a backslash.

use super::convert::REAL;
use super::name::suggestion;
use super::{Moment, Parser, Result, Value, Wanted};
use crate::Span;
use crate::acsl::*;
use crate::lex::Tok;
use crate::types::TypeId;

#[rustfmt::skip]
pub(super) const NAMES: &[&str] = &[
    "\\true", "\\false", "\\null", "\\result", "\\exit_status", "\\empty", "\\old", "\\at",
    "\\valid", "\\valid_read", "\\initialized", "\\separated", "\\base_addr", "\\offset",
    "\\block_length", "\\freeable", "\\union", "\\inter", "\\subset", "\\abs", "\\min", "\\max",
    "\\sum", "\\product", "\\numof", "\\forall", "\\exists", "\\let", "\\lambda", "\\nothing",
];

#[rustfmt::skip]
const UNMODELLED: &[&str] = &[
    "fresh", "allocable", "allocation", "dangling", "object_pointer", "pointer_comparable",
    "aligned", "valid_function", "valid_index", "valid_range", "static", "register", "automatic",
    "dynamic", "unallocated", "typeof", "type", "Nil", "Cons", "nth", "length", "concat", "repeat",
    "match", "tainted", "pow", "sqrt", "ceil", "floor", "truncate", "exp", "log", "log10", "e", "pi",
    "cos", "sin", "tan", "cosh", "sinh", "tanh", "acos", "asin", "atan", "atan2", "hypot", "fmod",
    "acosh", "asinh", "atanh", "sign", "Positive", "Negative", "exact", "model", "round_error",
    "total_error", "relative_error", "round_float", "round_double", "round_quad", "is_finite",
    "is_NaN", "is_infinite", "is_plus_infinity", "is_minus_infinity", "plus_infinity",
    "minus_infinity", "NaN", "Up", "Down", "ToZero", "NearestAway", "NearestEven", "no_overflow_single",
    "no_overflow_double", "eq_float", "ne_float", "lt_float", "le_float", "gt_float", "ge_float",
    "eq_double", "ne_double", "lt_double", "le_double", "gt_double", "ge_double",
];

impl Parser<'_> {
    pub(super) fn builtin_term(&mut self) -> Result<Value> {
        let (start, word) = (self.at, self.word().to_owned());
        let span = self.bump();
        let (kind, ty) = match &word[1..] {
            "true" | "false" => (TermKind::Bool(word == "\\true"), Type::Boolean),
            "null" => (TermKind::Null, Type::C(self.program.types.pointer_to(TypeId::VOID))),
            "result" => return self.result_term(span),
            "exit_status" if self.logic.site.moment == Moment::AtExit => {
                (TermKind::ExitStatus, Type::C(TypeId::INT))
            }
            "exit_status" => return Err(self.error(span, "`\\exit_status` can be only in `exits`")),
            "empty" => return self.union(Vec::new(), span),
            "old" | "at" => return self.term_at(start, word == "\\old"),
            "valid" | "valid_read" | "initialized" => {
                let predicate = match &word[1..] {
                    "valid" => MemoryPredicate::Valid,
                    "valid_read" => MemoryPredicate::ValidRead,
                    _ => MemoryPredicate::Initialized,
                };
                let (state, regions) = (self.one_label()?, self.pointer_sets()?.concat());
                (TermKind::Memory(predicate, state, regions), Type::Boolean)
            }
            "separated" => (TermKind::Separated(self.pointer_sets()?), Type::Boolean),
            "base_addr" | "offset" | "block_length" | "freeable" => {
                self.pointer_query(&word[1..])?
            }
            "union" | "inter" | "subset" => return self.set_operation(start, &word[1..]),
            "abs" | "min" | "max" | "sum" | "product" | "numof" => {
                return self.numeric_builtin(start, &word[1..]);
            }
            name if UNMODELLED.contains(&name) => {
                if name == "match" {
                    while self.peek() != Tok::LBrace && self.peek().bracket() >= 0 {
                        self.skip_group()?;
                    }
                }
                self.skip_arguments()?;
                return Ok(self.untyped_gap(format!("`{word}`"), self.span_from(start)));
            }
            "nothing" | "from" | "with" | "in" | "ghost" => {
                return Err(self.error(span, format!("expected a term, found `{word}`")));
            }
            _ => {
                let mut error = self.error(span, format!("`{word}` is not part of ACSL"));
                error.help = suggestion(&word, NAMES.iter().copied());
                return Err(error);
            }
        };
        Ok(Value::Term(self.node(kind, ty, self.span_from(start))))
    }

    fn result_term(&mut self, span: Span) -> Result<Value> {
        let site = &self.logic.site;
        let (Some((function, _)), Moment::After | Moment::Frame) = (&site.function, site.moment)
        else {
            return Err(
                self.error(span, "`\\result` can be only in a function's `ensures` or `assigns`")
            );
        };
        let signature = self.program.types.signature(self.program[*function].ty);
        let result = signature.expect("it is a function").result;
        Ok(Value::Term(match self.logic_type_of(result) {
            Type::C(TypeId::VOID) => {
                return Err(
                    self.error(span, "this function returns `void`, so it has no `\\result`")
                );
            }
            ty @ Type::Unmodelled(what) => self.gap(what, ty, span),
            ty => self.node(TermKind::Result, ty, span),
        }))
    }

    fn pointer_sets(&mut self) -> Result<Vec<Vec<Region>>> {
        self.parenthesized(|parser| {
            parser.list(|parser| {
                let pointers = parser.term_for(Wanted::Set)?;
                parser.targets(pointers)
            })
        })
    }

    fn pointer_query(&mut self, name: &str) -> Result<(TermKind, Type)> {
        let state = self.one_label()?;
        let pointer = self.parenthesized(|parser| parser.term_for(Wanted::Value))?;
        let pointer = self.rvalue(pointer)?;
        let (kind, ty) = match name {
            "base_addr" => (
                TermKind::BaseAddress(pointer),
                Type::C(self.program.types.pointer_to(TypeId::CHAR)),
            ),
            "offset" => (TermKind::Offset(pointer), Type::Integer),
            "block_length" => (TermKind::BlockLength(state, pointer), Type::Integer),
            _ => (TermKind::Freeable(state, pointer), Type::Boolean),
        };
        match self.gap_among(&[pointer]) {
            Some(what) => Ok((TermKind::Unmodelled(what), ty)),
            None if self.pointee_of(pointer).is_none() => Err(self.unfit(pointer, "a pointer")),
            None => Ok((kind, ty)),
        }
    }

    fn set_operation(&mut self, start: u32, name: &str) -> Result<Value> {
        let is_of_places = self.logic.site.wanted == Wanted::Places && name != "subset";
        let wanted = if is_of_places { Wanted::Places } else { Wanted::Set };
        let mut sets = self.parenthesized(|parser| parser.list(|it| it.term_for(wanted)))?;
        let span = self.span_from(start);
        match (name, &sets[..]) {
            ("union", _) => self.union(sets, span),
            ("subset", [a, b]) => self.subset(a.clone(), b.clone(), span).map(Value::Term),
            ("subset", _) => Err(self.error(span, "`\\subset` takes 2 arguments")),
            _ => {
                let first = sets.remove(0);
                sets.into_iter().try_fold(first, |all, next| self.intersection(all, next, span))
            }
        }
    }

    fn numeric_builtin(&mut self, start: u32, name: &str) -> Result<Value> {
        self.expect(Tok::LParen)?;
        let mut operands = Vec::new();
        let mut lambda = None;
        loop {
            let opened =
                (0..).take_while(|&ahead| self.peek_at(ahead) == Tok::LParen).count() as u32;
            if operands.len() == 2 && self.word_at(opened) == "\\lambda" {
                self.at += opened + 1;
                lambda = Some(self.lambda(name == "numof")?);
                (0..opened).try_for_each(|_| self.expect(Tok::RParen))?;
                break;
            }
            operands.push(match self.term_for(Wanted::Value)? {
                Value::Set(_, span) => {
                    self.gap("the extremum of a set", Type::Unmodelled(REAL), span)
                }
                value => self.rvalue(value)?,
            });
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        self.expect(Tok::RParen)?;
        let span = self.span_from(start);
        operands.extend(lambda.map(|(_, body)| body));
        if let Some(what) = self.gap_among(&operands) {
            return Ok(self.untyped_gap(what, span));
        }
        for operand in &mut operands {
            *operand = self.coerce(*operand, Type::Integer)?;
        }
        Ok(Value::Term(match (name, &operands[..], lambda) {
            ("abs", [_], None) | ("min" | "max", [_, _], None) => {
                self.extremum(name, &operands, span)
            }
            (
                "sum" | "numof" | "product" | "min" | "max",
                &[low, high, body],
                Some((binder, _)),
            ) => {
                let fold = match name {
                    "product" => Fold::Product,
                    "min" => Fold::Min,
                    "max" => Fold::Max,
                    _ => Fold::Sum,
                };
                self.node(TermKind::Fold { fold, low, high, binder, body }, Type::Integer, span)
            }
            _ => {
                let wanted = match name {
                    "abs" => "one number",
                    "min" | "max" => "two numbers, or two bounds and a `\\lambda`",
                    _ => "two bounds and a `\\lambda`",
                };
                return Err(self.error(span, format!("`\\{name}` takes {wanted}")));
            }
        }))
    }

    /// Reads what follows `\lambda`. The body of one that `counts` becomes 1 or 0.
    fn lambda(&mut self, counts: bool) -> Result<(BinderId, TermId)> {
        let start = self.at;
        let binder = match self.binders()?[..] {
            [binder] if self.is_integral(self.program[binder].ty) => binder,
            _ => return Err(self.error(self.span_from(start), "expected one `integer` variable")),
        };
        self.expect(Tok::Semicolon)?;
        let body = self.binding(&[binder], |parser| parser.term_for(Wanted::Value))?;
        let mut body = self.rvalue(body)?;
        let Binder { name, ty, span } = self.program[binder];
        if counts {
            body = self.coerce(body, Type::Boolean)?;
            body = self.logic_cast(body, Type::Integer, self.program[body].span)?;
        }
        if ty == Type::Integer || self.gap_among(&[body]).is_some() {
            return Ok((binder, body));
        }
        let outer = self.binder(name, Type::Integer, span);
        let value = self.variable(outer, span);
        let value = self.logic_cast(value, ty, span)?;
        let Term { ty, span, .. } = self.program[body];
        Ok((outer, self.node(TermKind::Let(binder, value, body), ty, span)))
    }

    /// `\abs`, `\min` or `\max`. Each operand is used twice, so a large one gets a name.
    fn extremum(&mut self, name: &str, operands: &[TermId], span: Span) -> TermId {
        let mut definitions = Vec::new();
        let mut named = Vec::new();
        for &operand in operands {
            named.push(if self.shared.extents[operand.index()].is_small() {
                operand
            } else {
                let binder = self.hidden_binder("x", Type::Integer, span);
                definitions.push((binder, operand));
                self.variable(binder, self.program[operand].span)
            });
        }
        let (condition, a, b) = match named[..] {
            [a, b] => {
                let op = if name == "min" { Operator::Le } else { Operator::Ge };
                (self.logic_binary(op, a, b, span), a, b)
            }
            _ => {
                let (a, zero) = (named[0], self.int(0, span));
                let negated = self.logic_binary(Operator::Sub, zero, a, span);
                (self.logic_binary(Operator::Ge, a, zero, span), a, negated)
            }
        };
        let choice = self.node(TermKind::Conditional(condition, a, b), Type::Integer, span);
        definitions.into_iter().rfold(choice, |body, (binder, value)| {
            self.node(TermKind::Let(binder, value, body), Type::Integer, span)
        })
    }
}
