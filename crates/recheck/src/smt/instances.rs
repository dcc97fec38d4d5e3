//! Takes the quantifiers out of a condition, so that it can hold wherever it could before.
//!
//! One that must fail gets a new constant. One that must hold gets an instance at each index at
//! which the condition reads the same memory as the quantifier does.

use rustc_hash::FxHashMap;

use super::{Expr, Exprs, Op, Sort};

/// For one function.
const MAX_INDICES: usize = 10;
const MAX_INSTANCES: u32 = 2_000;
const PASSES: usize = 6;

struct Instances<'a> {
    exprs: &'a Exprs,
    /// By the function that is read there.
    indices: FxHashMap<Op, Vec<Expr>>,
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
            let witnesses = pass.witnesses.len();
            result = pass.weakened(condition, true);
            let mut has_grown = pass.witnesses.len() > witnesses;
            for (op, index) in self.reads(result).into_iter().filter(|it| self.free_in(it.1) == 0) {
                let known: &mut Vec<_> = pass.indices.entry(op).or_default();
                if known.len() < MAX_INDICES && !known.contains(&index) {
                    known.push(index);
                    has_grown = true;
                }
            }
            if !has_grown {
                break;
            }
        }
        result
    }

    fn free_in(&self, expr: Expr) -> u64 {
        self.node(expr).map_or(0, |it| it.free)
    }

    /// Each function, with what is scaled in its argument or else that argument, from the latest.
    fn reads(&self, condition: Expr) -> Vec<(Op, Expr)> {
        let mut found = Vec::new();
        for (_, node) in self.cone(&[condition], |_| true) {
            let (Op::Function(_) | Op::Select, Some(&address)) = (node.op, node.operands.last())
            else {
                continue;
            };
            let sums = self.cone(&[address], |it| matches!(it.op, Op::Add | Op::Mul));
            let scaled = sums.iter().filter(|it| it.1.op == Op::Mul).map(|it| it.1.operands[0]);
            let before = found.len();
            found.extend(scaled.map(|it| (node.op, it)));
            found.extend((found.len() == before).then_some((node.op, address)));
            // Under a quantifier, the variable may be added to an offset.
            let parts = self.parts(address, Op::Add).filter(|it: &[Expr; 2]| {
                sums.iter().all(|it| it.1.op != Op::Mul) && it[1].value().is_none()
            });
            found.extend(parts.map(|[_, last]| (node.op, last)));
        }
        found.reverse();
        found
    }

    fn substituted(&self, body: Expr, variable: Expr, value: Expr) -> Expr {
        let (own, mut new) = (self.free_in(variable), FxHashMap::from_iter([(variable, value)]));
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
    /// Those with which `body` reads what the condition does.
    fn values_for(&self, variable: Expr, body: Expr) -> Vec<Expr> {
        let exprs = self.exprs;
        let mut values = Vec::from_iter(self.witnesses.values().copied());
        values.sort();
        for (op, own) in exprs.reads(body) {
            let is_open = exprs.free_in(own) & exprs.free_in(variable) != 0;
            let indices = self.indices.get(&op).into_iter().flatten();
            let indices = indices.filter(|it| is_open && it.sort == own.sort);
            let is_number = matches!(own.sort, Sort::Bits(_) | Sort::Int);
            values.extend(
                indices.map(|&it| if is_number { exprs.sub(it, exprs.offset(own).1) } else { it }),
            );
        }
        let fitted = |it: Expr| match (it.sort, variable.sort) {
            (own, wanted) if own == wanted => Some(it),
            (Sort::Bits(own), Sort::Bits(width)) => {
                let whole = exprs.parts(it, Op::Extract { low: 0, width: own });
                Some(exprs.resize(whole.map_or(it, |[whole]| whole), width, true))
            }
            _ => None,
        };
        let mut seen = rustc_hash::FxHashSet::default();
        values.into_iter().filter_map(fitted).filter(|&it| seen.insert(it)).collect()
    }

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
                let mut values =
                    if self.fuel > 0 { self.values_for(variable, body) } else { Vec::new() };
                values.truncate(self.fuel as usize);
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
