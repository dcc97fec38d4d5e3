//! The grammar of terms and predicates, which are one.

use super::{Bound, Parser, Result, Value, Wanted};
use crate::acsl::*;
use crate::comments::is_binder;
use crate::lex::Tok;
use crate::{Name, Span};

const RELATION: u8 = 11;

/// The precedence of an operator, and what it does if that is an `Operator`.
fn infix(token: Tok) -> Option<(u8, Option<Operator>)> {
    use Operator::*;
    let (precedence, operator) = match token {
        Tok::Iff => (1, Eq),
        Tok::Implies => (2, Implies),
        Tok::PipePipe => (3, Or),
        Tok::CaretCaret => (4, Ne),
        Tok::AmpAmp => (5, And),
        Tok::BitIff => return Some((6, None)),
        Tok::BitImplies => return Some((7, None)),
        Tok::Pipe => (8, BitOr),
        Tok::Caret => (9, BitXor),
        Tok::Repeat => return Some((9, None)),
        Tok::Amp => (10, BitAnd),
        Tok::EqEq => (RELATION, Eq),
        Tok::Ne => (RELATION, Ne),
        Tok::Lt => (RELATION, Lt),
        Tok::Le => (RELATION, Le),
        Tok::Gt => (RELATION, Gt),
        Tok::Ge => (RELATION, Ge),
        Tok::Shl => (12, Shl),
        Tok::Shr => (12, Shr),
        Tok::Plus => (13, Add),
        Tok::Minus => (13, Sub),
        Tok::Star => (14, Mul),
        Tok::Slash => (14, Div),
        Tok::Percent => (14, Rem),
        _ => return None,
    };
    Some((precedence, Some(operator)))
}

