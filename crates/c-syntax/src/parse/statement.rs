//! Statements.

use super::jump::Switch;
use super::{Context, Parser, Result};
use crate::Span;
use crate::lex::Tok;
use crate::tree::*;
use crate::types::TypeId;

impl Parser<'_> {
    pub(super) fn add_statement(&mut self, kind: StmtKind, span: Span) -> StmtId {
        StmtId::push(&mut self.program.stmts, Stmt { kind, span })
    }

    /// Reads `{ ... }` in the current scope.
    pub(super) fn block_items(&mut self, statements: &mut Vec<StmtId>) -> Result<()> {
        self.expect(Tok::LBrace)?;
        let outer_labels = self.body().labels.local_count();
        self.local_label_declarations()?;
        self.items(statements)?;
        self.body().labels.close_local(outer_labels);
        self.expect(Tok::RBrace)
    }

    /// Reads declarations and statements, up to the end of a block or of ghost code.
    pub(super) fn items(&mut self, statements: &mut Vec<StmtId>) -> Result<()> {
        loop {
            self.statement_prefixes(statements)?;
            match self.peek() {
                Tok::RBrace | Tok::GhostClose | Tok::End => return Ok(()),
                _ if self.skip_logic_ghost()? => {}
                _ if self.at_declaration()? => self.declaration(statements)?,
                _ => statements.push(self.nested(Self::statement)?),
            }
        }
    }

    pub(super) fn at_declaration(&mut self) -> Result<bool> {
        let start = self.at;
        loop {
            if self.at_attribute() {
                self.eat(Tok::Attribute);
                self.skip_brackets()?;
            } else if !self.eat(Tok::Extension) {
                break;
            }
        }
        let found = self.at_type_name(0)
            || self.peek() == Tok::StaticAssert
            || self.at_unknown_type() && self.peek_at(1) == Tok::Identifier;
        self.at = start;
        while found && self.eat(Tok::Extension) {}
        Ok(found)
    }

    /// Gives the statements that `parse` reads a scope of their own.
    fn scoped(
        &mut self,
        parse: impl FnOnce(&mut Self, &mut Vec<StmtId>) -> Result<()>,
    ) -> Result<Block> {
        let (start, outer) = (self.at, self.locals.len());
        let mut statements = Vec::new();
        self.scopes.open();
        parse(self, &mut statements)?;
        self.scopes.close();
        let end = self.at;
        self.body().labels.close_barriers(start, end);
        Ok(Block { statements, locals: self.locals.split_off(outer) })
    }

    /// As `scoped`, with a block around them only if they need one.
    fn implicit_block(
        &mut self,
        parse: impl FnOnce(&mut Self, &mut Vec<StmtId>) -> Result<()>,
    ) -> Result<StmtId> {
        let start = self.at;
        let block = self.scoped(parse)?;
        Ok(match block.statements[..] {
            [only] if block.locals.is_empty() => only,
            _ => self.add_statement(StmtKind::Block(block), self.span_from(start)),
        })
    }

    pub(super) fn substatement(&mut self) -> Result<StmtId> {
        self.implicit_block(|parser, statements| {
            parser.statement_prefixes(statements)?;
            let is_block = parser.peek() == Tok::LBrace;
            statements.push(if is_block {
                parser.statement()?
            } else {
                parser.nested(Self::statement)?
            });
            Ok(())
        })
    }

    pub(super) fn statement(&mut self) -> Result<StmtId> {
        self.ignored_attributes()?;
        let annotation = self.skip_loop_annotation()?;
        let start = self.at;
        self.check_ghost_statement()?;
        let kind = match self.peek() {
            Tok::AnnotationOpen => return self.statement_with_contract(),
            Tok::If => return self.if_statement(),
            Tok::While | Tok::Do | Tok::For | Tok::Switch => {
                return self.implicit_block(|parser, statements| {
                    let is_loop = parser.peek() != Tok::Switch;
                    let kind = parser.loop_or_switch(statements, annotation)?;
                    let statement = parser.add_statement(kind, parser.span_from(start));
                    if is_loop {
                        parser.leave_loop(statement);
                    }
                    statements.push(statement);
                    Ok(())
                });
            }
            Tok::LBrace => StmtKind::Block(self.scoped(Self::block_items)?),
            Tok::Asm => StmtKind::Asm(Box::new(self.asm()?)),
            _ => {
                let kind = self.simple_statement()?;
                self.expect(Tok::Semicolon)?;
                kind
            }
        };
        Ok(self.add_statement(kind, self.span_from(start)))
    }

    fn if_statement(&mut self) -> Result<StmtId> {
        self.implicit_block(|parser, statements| {
            let start = parser.at;
            parser.bump();
            let condition = parser.parenthesized(Self::controlling_expression)?;
            let then = parser.substatement()?;
            let mut after = Vec::new();
            let otherwise = match (parser.eat(Tok::Else), parser.peek()) {
                (false, Tok::GhostOpen) if parser.peek_at(1) == Tok::Else => {
                    Some(parser.ghost_else(&mut after)?)
                }
                (false, _) => None,
                (true, Tok::If) => Some(parser.chained(Self::if_statement)?),
                (true, _) => Some(parser.substatement()?),
            };
            let kind = StmtKind::If { condition, then, otherwise };
            statements.push(parser.add_statement(kind, parser.span_from(start)));
            statements.append(&mut after);
            Ok(())
        })
    }

    fn controlling_expression(&mut self) -> Result<ExprId> {
        let condition = self.expression()?;
        self.condition(condition)
    }

    fn loop_body(&mut self) -> Result<StmtId> {
        self.body().open_loops += 1;
        let body = self.substatement()?;
        self.body().open_loops -= 1;
        Ok(body)
    }

    fn loop_or_switch(
        &mut self,
        before: &mut Vec<StmtId>,
        annotation: Option<u32>,
    ) -> Result<StmtKind> {
        let keyword = self.peek();
        self.bump();
        if matches!(keyword, Tok::While | Tok::Do) {
            self.enter_loop(annotation)?;
        }
        Ok(match keyword {
            Tok::While => {
                let condition = self.parenthesized(Self::controlling_expression)?;
                let check = self.loop_contract(before)?;
                StmtKind::While {
                    condition: self.after_check(check, condition),
                    body: self.loop_body()?,
                }
            }
            Tok::Do => {
                let (first, mut body) = (self.loop_contract(before)?, self.loop_body()?);
                self.expect(Tok::While)?;
                let condition = self.parenthesized(Self::controlling_expression)?;
                for check in [first, self.loop_contract(before)?].into_iter().flatten() {
                    let statements = vec![
                        self.add_statement(StmtKind::Expr(check), self.program[check].span),
                        body,
                    ];
                    body = self.add_statement(
                        StmtKind::Block(Block { statements, locals: Vec::new() }),
                        self.program[body].span,
                    );
                }
                self.expect(Tok::Semicolon)?;
                StmtKind::DoWhile { body, condition }
            }
            Tok::For => self.for_statement(before, annotation)?,
            _ => self.switch_statement()?,
        })
    }

    fn for_statement(
        &mut self,
        before: &mut Vec<StmtId>,
        annotation: Option<u32>,
    ) -> Result<StmtKind> {
        self.expect(Tok::LParen)?;
        if self.at_declaration()? {
            self.declaration(before)?;
        } else if let Some(first) = self.clause(Tok::Semicolon, Self::expression_value)? {
            before.push(self.add_statement(StmtKind::Expr(first), self.program[first].span));
        }
        self.enter_loop(annotation)?;
        let condition = self.clause(Tok::Semicolon, Self::controlling_expression)?;
        let step = self.clause(Tok::RParen, Self::expression_value)?;
        let check = self.loop_contract(before)?;
        let always = check
            .filter(|_| condition.is_none())
            .map(|it| self.integer(1, TypeId::INT, self.program[it].span));
        let condition = condition.or(always).map(|it| self.after_check(check, it));
        Ok(StmtKind::For { condition, step, body: self.loop_body()? })
    }

    /// An optional expression, and the token that ends it.
    fn clause(
        &mut self,
        end: Tok,
        parse: fn(&mut Self) -> Result<ExprId>,
    ) -> Result<Option<ExprId>> {
        let clause = (self.peek() != end).then(|| parse(self)).transpose()?;
        self.expect(end)?;
        Ok(clause)
    }

    fn switch_statement(&mut self) -> Result<StmtKind> {
        let value = self.parenthesized(Self::expression)?;
        let value = self.integer_operand(value)?;
        let (start, ty) = (self.at - 1, self.program[value].ty);
        self.body().switches.push(Switch { start, ty, cases: Vec::new(), default: None });
        let body = self.substatement()?;
        let switch = self.body().switches.pop().expect("it was pushed above");
        self.check_disjoint(&switch)?;
        Ok(StmtKind::Switch { value, cases: switch.cases, default: switch.default, body })
    }

    /// A statement that ends with `;`, without that.
    fn simple_statement(&mut self) -> Result<StmtKind> {
        let span = self.here();
        let in_loop = self.body().open_loops > 0;
        Ok(if self.peek() == Tok::Semicolon {
            StmtKind::Empty
        } else if self.eat(Tok::Break) {
            if !in_loop && self.body().switches.is_empty() {
                return Err(self.error(span, "`break` is outside any loop or `switch`"));
            }
            StmtKind::Break
        } else if self.eat(Tok::Continue) {
            if !in_loop {
                return Err(self.error(span, "`continue` is outside any loop"));
            }
            StmtKind::Continue
        } else if self.eat(Tok::Goto) {
            if !self.eat(Tok::Star) {
                return self.goto_target().map(StmtKind::Goto);
            }
            let (target, pointer) =
                (self.expression()?, self.program.types.pointer_to(TypeId::VOID));
            StmtKind::ComputedGoto(self.assignable(target, pointer)?)
        } else if self.eat(Tok::Return) {
            if self.peek() == Tok::Semicolon {
                return Ok(StmtKind::Return(None));
            }
            let (value, result) = (self.expression_value()?, self.body().result);
            StmtKind::Return(Some(match result {
                TypeId::VOID => self.convert(value, result),
                _ => self.assignable(value, result)?,
            }))
        } else {
            StmtKind::Expr(self.expression_value()?)
        })
    }

    /// Reads `({ ... })`.
    pub(super) fn statement_expression(&mut self) -> Result<ExprId> {
        let start = self.at;
        if !self.in_function() {
            return Err(self.error(self.here(), "a statement expression can be only in a function"));
        }
        self.bump();
        let context = Context { in_parameters: false, ..self.context };
        let mut block = self.scoped(|parser, statements| {
            parser.body().labels.open_barrier(start + 1, "a statement expression");
            parser.within(context, |parser| parser.block_items(statements))
        })?;
        self.expect(Tok::RParen)?;
        let span = self.span_from(start);
        while block
            .statements
            .pop_if(|&mut last| {
                matches!(self.program[last].kind, StmtKind::Empty)
                    && !self.program.acsl.assertions.contains_key(&last)
            })
            .is_some()
        {}
        let value = match block.statements.last().map(|&last| &self.program[last].kind) {
            Some(&StmtKind::Expr(value)) => block.statements.pop().and(Some(value)),
            _ => None,
        };
        let ty = value.map_or(TypeId::VOID, |value| self.program[value].ty);
        Ok(self.add(ExprKind::Statements { block: Box::new(block), value }, ty, span))
    }
}
