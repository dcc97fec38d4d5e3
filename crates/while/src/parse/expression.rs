//! Terms and formulas, by precedence climbing.

use super::Parser;
use super::lex::Kind;
use crate::error::Result;
use crate::syntax::{Connective, Expression, ExpressionKind as E, Operator, Quantifier, Relation};

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Iff,
    Implies,
    Or,
    And,
    Until,
    Comparison,
    Sum,
    Product,
    Unary,
}

#[derive(Clone, Copy)]
pub(super) enum Infix {
    Logical(Connective),
    Comparison(Relation),
    Arithmetic(Operator),
}

/// The operator, its level, and that of its operands.
pub(super) fn infix(kind: Kind) -> Option<(Infix, Level, Level)> {
    use Level::*;
    let compare = |relation| (Infix::Comparison(relation), Comparison, Sum);
    let add = |operator| (Infix::Arithmetic(operator), Sum, Product);
    let multiply = |operator| (Infix::Arithmetic(operator), Product, Unary);
    let Kind::Fixed(sign) = kind else { return None };
    Some(match sign {
        "<->" => (Infix::Logical(Connective::Iff), Iff, Implies),
        "->" => (Infix::Logical(Connective::Implies), Implies, Or),
        "||" => (Infix::Logical(Connective::Or), Or, And),
        "&&" => (Infix::Logical(Connective::And), And, Until),
        "=" => compare(Relation::Eq),
        "!=" => compare(Relation::Ne),
        "<" => compare(Relation::Lt),
        "<=" => compare(Relation::Le),
        ">" => compare(Relation::Gt),
        ">=" => compare(Relation::Ge),
        "+" => add(Operator::Add),
        "-" => add(Operator::Sub),
        "*" => multiply(Operator::Mul),
        "/" => multiply(Operator::Div),
        "%" => multiply(Operator::Rem),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        let expression = self.at_least(Level::Iff)?;
        if self.eat("?") { self.java_conditional(expression) } else { Ok(expression) }
    }

    pub(super) fn at_least(&mut self, lowest: Level) -> Result<Expression> {
        self.nested(|parser| {
            let mut left = parser.prefixed()?;
            loop {
                left = match infix(parser.peek().kind) {
                    Some((_, level, _)) if level >= lowest => parser.chain(left, level)?,
                    None if parser.is_at_until() && Level::Until >= lowest => parser.until(left)?,
                    _ => return Ok(left),
                };
            }
        })
    }

    /// All the operators of this level that follow `first`.
    fn chain(&mut self, first: Expression, level: Level) -> Result<Expression> {
        let (start, depth) = (first.span, self.depth);
        let (mut connective, mut operands) = (None, Vec::new());
        let (mut relations, mut operators) = (Vec::new(), Vec::new());
        while let Some((sign, _, tighter)) = infix(self.peek().kind).filter(|it| it.1 == level) {
            // A quotient cannot be regrouped, so it nests.
            if matches!(sign, Infix::Arithmetic(operator) if operator.divides()) {
                self.deepen()?;
            }
            self.next += 1;
            let operand = self.at_least(tighter)?;
            match sign {
                Infix::Comparison(relation) => relations.push((relation, operand)),
                Infix::Arithmetic(operator) => operators.push((operator, operand)),
                Infix::Logical(sign) => {
                    connective = Some(sign);
                    operands.push(operand);
                }
            }
        }
        self.depth = depth;
        let kind = match connective {
            Some(connective) => {
                E::Logical(connective, [first].into_iter().chain(operands).collect())
            }
            None if level == Level::Comparison => E::Comparison(first.into(), relations),
            None => E::Arithmetic(first.into(), operators),
        };
        Ok(Expression { kind, span: self.since(start) })
    }

    fn prefixed(&mut self) -> Result<Expression> {
        let start = self.peek().span;
        let kind = if let Some(temporal) = self.temporal_prefix()? {
            temporal
        } else if self.eat("!") {
            E::Not(self.at_least(Level::Comparison)?.into())
        } else if self.eat("-") {
            E::Negate(self.at_least(Level::Unary)?.into())
        } else if self.eat("forall") {
            self.quantified(Quantifier::Forall)?
        } else if self.eat("exists") {
            self.quantified(Quantifier::Exists)?
        } else if self.eat(r"\forall") {
            self.key_quantified(Quantifier::Forall)?
        } else if self.eat(r"\exists") {
            self.key_quantified(Quantifier::Exists)?
        } else if self.is_at(r"\if") {
            self.key_conditional()?
        } else if self.is_at("if") {
            self.conditional()?
        } else {
            return self.postfixed();
        };
        Ok(Expression { kind, span: self.since(start) })
    }

    fn quantified(&mut self, quantifier: Quantifier) -> Result<E> {
        let names = self.separated(Self::name)?;
        self.expect(":", "a quantifier is written `forall i, j : F`")?;
        Ok(E::Quantified(quantifier, names, self.expression()?.into()))
    }

    fn conditional(&mut self) -> Result<E> {
        const HELP: &str = "a conditional term is written `if F then a else b`";
        let is_operand = infix(self.previous().kind).is_some_and(|it| it.1 >= Level::Comparison);
        self.next += 1;
        let condition = self.expression()?;
        self.expect("then", HELP)?;
        let then = self.expression()?;
        self.expect("else", HELP)?;
        // A term ends where the formula around it goes on: `y = if c then 1 else 2 && F`.
        let is_term = matches!(
            then.kind,
            E::Integer(_) | E::Variable(_) | E::Element(..) | E::Negate(_) | E::Arithmetic(..)
        );
        // The `=` of a definition is no comparison.
        let level = if is_term || is_operand && self.depth > 1 { Level::Sum } else { Level::Iff };
        Ok(E::Conditional([condition, then, self.at_least(level)?].into()))
    }

    fn postfixed(&mut self) -> Result<Expression> {
        let (mut operand, depth) = (self.primary()?, self.depth);
        loop {
            let (start, opening) = (operand.span, self.peek().span);
            // `¬` is never a factorial.
            let kind = if opening.text(self.text) == "!" && self.eat("!") {
                E::Factorial(operand.into())
            } else if self.eat("[") {
                let index = self.expression()?;
                self.close("]", opening)?;
                E::Element(operand.into(), index.into())
            } else if self.is_at("@") || self.is_at(".") {
                self.member(operand)?
            } else {
                self.depth = depth;
                return Ok(operand);
            };
            self.deepen()?;
            operand = Expression { kind, span: self.since(start) };
        }
    }

    fn primary(&mut self) -> Result<Expression> {
        let start = self.peek().span;
        let kind = match self.peek().kind {
            Kind::Number => {
                let digits = self.take_as_name().text;
                E::Integer(digits.parse().expect("the lexer lets only digits through"))
            }
            Kind::Name if self.ahead(1).kind == Kind::Fixed("(") => {
                E::Apply(self.name()?, self.list(Self::expression)?)
            }
            Kind::Name => E::Variable(self.name()?),
            _ if self.eat("true") => E::Bool(true),
            _ if self.eat("false") => E::Bool(false),
            _ if self.eat("old") => E::Old(self.parenthesised()?.into()),
            Kind::Fixed("(") => self.parenthesised()?.kind,
            _ => {
                let help = "a term is a number, a variable, `a[i]`, `f(x)` or arithmetic on those";
                return Err(self.expected("a term or a formula").help(help));
            }
        };
        Ok(Expression { kind, span: self.since(start) })
    }

    fn parenthesised(&mut self) -> Result<Expression> {
        let opening = self.peek().span;
        self.expect("(", "an earlier value is written `old(e)`")?;
        let inner = self.expression()?;
        self.close(")", opening).and(Ok(inner))
    }
}