impl Parser<'_> {
    pub(super) fn term_as(&mut self, ty: Type) -> Result<TermId> {
        let value = self.term_for(Wanted::Value)?;
        self.converted(value, ty)
    }

    pub(super) fn predicate(&mut self) -> Result<TermId> {
        let predicate = self.term_as(Type::Boolean)?;
        if self.peek() == Tok::Assign {
            let message = "an annotation cannot assign".into();
            return Err(self.error_with_help(self.here(), message, "to compare, write `==`"));
        }
        Ok(predicate)
    }

    pub(super) fn term_for(&mut self, wanted: Wanted) -> Result<Value> {
        let outer = std::mem::replace(&mut self.logic.site.wanted, wanted);
        let value = if wanted == Wanted::Value { self.term() } else { self.term_or_range() };
        self.logic.site.wanted = outer;
        value
    }

    /// Reads `name:` any number of times.
    pub(super) fn names(&mut self) -> Vec<Name> {
        let mut names = Vec::new();
        while (self.peek().is_word() || self.peek() == Tok::String)
            && self.peek_at(1) == Tok::Colon
            && !self.at_qualified_name()
        {
            let name = self.program[self.token().name].trim_matches('"').to_owned();
            names.push(self.program.names.intern(name.as_bytes()));
            self.at += 2;
        }
        names
    }

    pub(super) fn term(&mut self) -> Result<Value> {
        self.names();
        self.nested(Self::ternary)
    }

    pub(super) fn term_or_range(&mut self) -> Result<Value> {
        let start = self.at;
        let low = (self.peek() != Tok::DotDot).then(|| self.term()).transpose()?;
        let low = match low {
            Some(value) if self.peek() != Tok::DotDot => return Ok(value),
            low => low.map(|low| self.converted(low, Type::Integer)).transpose()?,
        };
        self.bump();
        let is_open =
            self.peek().bracket() < 0 || matches!(self.peek(), Tok::Comma | Tok::Semicolon);
        let high = (!is_open).then(|| self.term_as(Type::Integer)).transpose()?;
        Ok(self.range(low, high, self.span_from(start)))
    }

    fn ternary(&mut self) -> Result<Value> {
        let start = self.at;
        let condition = self.operators(1)?;
        if !self.eat(Tok::Question) {
            return Ok(condition);
        }
        let condition = self.converted(condition, Type::Boolean)?;
        let then = self.nested(Self::ternary)?;
        self.expect(Tok::Colon)?;
        let otherwise = self.nested(Self::ternary)?;
        self.selection(condition, then, otherwise, self.span_from(start))
    }

    /// Reads operands joined by operators of at least this precedence.
    fn operators(&mut self, least: u8) -> Result<Value> {
        let start = self.at;
        let mut left = self.operand()?;
        loop {
            self.check_extent()?;
            if least <= RELATION && self.eat_word("\\in") {
                let set = self.operators(RELATION + 1)?;
                left = Value::Term(self.membership(left, set, self.span_from(start))?);
                continue;
            }
            let token = self.peek();
            let Some((precedence, operator)) = infix(token).filter(|found| found.0 >= least) else {
                return Ok(left);
            };
            if token == Tok::Pipe && self.at_logic_type(1) {
                return Ok(left);
            } else if precedence == RELATION {
                left = Value::Term(self.comparisons(start, left)?);
                continue;
            }
            self.bump();
            let right = match token {
                Tok::Implies | Tok::BitImplies => self.nested(|it| it.operators(precedence))?,
                _ => self.operators(precedence + 1)?,
            };
            let span = self.span_from(start);
            left = match (token, operator) {
                (_, Some(op)) if precedence <= 5 => self.connective(op, left, right, span)?,
                (_, Some(op)) => {
                    self.lift_both(left, right, span, |it, a, b| it.arithmetic(op, a, b, span))?
                }
                (Tok::Repeat, _) => self.untyped_gap("lists", span),
                _ => {
                    let op = if token == Tok::BitIff { Operator::BitXor } else { Operator::BitOr };
                    let left = self.sign(Tok::Tilde, left, span)?;
                    self.arithmetic(op, left, right, span)?
                }
            };
        }
    }

    /// Reads the rest of `a < b <= c`, which is `a < b && b <= c`.
    fn comparisons(&mut self, first: u32, mut left: Value) -> Result<TermId> {
        let (mut start, mut chain) = (first, None);
        let (mut rises, mut falls, mut differs) = (false, false, false);
        while let Some((RELATION, Some(op))) = infix(self.peek()) {
            rises |= matches!(op, Operator::Lt | Operator::Le);
            falls |= matches!(op, Operator::Gt | Operator::Ge);
            differs |= op == Operator::Ne;
            if rises && falls || differs && chain.is_some() {
                let message = "the comparisons of a chain must all go one way, with no `!=`".into();
                return Err(self.error_with_help(
                    self.here(),
                    message,
                    "join them with `&&`, or add brackets",
                ));
            }
            self.bump();
            let next = self.at;
            let right = self.operators(RELATION + 1)?;
            let link = self.comparison(op, left, right.clone(), self.span_from(start))?;
            chain = Some(match chain {
                Some(earlier) => {
                    self.logic_binary(Operator::And, earlier, link, self.span_from(first))
                }
                None => link,
            });
            self.check_extent()?;
            (start, left) = (next, right);
        }
        Ok(chain.expect("a comparison was next"))
    }

    pub(super) fn operand(&mut self) -> Result<Value> {
        let (start, operator) = (self.at, self.peek());
        match operator {
            Tok::Builtin if is_binder(self.word()) => return self.nested(Self::binder_term),
            Tok::LParen if self.at_logic_type(1) => return self.nested(Self::cast_term),
            Tok::Amp | Tok::Star | Tok::Plus | Tok::Minus | Tok::Tilde | Tok::Bang => {}
            _ => {
                let atom = self.atom()?;
                return self.selectors(start, atom);
            }
        }
        self.bump();
        let operand = self.nested(Self::operand)?;
        let span = self.span_from(start);
        self.lift(operand, span, |parser, operand| match operator {
            Tok::Amp => parser.address_of_value(operand, span),
            Tok::Star => parser.target(operand, span),
            Tok::Bang => {
                let operand = parser.converted(operand, Type::Boolean)?;
                Ok(Value::Term(parser.negation(operand, span)))
            }
            _ => parser.sign(operator, operand, span),
        })
    }

    fn cast_term(&mut self) -> Result<Value> {
        let start = self.at;
        let ty = self.parenthesized(Self::cast_type)?;
        let operand = self.operand()?;
        let span = self.span_from(start);
        self.lift(operand, span, |parser, operand| {
            let operand = parser.rvalue(operand)?;
            parser.logic_cast(operand, ty, span).map(Value::Term)
        })
    }

    fn selectors(&mut self, start: u32, mut value: Value) -> Result<Value> {
        loop {
            self.check_extent()?;
            let selector = self.peek();
            if !matches!(selector, Tok::LBracket | Tok::Dot | Tok::Arrow) {
                return Ok(value);
            }
            self.bump();
            value = if selector == Tok::LBracket {
                let index = self.term_for(Wanted::Set)?;
                self.expect(Tok::RBracket)?;
                self.elements(value, index, self.span_from(start))?
            } else {
                let (name, span) = (self.identifier()?, self.span_from(start));
                self.lift(value, span, |parser, mut base| {
                    if selector == Tok::Arrow {
                        base = parser.target(base, span)?;
                    }
                    parser.named_member(base, name, span)
                })?
            };
        }
    }

    fn binder_term(&mut self) -> Result<Value> {
        let start = self.at;
        let quantifier = match self.word() {
            "\\let" => return self.let_term(),
            "\\forall" => Some(Quantifier::Forall),
            "\\exists" => Some(Quantifier::Exists),
            _ => None,
        };
        self.bump();
        let binders = self.binders()?;
        self.expect(Tok::Semicolon)?;
        let Some(quantifier) = quantifier else {
            self.binding(&binders, Self::term)?;
            return Ok(self.untyped_gap("`\\lambda`", self.span_from(start)));
        };
        let body = self.binding(&binders, |parser| parser.term_as(Type::Boolean))?;
        Ok(Value::Term(self.quantified(quantifier, binders, body, self.span_from(start))))
    }

    fn let_term(&mut self) -> Result<Value> {
        let start = self.at;
        self.bump();
        let names: Vec<(Name, Span)> = match self.peek() {
            Tok::LParen => self.parenthesized(|parser| parser.list(Self::identifier))?,
            _ => vec![self.identifier()?],
        };
        self.expect(Tok::Assign)?;
        let (value_start, value) = (self.at, self.term_or_range()?);
        self.expect(Tok::Semicolon)?;
        let mut definition = None;
        let bound = match value {
            Value::Set(..) => Bound::Set { start: value_start, state: self.current_state() },
            Value::Place(place, _) if !self.program.types.is_scalar(self.place_type(place)) => {
                Bound::Alias(value)
            }
            _ => {
                let term = self.rvalue(value)?;
                if self.logic.site.wanted != Wanted::Value || self.gap_among(&[term]).is_some() {
                    Bound::Alias(Value::Term(term))
                } else {
                    let binder = self.binder(names[0].0, self.program[term].ty, names[0].1);
                    definition = Some((binder, term));
                    Bound::Variable(binder)
                }
            }
        };
        let outer = self.logic.site.bound.len();
        self.logic.site.bound.extend(names.iter().map(|name| (name.0, bound.clone())));
        let body = self.term()?;
        self.logic.site.bound.truncate(outer);
        let (Some((binder, value)), span) = (definition, self.span_from(start)) else {
            return Ok(body);
        };
        if let Value::Set(..) = body {
            return Ok(self.untyped_gap("a set under `\\let`", span));
        }
        let body = self.rvalue(body)?;
        Ok(match self.gap_among(&[body]) {
            Some(what) => self.untyped_gap(what, span),
            None => Value::Term(self.node(
                TermKind::Let(binder, value, body),
                self.program[body].ty,
                span,
            )),
        })
    }
}
