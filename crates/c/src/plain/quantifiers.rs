//! Quantifiers and sums as loops, between the bounds that their premises give.

use quod_c_syntax::acsl::{
    self, BinderId, Conversion, Fold, Operator, Quantifier, TermId, TermKind,
};

use super::terms::call;
use super::{Code, POSTFIX, Plain, conjuncts};

/// How many comparisons a bound may lie away, as `n` does from `i` in `i < j < n`.
const MAX_CHAIN: u32 = 3;

impl Plain<'_> {
    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        binders: &[BinderId],
        body: TermId,
    ) -> Option<Code> {
        let Some((&binder, rest)) = binders.split_first() else { return self.term(body) };
        let premises = self.premises(quantifier, body);
        let [low, high] =
            [false, true].map(|is_upper| self.bound(binder, is_upper, &premises, MAX_CHAIN));
        let name = if quantifier == Quantifier::Forall { "QUOD_FORALL" } else { "QUOD_EXISTS" };
        self.looped(name, binder, [low?, high?], |this| this.quantified(quantifier, rest, body))
    }

    pub(super) fn fold(
        &mut self,
        fold: Fold,
        bounds: [TermId; 2],
        binder: BinderId,
        body: TermId,
    ) -> Option<Code> {
        let name = match fold {
            Fold::Sum => "QUOD_SUM",
            Fold::Product => "QUOD_PRODUCT",
            Fold::Min | Fold::Max => return None,
        };
        let bounds = [self.operand(bounds[0])?, self.operand(bounds[1])?];
        Some(self.looped(name, binder, bounds, |this| this.operand(body))?.wide())
    }

    fn looped(
        &mut self,
        name: &str,
        binder: BinderId,
        [low, high]: [Code; 2],
        body: impl FnOnce(&mut Self) -> Option<Code>,
    ) -> Option<Code> {
        let tree = self.tree;
        let variable = self.fresh(&tree[tree[binder].name]);
        let variable = Code { is_late: true, ..Code::new(variable, POSTFIX).wide() };
        self.bindings.push((binder, variable.clone()));
        let body = body(self);
        self.bindings.pop();
        let body = match tree[binder].ty {
            acsl::Type::Integer => body?,
            // The loop may pass values that the type does not have.
            acsl::Type::C(ty) if tree.types.is_integer(ty) => {
                let fits =
                    format!("({}){1} == {1}", self.names.declaration(ty, "")?, variable.text);
                let fits = Code::new(fits, 9);
                if name == "QUOD_FORALL" { fits.not().or(&body?) } else { fits.and(&body?) }
            }
            _ => return None,
        };
        Some(call(name, &[variable, low, high, body]))
    }

    /// What holds of every value that can decide the quantifier.
    fn premises(&self, quantifier: Quantifier, body: TermId) -> Vec<TermId> {
        match (quantifier, &self.tree[body].kind) {
            (_, &TermKind::Quantified(inner, _, body)) if inner == quantifier => {
                self.premises(quantifier, body)
            }
            (Quantifier::Exists, _) => conjuncts(self.tree, body),
            (Quantifier::Forall, &TermKind::Binary(Operator::Implies, premise, rest)) => {
                [conjuncts(self.tree, premise), self.premises(quantifier, rest)].concat()
            }
            (Quantifier::Forall, _) => Vec::new(),
        }
    }

    fn variable_of(&self, term: TermId) -> Option<BinderId> {
        match self.tree[term].kind {
            TermKind::Convert(Conversion::Widen, inner) => self.variable_of(inner),
            TermKind::Variable(binder) => Some(binder),
            _ => None,
        }
    }

    /// The body tests the premises again, so a bound may be loose.
    fn bound(
        &mut self,
        binder: BinderId,
        is_upper: bool,
        premises: &[TermId],
        chain: u32,
    ) -> Option<Code> {
        let stated = premises.iter().find_map(|&premise| {
            let TermKind::Binary(operator, a, b) = self.tree[premise].kind else { return None };
            let is_own = |term| self.variable_of(term) == Some(binder);
            let other = match (operator, is_upper) {
                (Operator::Lt | Operator::Le, true) | (Operator::Gt | Operator::Ge, false)
                    if is_own(a) =>
                {
                    b
                }
                (Operator::Lt | Operator::Le, false) | (Operator::Gt | Operator::Ge, true)
                    if is_own(b) =>
                {
                    a
                }
                (Operator::Eq, _) if is_own(a) => b,
                _ => return None,
            };
            self.operand(other).or_else(|| {
                self.bound(self.variable_of(other)?, is_upper, premises, chain.checked_sub(1)?)
            })
        });
        let is_unsigned = matches!(self.tree[binder].ty, acsl::Type::C(ty) if self.tree.types.integer(ty).is_some_and(|it| !it.signed));
        stated.or_else(|| (is_unsigned && !is_upper).then(|| Code::new("0", POSTFIX)))
    }
}
