//! Inline assembly.

use super::{Parser, Result};
use crate::lex::Tok;
use crate::tree::{Asm, AsmOperand};

impl Parser<'_> {
    /// Reads `asm(...);`.
    pub(super) fn asm(&mut self) -> Result<Asm> {
        self.bump();
        while self.eat(Tok::Volatile) || self.eat(Tok::Inline) || self.eat(Tok::Goto) {}
        self.expect(Tok::LParen)?;
        let asm = Asm {
            template: self.text()?,
            outputs: self.asm_section(|parser| parser.asm_operand(true))?,
            inputs: self.asm_section(|parser| parser.asm_operand(false))?,
            clobbers: self.asm_section(Self::text)?,
            labels: self.asm_section(Self::label_use)?,
        };
        self.expect(Tok::RParen)?;
        self.expect(Tok::Semicolon)?;
        Ok(asm)
    }

    fn asm_section<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut has_more = self.eat(Tok::Colon) && !matches!(self.peek(), Tok::Colon | Tok::RParen);
        while has_more {
            items.push(item(self)?);
            has_more = self.eat(Tok::Comma);
        }
        Ok(items)
    }

    fn asm_operand(&mut self, is_output: bool) -> Result<AsmOperand> {
        if self.peek() == Tok::LBracket {
            self.skip_brackets()?;
        }
        let constraint = self.text()?;
        let mut expr = self.parenthesized(Self::expression)?;
        if !is_output {
            expr = self.value(expr)?;
        } else if !self.program[expr].kind.is_place() {
            return Err(self.error(self.program[expr].span, "an output of `asm` must be an lvalue"));
        }
        Ok(AsmOperand { constraint, expr })
    }
}
