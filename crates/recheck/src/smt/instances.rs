//! Takes the quantifiers out of a condition, so that it can hold wherever it could before.
//!
//! One that must fail gets a new constant. One that must hold gets an instance at each index that
//! the condition reads memory at.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Expr, Exprs, Op, Sort};

const MAX_INDICES: usize = 12;
const MAX_INSTANCES: u32 = 2_000;
const PASSES: usize = 3;

struct Instances<'a> {
    exprs: &'a Exprs,
    indices: BTreeSet<Expr>,
    /// By the quantifier that each shows false.
    witnesses: FxHashMap<Expr, Expr>,
    done: FxHashMap<(Expr, bool), Expr>,
    fuel: u32,
}

impl Exprs {
    pub fn without_quantifiers(&self, condition: Expr) -> Expr {
        let (indices, witnesses, done) = Default::default();
        let (mut pass, mut result) =
            (Instances { exprs: self, indices, witnesses, done, fuel: 0 }, condition);
        for _ in 0..PASSES {
            (pass.fuel, pass.done) = (MAX_INSTANCES, FxHashMap::default());
            result = pass.weakened(condition, true);
            let found = pass
                .witnesses
                .values()
                .copied()
                .collect::<BTreeSet<_>>()
                .into_iter()
                .chain(self.indices_in(result));
            for index in found {
                if pass.indices.len() < MAX_INDICES {
                    pass.indices.insert(index);
                }
            }
        }
        result
    }

    /// What is scaled in the argument of a function, or else that argument, from the latest.
    fn indices_in(&self, condition: Expr) -> Vec<Expr> {
        let reads = self
            .cone(&[condition], |_| true)
            .into_iter()
            .filter(|it| matches!(it.1.op, Op::Function(_) | Op::Select));
        let mut found = Vec::new();
        for address in reads
            .filter_map(|it| it.1.operands.last().copied())
            .filter(|&it| self.node(it).is_none_or(|it| it.free == 0))
        {
            let sums = self.cone(&[address], |it| matches!(it.op, Op::Add | Op::Mul));
            let scaled = sums.iter().filter(|it| it.1.op == Op::Mul).map(|it| it.1.operands[0]);
            let before = found.len();
            found.extend(scaled);
            found.extend((found.len() == before).then_some(address));
        }
        found.reverse();
        found
    }

    fn substituted(&self, body: Expr, variable: Expr, value: Expr) -> Expr {
        let (own, mut new) = (
            self.node(variable).map_or(0, |it| it.free),
            FxHashMap::from_iter([(variable, value)]),
        );
        for (expr, node) in
            self.cone(&[body], |it| it.free & own != 0).into_iter().filter(|it| it.0 != variable)
        {
            let operands =
                Vec::from_iter(node.operands.iter().map(|it| *new.get(it).unwrap_or(it)));
            new.insert(
                expr,
                self.checked(node.op, &operands)
                    .unwrap_or_else(|| self.intern(node.op, &operands, expr.sort)),
            );
        }
        *new.get(&body).unwrap_or(&body)
    }
}

impl Instances<'_> {
    /// Something that has this truth wherever `condition` has.
    fn weakened(&mut self, condition: Expr, truth: bool) -> Expr {
        let exprs = self.exprs;
        let Some(node) = exprs.node(condition).filter(|it| it.has.quantifier) else {
            return condition;
        };
        if let Some(&known) = self.done.get(&(condition, truth)) {
            return known;
        }
        let result = match (node.op, &node.operands[..]) {
            (Op::Not, &[a]) => exprs.not(self.weakened(a, !truth)),
            (Op::And | Op::Or, &[a, b]) => {
                exprs.apply(node.op, &[self.weakened(a, truth), self.weakened(b, truth)])
            }
            (Op::Forall, &[variable, body]) if truth => {
                let values = self.indices.iter().filter_map(|&it| match (it.sort, variable.sort) {
                    (Sort::Bits(_), Sort::Bits(width)) => Some(exprs.resize(it, width, true)),
                    (own, wanted) => (own == wanted).then_some(it),
                });
                let values = Vec::from_iter(values.take(self.fuel as usize));
                self.fuel -= values.len() as u32;
                exprs.all(
                    values
                        .into_iter()
                        .map(|it| self.weakened(exprs.substituted(body, variable, it), true)),
                )
            }
            (Op::Forall, &[variable, body]) => {
                let witness = *self
                    .witnesses
                    .entry(condition)
                    .or_insert_with(|| exprs.unknown("witness", variable.sort));
                self.weakened(exprs.substituted(body, variable, witness), false)
            }
            _ => condition,
        };
        self.done.insert((condition, truth), result);
        result
    }
}
