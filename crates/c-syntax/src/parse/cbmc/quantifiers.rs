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
        let conjuncts = self.conjuncts(guard);
        let bounds: Vec<_> =
            conjuncts.iter().filter_map(|it| self.bound_in(it.clone(), variable)).collect();
        let [lower, upper] = [false, true].map(|side| bounds.iter().find(|it| it.is_upper == side));
        let (Some(upper), 1) = (upper, self.split(declaration.clone(), Tok::Comma).len()) else {
            return Err(refusal.into());
        };
        let draft = &mut Draft::at(start);
        let opening = format!("({{ _Bool __quod_so_far = {}; $ = 0;", u8::from(is_universal));
        self.fill(draft, &opening, declaration);
        // The bounds may rest on the conjuncts before them.
        let last = upper.tokens.start.max(lower.map_or(0, |it| it.tokens.start));
        for conjunct in conjuncts.into_iter().take_while(|it| it.end < last) {
            if !self.mentions(conjunct.clone(), variable) {
                self.fill(draft, "if ($)", conjunct);
            }
        }
        let name = String::from_utf8_lossy(self.program.sources.spelling(variable)).into_owned();
        self.range_over(draft, &name, (lower, upper), (is_universal, body));
        draft.anchor = self.at - 1;
        self.write(draft, "__quod_so_far; })");
        self.read_draft(std::mem::take(&mut draft.tokens), Self::primary)
    }

    /// The body has the guard too, so the loop only has to cover the range. A comparison may be
    /// unsigned, and is then monotonic on the negative values and on the others, but not on all.
    fn range_over(
        &mut self,
        draft: &mut Draft,
        name: &str,
        (lower, upper): (Option<&Bound>, &Bound),
        (is_universal, body): (bool, Range<u32>),
    ) {
        let ty = format!("(__typeof__({name}))");
        let most = format!("({ty}-1 > 0 ? {ty}-1 : {ty}((1ULL << (sizeof {name} * 8 - 1)) - 1))");
        let least = format!("({ty}-1 > 0 ? 0 : -1 - (long long){most})");
        let relation = |bound: &Bound| if bound.is_strict { "<" } else { "<=" };
        let below = relation(upper);
        self.fill(draft, "{ __typeof__(+($)) __quod_high = ($);", upper.tokens.clone());
        match lower {
            Some(lower) => {
                self.fill(draft, "__typeof__(+($)) __quod_low = ($);", lower.tokens.clone());
                let above = relation(lower);
                self.write(draft, &format!(
                    "if (__quod_low < 0 ? (long long)__quod_low < (long long){least} : {ty}-1 < 0
                         && __quod_low {above} {ty}-1 && {ty}{least} {below} __quod_high)
                         {name} = {ty}{least};
                     else if (__quod_low > 0 && (unsigned long long)__quod_low > {most}) {name} = {most};
                     else {name} = __quod_low;"
                ));
            }
            None => self.write(
                draft,
                &format!("_Static_assert({ty}-1 > 0, \"the variable has no lower bound\");"),
            ),
        }
        let goes_on = if is_universal { "" } else { "!" };
        self.write(
            draft,
            &format!(
                "for (; {goes_on}__quod_so_far; {name}++) {{
                 if ({name} < 0 && !({name} {below} __quod_high)) {name} = 0;
                 if (!({name} {below} __quod_high)) break;"
            ),
        );
        self.fill(draft, &format!("__quod_so_far = ($); if ({name} == {most}) break; }} }}"), body);
    }

    fn mentions(&self, mut tokens: Range<u32>, variable: u32) -> bool {
        let spelling = |at| self.program.sources.spelling(at);
        tokens.any(|at| spelling(at) == spelling(variable))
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
        let is_bound =
            matches!(relation, Lt | Le | Gt | Ge) && !self.mentions(tokens.clone(), variable);
        is_bound.then_some(Bound {
            tokens,
            is_upper: matches!(relation, Lt | Le) == is_on_left,
            is_strict: matches!(relation, Lt | Gt),
        })
    }
}
