//! Quantifiers as loops, over the bounds that their premises give.

use quod_c_syntax::Program as Tree;
use quod_c_syntax::acsl::*;

use super::formula::{Compiler, implies, number, variable};
use crate::mentions::walk;

/// Pairs of integers of which the first is at most the second, wherever the body matters.
type Order = Vec<(TermId, TermId)>;

fn add_conjuncts(tree: &Tree, premise: TermId, order: &mut Order) {
    let mut pending = vec![premise];
    while let Some(term) = pending.pop() {
        let TermKind::Binary(operator, a, b) = tree[term].kind else { continue };
        match operator {
            Operator::And => pending.extend([a, b]),
            _ if tree[a].ty != Type::Integer => {}
            Operator::Lt | Operator::Le => order.push((a, b)),
            Operator::Gt | Operator::Ge => order.push((b, a)),
            Operator::Eq => order.extend([(a, b), (b, a)]),
            _ => {}
        }
    }
}

fn as_variable(tree: &Tree, term: TermId) -> Option<BinderId> {
    match tree[term].kind {
        TermKind::Variable(binder) => Some(binder),
        TermKind::Convert(Conversion::Widen, operand) => as_variable(tree, operand),
        _ => None,
    }
}

/// The terms that bound a variable on one side, and that mention none of `unbound`.
fn bounds(
    tree: &Tree,
    order: &Order,
    of: BinderId,
    is_upper: bool,
    unbound: &[BinderId],
) -> Vec<TermId> {
    let (mut found, mut reached, mut next) = (Vec::new(), vec![of], 0);
    while let Some(&binder) = reached.get(next) {
        for (near, far) in order.iter().map(|&(a, b)| if is_upper { (a, b) } else { (b, a) }) {
            let mut is_closed = true;
            walk(tree, [far], |it| {
                is_closed &= !matches!(it.kind, TermKind::Variable(it) if unbound.contains(&it))
            });
            match as_variable(tree, far) {
                _ if as_variable(tree, near) != Some(binder) => {}
                _ if is_closed => found.push(far),
                Some(other) if !reached.contains(&other) => reached.push(other),
                _ => {}
            }
        }
        next += 1;
    }
    found
}

impl Compiler<'_, '_> {
    pub fn quantified(
        &mut self,
        quantifier: Quantifier,
        binders: &[BinderId],
        body: TermId,
    ) -> String {
        let (tree, mut order, mut unbound) = (self.writer.tree, Vec::new(), binders.to_vec());
        let mut rest = body;
        loop {
            rest = match (quantifier, &tree[rest].kind) {
                (_, TermKind::Quantified(inner, more, body)) if *inner == quantifier => {
                    unbound.extend(more);
                    *body
                }
                (Quantifier::Forall, &TermKind::Binary(Operator::Implies, premise, conclusion)) => {
                    add_conjuncts(tree, premise, &mut order);
                    conclusion
                }
                (Quantifier::Forall, &TermKind::Not(premise)) => {
                    break add_conjuncts(tree, premise, &mut order);
                }
                (Quantifier::Forall, _) => break,
                (Quantifier::Exists, _) => break add_conjuncts(tree, rest, &mut order),
            };
        }
        let body = self.term(body);
        match quantifier {
            Quantifier::Forall => self.loops(&unbound, binders.len(), &order, body),
            Quantifier::Exists => {
                format!("(!{})", self.loops(&unbound, binders.len(), &order, format!("!{body}")))
            }
        }
    }

    /// That `body` holds for each value of the region's binders.
    pub fn for_each(&mut self, region: &Region, body: String) -> String {
        let mut order = Vec::new();
        region
            .guard
            .into_iter()
            .for_each(|guard| add_conjuncts(self.writer.tree, guard, &mut order));
        let guard = region.guard.map_or("1".into(), |guard| self.term(guard));
        self.loops(&region.binders, region.binders.len(), &order, implies(guard, body))
    }

    /// Loops over the first `count` of `unbound`.
    fn loops(
        &mut self,
        unbound: &[BinderId],
        count: usize,
        order: &Order,
        mut body: String,
    ) -> String {
        let tree = self.writer.tree;
        for (index, &binder) in unbound[..count].iter().enumerate().rev() {
            let (least, most) = match tree[binder].ty {
                Type::Boolean => (0, 1),
                Type::C(ty) if tree.types.is_bool(ty) => (0, 1),
                Type::Integer => (i128::MIN, i128::MAX),
                Type::C(ty) => match tree.types.integer(ty).map(|it| (it.bits, it.signed)) {
                    Some((bits, true)) => (i128::MIN >> (128 - bits), i128::MAX >> (128 - bits)),
                    Some((bits, false)) => (0, i128::MAX >> 127u32.saturating_sub(bits)),
                    None => return self.unknown("a quantifier over pointers or structures"),
                },
                _ => return self.unknown("a quantifier over an abstract type"),
            };
            let name = variable(binder);
            let mut code = format!("({{ struct quod_range {name}_range = quod_open_range(); ");
            let [low, high] = [false, true]
                .map(|is_upper| bounds(tree, order, binder, is_upper, &unbound[index..]));
            if most > 0xffff && (high.is_empty() || low.is_empty() && least != 0) {
                self.writer.note_blind_spot("a quantifier with no bounds");
            }
            for (side, terms) in [("low, >", low), ("high, <", high)] {
                for term in terms {
                    code += &format!("quod_bound({name}_range, {side}, {}); ", self.term(term));
                }
            }
            let limit = |value: i128, widest: &str| {
                i64::try_from(value).map_or(widest.into(), |_| number(value))
            };
            let (least, most) = (limit(least, "-QUOD_MAX"), limit(most, "QUOD_MAX"));
            body = format!("{code}quod_forall({name}, {name}_range, {least}, {most}, {body}); }})");
        }
        body
    }
}
