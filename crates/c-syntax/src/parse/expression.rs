//! Operators, from the comma down to postfix ones. What is read may be a place or a value.

use super::{Context, Parser, Result};
use crate::MAX_CHAIN;
use crate::lex::Tok;
use crate::tree::*;
use crate::types::TypeId;

enum Infix {
    Binary(BinaryOp),
    And,
    Or,
}

/// An operator and its precedence.
fn infix(token: Tok) -> Option<(Infix, u8)> {
    use BinaryOp::*;
    let (op, precedence) = match token {
        Tok::PipePipe => return Some((Infix::Or, 1)),
        Tok::AmpAmp => return Some((Infix::And, 2)),
        Tok::Pipe => (BitOr, 3),
        Tok::Caret => (BitXor, 4),
        Tok::Amp => (BitAnd, 5),
        Tok::EqEq => (Eq, 6),
        Tok::Ne => (Ne, 6),
        Tok::Lt => (Lt, 7),
        Tok::Le => (Le, 7),
        Tok::Gt => (Gt, 7),
        Tok::Ge => (Ge, 7),
        Tok::Shl => (Shl, 8),
        Tok::Shr => (Shr, 8),
        Tok::Plus => (Add, 9),
        Tok::Minus => (Sub, 9),
        Tok::Star => (Mul, 10),
        Tok::Slash => (Div, 10),
        Tok::Percent => (Rem, 10),
        _ => return None,
    };
    Some((Infix::Binary(op), precedence))
}

