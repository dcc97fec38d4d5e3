//! Quantifiers. A variable over the integers is bits where its guard keeps it between bits.

use std::collections::BTreeSet;

use quod_ir::{BinderId, Formula, Node, Operator, Quantifier, Type};

use super::{Scope, Translator};
use crate::smt::{Expr, Sort};

impl Translator<'_> {
    pub(super) fn quantified(
        &self,
        kind: Quantifier,
        binders: &[BinderId],
        body: &Formula,
        scope: &Scope,
    ) -> Option<Expr> {
        if let Node::Quantified(inner, more, body) = &*body.node
            && *inner == kind
        {
            return self.quantified(kind, &[binders, more].concat(), body, scope);
        }
        self.fuel.get().checked_sub(1)?;
        let integer = self
            .width_between_bounds(binders, &guards(kind, body), scope)
            .map_or(Sort::Int, Sort::Bits);
        let turned = |it| if kind == Quantifier::Exists { self.exprs.not(it) } else { it };
        self.for_all(binders, integer, scope, &|scope| turned(self.plain(body, scope))).map(turned)
    }

    fn for_all(
        &self,
        binders: &[BinderId],
        integer: Sort,
        scope: &Scope,
        body: &dyn Fn(&Scope) -> Expr,
    ) -> Option<Expr> {
        let Some((&first, rest)) = binders.split_first() else { return Some(body(scope)) };
        let ty = self.reader.binder(first).ty;
        let sort = match ty {
            Type::Bool => Sort::Bool,
            Type::Integer => integer,
            Type::Machine { bits, .. } => Sort::Bits(bits.into()),
            _ => return None,
        };
        self.exprs.forall(sort, |it| {
            self.for_all(rest, integer, &scope.with(first, self.import(it.into(), ty)), body)
        })
    }

    /// A width that holds every value for which the guards are true.
    fn width_between_bounds(
        &self,
        binders: &[BinderId],
        guards: &[&Formula],
        scope: &Scope,
    ) -> Option<u32> {
        let variable =
            |it: &Formula| if let Node::Variable(id) = *it.node { Some(id) } else { None };
        let is_outer = |side: &Formula| {
            let mut is_outer = true;
            side.walk(&mut |it| is_outer &= variable(it).is_none_or(|id| !binders.contains(&id)));
            is_outer
        };
        let orders = guards.iter().filter_map(|it| match &*it.node {
            Node::Binary(Operator::Lt | Operator::Le, low, high) => {
                Some([(low, high), (high, low)])
            }
            _ => None,
        });
        let (orders, mut width) = (Vec::from_iter(orders), 0);
        for direction in 0..2 {
            let mut bounded = BTreeSet::new();
            for (own, bound) in binders.iter().flat_map(|_| &orders).map(|it| it[direction]) {
                let Some(id) =
                    variable(own).filter(|it| binders.contains(it) && !bounded.contains(it))
                else {
                    continue;
                };
                if is_outer(bound) {
                    width = width.max(Some(self.plain(bound, scope).width()).filter(|&it| it > 0)?);
                } else if !variable(bound).is_some_and(|it| bounded.contains(&it)) {
                    continue;
                }
                bounded.insert(id);
            }
            binders
                .iter()
                .all(|it| bounded.contains(it) || self.reader.binder(*it).ty != Type::Integer)
                .then_some(())?;
        }
        let has_bits =
            self.program.variables.values().any(|it| matches!(it.sort, quod_logic::Sort::Bits(_)));
        (has_bits && width > 0).then_some(width)
    }
}

/// What holds of each value that matters.
fn guards(kind: Quantifier, body: &Formula) -> Vec<&Formula> {
    match (kind, &*body.node) {
        (Quantifier::Exists, _) => body.conjuncts(),
        (_, Node::Binary(Operator::Implies, guard, rest)) => {
            [guard.conjuncts(), guards(kind, rest)].concat()
        }
        _ => Vec::new(),
    }
}
