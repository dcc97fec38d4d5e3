//! `__CPROVER_forall` and `__CPROVER_exists` over a range, as loops.

use std::ops::Range;

use super::{Draft, Parser, Result};
use crate::Span;
use crate::lex::Tok;
use crate::tree::ExprId;

/// The other side of a comparison with the variable.
struct Bound {
    tokens: Range<u32>,
    is_upper: bool,
    is_strict: bool,
}

impl Parser<'_> {
    pub(in crate::parse) fn at_quantifier(&self) -> bool {
        self.peek_at(1) == Tok::LBrace
            && matches!(self.cbmc_word(self.at), Some("forall" | "exists"))
    }

    pub(in crate::parse) fn quantifier(&mut self) -> Result<ExprId> {
        let (start, is_universal) = (self.at, self.cbmc_word(self.at) == Some("forall"));
        self.bump();
        self.skip_brackets()?;
        self.program.has_cbmc_expressions = true;
        let refusal = self
            .error(
                Span::token(start),
                "Quod takes a quantifier over one variable between two bounds",
            )
            .with_help("write `{ int i; 0 <= i && i < n ==> ... }`, or with `&&` for `exists`");
        let Ok([declaration, body]) =
            <[_; 2]>::try_from(self.split(start + 2..self.at - 1, Tok::Semicolon))
        else {
            return Err(refusal.into());
        };
        let variable = declaration.end - 1;
        let implication = self.outer(body.clone()).find(|&at| self.is_implication(at));
        let guard = match (is_universal, implication) {
            (true, Some(at)) => body.start..at,
            (false, None) => body.clone(),
            _ => return Err(refusal.into()),
        };
        let bounds: Vec<_> = self
            .conjuncts(guard)
            .into_iter()
            .filter_map(|it| self.bound_in(it, variable))
            .collect();
        let [lower, upper] = [false, true].map(|side| bounds.iter().find(|it| it.is_upper == side));
        let (Some(upper), 1) = (upper, self.split(declaration.clone(), Tok::Comma).len()) else {
            return Err(refusal.into());
        };
        let (draft, name) = (
            &mut Draft::at(start),
            String::from_utf8_lossy(self.program.sources.spelling(variable)).into_owned(),
        );
        self.fill(
            draft,
            &format!("({{ _Bool __quod_so_far = {}; $ = 0;", u8::from(is_universal)),
            declaration,
        );
        // The body has the guard too, so the loop only has to cover the range.
        match lower {
            Some(lower) => self.fill(draft, &format!("{name} = ($);"), lower.tokens.clone()),
            None => self.write(draft, &format!("_Static_assert((__typeof__({name}))-1 > 0, \"the variable has no lower bound\");")),
        }
        let (relation, goes_on) =
            (if upper.is_strict { "<" } else { "<=" }, if is_universal { "" } else { "!" });
        self.fill(
            draft,
            &format!("for (; {goes_on}__quod_so_far && {name} {relation} ($); {name}++)"),
            upper.tokens.clone(),
        );
        self.fill(draft, "__quod_so_far = ($);", body);
        draft.anchor = self.at - 1;
        self.write(draft, "__quod_so_far; })");
        self.read_draft(std::mem::take(&mut draft.tokens), Self::primary)
    }

    /// Whether `==>` starts here.
    pub(in crate::parse) fn is_implication(&self, at: u32) -> bool {
        self.kind_at(at) == Tok::EqEq && self.kind_at(at + 1) == Tok::Gt
    }

    /// The operands of `&&`, through parentheses. Anything that binds less tightly hides them.
    fn conjuncts(&self, tokens: Range<u32>) -> Vec<Range<u32>> {
        let outer: Vec<_> = self.outer(tokens.clone()).collect();
        let is_weaker = |&at: &u32| {
            matches!(self.kind_at(at), Tok::PipePipe | Tok::Question | Tok::Comma | Tok::Assign)
                || self.is_implication(at)
        };
        match (&outer[..], &self.split(tokens.clone(), Tok::AmpAmp)[..]) {
            (&[only], _) if self.kind_at(only) == Tok::LParen => {
                self.conjuncts(tokens.start + 1..tokens.end - 1)
            }
            _ if outer.iter().any(is_weaker) => Vec::new(),
            (_, [_] | []) => vec![tokens],
            (_, parts) => parts.iter().flat_map(|it| self.conjuncts(it.clone())).collect(),
        }
    }

    fn bound_in(&self, comparison: Range<u32>, variable: u32) -> Option<Bound> {
        use Tok::*;
        let is_loose = |&at: &u32| {
            matches!(self.kind_at(at), Lt | Le | Gt | Ge | EqEq | Ne | Amp | Pipe | Caret)
        };
        let [at] = self.outer(comparison.clone()).filter(is_loose).collect::<Vec<_>>()[..] else {
            return None;
        };
        let (relation, spelling) = (self.kind_at(at), |at| self.program.sources.spelling(at));
        let is_variable = |at: u32| spelling(at) == spelling(variable);
        let (tokens, is_on_left) = match (comparison.start..at, at + 1..comparison.end) {
            (left, right) if left.len() == 1 && is_variable(left.start) => (right, true),
            (left, right) if right.len() == 1 && is_variable(right.start) => (left, false),
            _ => return None,
        };
        (matches!(relation, Lt | Le | Gt | Ge) && !tokens.clone().any(is_variable)).then(|| Bound {
            tokens,
            is_upper: matches!(relation, Lt | Le) == is_on_left,
            is_strict: matches!(relation, Lt | Gt),
        })
    }
}