fn compound_assignment(token: Tok) -> Option<BinaryOp> {
    Some(match token {
        Tok::StarAssign => BinaryOp::Mul,
        Tok::SlashAssign => BinaryOp::Div,
        Tok::PercentAssign => BinaryOp::Rem,
        Tok::PlusAssign => BinaryOp::Add,
        Tok::MinusAssign => BinaryOp::Sub,
        Tok::ShlAssign => BinaryOp::Shl,
        Tok::ShrAssign => BinaryOp::Shr,
        Tok::AmpAssign => BinaryOp::BitAnd,
        Tok::CaretAssign => BinaryOp::BitXor,
        Tok::PipeAssign => BinaryOp::BitOr,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression_value(&mut self) -> Result<ExprId> {
        let expr = self.expression()?;
        self.value(expr)
    }

    pub(super) fn assignment_value(&mut self) -> Result<ExprId> {
        let expr = self.assignment()?;
        self.value(expr)
    }

    /// Reads the integer constant that `what` needs.
    pub(super) fn constant_expression(&mut self, what: &str) -> Result<i128> {
        let expr = self.conditional()?;
        let value = self.value(expr)?;
        self.required_constant(value, what)
    }

    fn check_height(&self, expr: ExprId) -> Result<()> {
        if self.height(expr) > MAX_CHAIN { Err(self.too_long()) } else { Ok(()) }
    }

    pub(super) fn expression(&mut self) -> Result<ExprId> {
        let start = self.at;
        let mut left = self.assignment()?;
        while self.eat(Tok::Comma) {
            let (first, second) = (self.value(left)?, self.assignment_value()?);
            left = self.add(
                ExprKind::Comma(first, second),
                self.program[second].ty,
                self.span_from(start),
            );
            self.check_height(left)?;
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Result<ExprId> {
        let start = self.at;
        let target = self.conditional()?;
        let op = compound_assignment(self.peek());
        if op.is_none() && self.peek() != Tok::Assign {
            return Ok(target);
        }
        self.bump();
        let value = self.chained(Self::assignment)?;
        match op {
            Some(op) => self.update(op, target, value, false, self.span_from(start)),
            None => self.assign(target, value, self.span_from(start)),
        }
    }

    pub(super) fn conditional(&mut self) -> Result<ExprId> {
        let start = self.at;
        let condition = self.implication()?;
        if !self.eat(Tok::Question) {
            return Ok(condition);
        }
        let then =
            (self.peek() != Tok::Colon).then(|| self.nested(Self::expression)).transpose()?;
        self.expect(Tok::Colon)?;
        let otherwise = self.chained(Self::conditional)?;
        self.choice(condition, then, otherwise, self.span_from(start))
    }

    /// CBMC's `a ==> b`, or just `a`.
    fn implication(&mut self) -> Result<ExprId> {
        let (start, premise) = (self.at, self.binary_chain(1)?);
        if !self.is_implication(self.at) {
            return Ok(premise);
        }
        (self.at, self.program.has_cbmc_expressions) = (self.at + 2, true);
        let (premise, conclusion) = (self.condition(premise)?, self.chained(Self::implication)?);
        let is_false = self.add(
            ExprKind::Unary(UnaryOp::Not, premise),
            TypeId::INT,
            self.program[premise].span,
        );
        let kind = ExprKind::Or(is_false, self.condition(conclusion)?);
        Ok(self.add(kind, TypeId::INT, self.span_from(start)))
    }

    /// Reads operands joined by operators of at least this precedence.
    fn binary_chain(&mut self, least: u8) -> Result<ExprId> {
        let start = self.at;
        let mut left = self.unary()?;
        while let Some((operator, precedence)) =
            infix(self.peek()).filter(|found| found.1 >= least && !self.is_implication(self.at))
        {
            self.bump();
            let right = self.binary_chain(precedence + 1)?;
            let span = self.span_from(start);
            left = match operator {
                Infix::Binary(op) => self.binary(op, left, right, span)?,
                logical => {
                    let node =
                        if matches!(logical, Infix::And) { ExprKind::And } else { ExprKind::Or };
                    let kind = node(self.condition(left)?, self.condition(right)?);
                    self.add(kind, TypeId::INT, span)
                }
            };
            self.check_height(left)?;
        }
        Ok(left)
    }

    /// Reads a cast or a unary expression.
    fn unary(&mut self) -> Result<ExprId> {
        use Tok::*;
        let start = self.at;
        let operator = self.peek();
        match operator {
            LParen if self.at_type_name(1) => return self.nested(Self::cast_or_literal),
            Sizeof | Alignof | GnuAlignof => return self.nested(Self::size_query),
            AmpAmp => return self.label_address(),
            PlusPlus | MinusMinus | Amp | Star | Plus | Minus | Tilde | Bang | Extension | Real
            | Imag => {}
            _ => {
                let primary = self.primary()?;
                return self.postfix(start, primary);
            }
        }
        self.bump();
        let operand = self.nested(Self::unary)?;
        let span = self.span_from(start);
        match operator {
            PlusPlus => self.step(BinaryOp::Add, operand, false, span),
            MinusMinus => self.step(BinaryOp::Sub, operand, false, span),
            Amp => self.address_of(operand, span),
            Star => self.dereference(operand, span),
            Plus => self.arithmetic_unary(None, operand, span),
            Minus => self.arithmetic_unary(Some(UnaryOp::Negate), operand, span),
            Tilde => self.arithmetic_unary(Some(UnaryOp::Complement), operand, span),
            Bang => {
                let kind = ExprKind::Unary(UnaryOp::Not, self.condition(operand)?);
                Ok(self.add(kind, TypeId::INT, span))
            }
            Real | Imag => self.complex_part(operand, operator == Real, span),
            _ => Ok(operand),
        }
    }

    fn label_address(&mut self) -> Result<ExprId> {
        let start = self.at;
        self.bump();
        let label = self.label_use()?;
        self.program.labels[label.index()].address_taken = true;
        let ty = self.program.types.pointer_to(TypeId::VOID);
        Ok(self.add(ExprKind::LabelAddress(label), ty, self.span_from(start)))
    }

    fn cast_or_literal(&mut self) -> Result<ExprId> {
        let start = self.at;
        let (ty, bindings) = self.parenthesized(Self::bound_type_name)?;
        if self.peek() == Tok::LBrace {
            let literal = self.compound_literal(start, ty, bindings)?;
            return self.postfix(start, literal);
        }
        let operand = self.unary()?;
        let value = self.cast(operand, ty, self.span_from(start))?;
        Ok(self.after_bindings(bindings, value))
    }

    fn compound_literal(
        &mut self,
        start: u32,
        ty: TypeId,
        bindings: Vec<Binding>,
    ) -> Result<ExprId> {
        let is_static =
            !self.in_function() && !self.context.is_unevaluated && !self.context.in_parameters
                || self.context.in_static_initializer;
        let storage = if is_static { Storage::Static } else { Storage::Automatic };
        let symbol = self.add_unnamed("(compound literal)", ty, storage, self.span_from(start));
        let context = Context { in_static_initializer: is_static, ..self.context };
        let initializer = self.within(context, |parser| parser.initializer(symbol))?;
        let (ty, span) = (self.program[symbol].ty, self.span_from(start));
        self.program.symbols[symbol.index()].span = span;
        if is_static {
            self.define_static(symbol, initializer)?;
            return Ok(self.add(ExprKind::Symbol(symbol), ty, span));
        }
        let literal = self.add(
            ExprKind::CompoundLiteral { symbol, initializer: Box::new(initializer) },
            ty,
            span,
        );
        if bindings.is_empty() {
            return Ok(literal);
        }
        let address = self.address_of(literal, span)?;
        let address = self.after_bindings(bindings, address);
        self.dereference(address, span)
    }

    /// Reads `sizeof`, `_Alignof` or `__alignof__` and its operand.
    fn size_query(&mut self) -> Result<ExprId> {
        let (start, keyword) = (self.at, self.peek());
        self.bump();
        let operand = if self.peek() == Tok::LParen && self.at_type_name(1) {
            let literal_start = self.at;
            let (ty, bindings) = self.parenthesized(Self::bound_type_name)?;
            if self.peek() != Tok::LBrace {
                let span = self.span_from(start);
                if keyword != Tok::Sizeof {
                    return self.alignment_of_type(ty, keyword == Tok::GnuAlignof, span);
                }
                let size = self.size_of(ty, span)?;
                let is_variable = self.program.types.is_variable_length(ty);
                return Ok(if is_variable { self.after_bindings(bindings, size) } else { size });
            }
            self.unevaluated(|parser| {
                let literal = parser.compound_literal(literal_start, ty, bindings)?;
                parser.postfix(literal_start, literal)
            })?
        } else {
            self.unevaluated(Self::unary)?
        };
        match keyword {
            Tok::Sizeof => self.size_of_operand(operand, self.span_from(start)),
            _ => self.alignment_of_operand(operand, self.span_from(start)),
        }
    }

    fn postfix(&mut self, start: u32, mut expr: ExprId) -> Result<ExprId> {
        loop {
            expr = match self.peek() {
                Tok::LBracket => {
                    self.bump();
                    let index = self.nested(Self::expression)?;
                    self.expect(Tok::RBracket)?;
                    self.subscript(expr, index, self.span_from(start))?
                }
                Tok::LParen => {
                    let mut arguments = self.nested(Self::arguments)?;
                    self.ghost_arguments(expr, &mut arguments)?;
                    self.call(expr, arguments, self.span_from(start))?
                }
                operator @ (Tok::Dot | Tok::Arrow) => {
                    self.bump();
                    let (name, name_span) = self.identifier()?;
                    if operator == Tok::Arrow {
                        expr = self.dereference(expr, self.span_from(start))?;
                    }
                    self.member(expr, name, name_span, self.span_from(start))?
                }
                operator @ (Tok::PlusPlus | Tok::MinusMinus) => {
                    self.bump();
                    let op = if operator == Tok::PlusPlus { BinaryOp::Add } else { BinaryOp::Sub };
                    self.step(op, expr, true, self.span_from(start))?
                }
                _ => return Ok(expr),
            };
            self.check_height(expr)?;
        }
    }

    /// Reads the values between the brackets of a call.
    pub(super) fn arguments(&mut self) -> Result<Vec<ExprId>> {
        self.parenthesized(|parser| {
            let mut arguments = Vec::new();
            let mut has_more = parser.peek() != Tok::RParen;
            while has_more {
                arguments.push(parser.assignment_value()?);
                has_more = parser.eat(Tok::Comma);
            }
            Ok(arguments)
        })
    }
}
