//! C that is written around the user's own tokens, and then parsed.

use std::ops::Range;

use super::{Parser, Result};
use crate::lex::{Tok, lex};
use crate::source::Generated;

/// What the user did not write is placed at `anchor`.
pub(super) struct Draft {
    pub tokens: Vec<Generated>,
    pub anchor: u32,
    /// The operands of `old`, in the order of their variables.
    pub olds: Vec<Range<u32>>,
}

impl Draft {
    pub fn at(anchor: u32) -> Self {
        Self { tokens: Vec::new(), anchor, olds: Vec::new() }
    }
}

impl Parser<'_> {
    pub(super) fn read_draft<T>(
        &mut self,
        tokens: Vec<Generated>,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let resume = std::mem::replace(&mut self.at, self.program.sources.add_generated(tokens));
        let parsed = parse(self)?;
        self.at = resume;
        Ok(parsed)
    }

    /// Declares the variables of the `old`s that have been copied.
    pub(super) fn keep_old_values(&mut self, draft: &mut Draft) {
        for (number, operand) in std::mem::take(&mut draft.olds).into_iter().enumerate() {
            draft.anchor = operand.start;
            // What cannot be read has any old value.
            let guard = if self.is_access(operand.clone()) {
                "if (__CPROVER_r_ok(&($), sizeof ($)))"
            } else {
                ""
            };
            self.fill(draft, &format!("__typeof__((void)0, ($)) __quod_old_{number}; {guard} __quod_old_{number} = ($);"), operand);
        }
    }

    /// At each `separator` that is within no bracket. Empty parts are left out.
    pub(super) fn split(&self, tokens: Range<u32>, separator: Tok) -> Vec<Range<u32>> {
        let ends = self
            .outer(tokens.clone())
            .filter(|&at| self.kind_at(at) == separator)
            .chain([tokens.end]);
        let parts =
            ends.scan(tokens.start, |start, end| Some(std::mem::replace(start, end + 1)..end));
        parts.filter(|it| !it.is_empty()).collect()
    }

    /// Those that are within no bracket, with the opening brackets.
    pub(super) fn outer(&self, tokens: Range<u32>) -> impl Iterator<Item = u32> {
        let depths = tokens.scan(0, |depth, at| {
            Some((at, std::mem::replace(depth, *depth + self.kind_at(at).bracket())))
        });
        depths.filter(|it| it.1 == 0).map(|it| it.0)
    }

    /// Whether it is `*p`, `p->x`, `a[i]` or the like.
    fn is_access(&self, tokens: Range<u32>) -> bool {
        let kinds: Vec<_> = self.outer(tokens).map(|at| self.kind_at(at)).collect();
        let mut rest = kinds.iter().skip_while(|&&it| it == Tok::Star).skip(1);
        kinds.iter().any(|it| matches!(it, Tok::Star | Tok::Arrow | Tok::LBracket))
            && rest.all(|it| matches!(it, Tok::Identifier | Tok::Dot | Tok::Arrow | Tok::LBracket))
    }

    pub(super) fn write(&mut self, draft: &mut Draft, text: &str) {
        let lexed = lex(text.as_bytes(), self.dialect, &mut self.program.names);
        let tokens = lexed.tokens.iter().filter(|it| it.kind != Tok::End);
        let spelling = |token: &crate::lex::Token| {
            text.as_bytes()[token.start as usize..token.end as usize].into()
        };
        draft.tokens.extend(tokens.map(|it| Generated {
            token: *it,
            spelling: spelling(it),
            place_of: draft.anchor,
        }));
    }

    /// Writes `template`, with `tokens` for each `$`.
    pub(super) fn fill(&mut self, draft: &mut Draft, template: &str, tokens: Range<u32>) {
        for (number, text) in template.split('$').enumerate() {
            if number > 0 {
                self.copy(draft, tokens.clone());
            }
            self.write(draft, text);
        }
    }

    /// An expression, with a variable for each `old` and `loop_entry`.
    pub(super) fn copy(&mut self, draft: &mut Draft, tokens: Range<u32>) {
        let mut outer: Vec<_> = self.outer(tokens.clone()).collect();
        outer.push(tokens.end);
        let mut parts = outer.windows(2).map(|it| it[0]..it[1]);
        while let Some(part) = parts.next() {
            if matches!(self.cbmc_word(part.start), Some("old" | "loop_entry"))
                && let Some(operand) = parts.next()
            {
                draft.olds.push(operand.start + 1..operand.end - 1);
                self.write(draft, &format!("__quod_old_{}", draft.olds.len() - 1));
                continue;
            }
            draft.tokens.push(self.program.sources.copy_of(part.start));
            if part.len() > 1 {
                self.copy(draft, part.start + 1..part.end - 1);
                draft.tokens.push(self.program.sources.copy_of(part.end - 1));
            }
        }
    }
}
