//! Rules out a condition with products, which solvers find hard, by normal forms.
//!
//! The condition is split into cases. One is impossible if it has a disequation whose two sides
//! differ by a combination of its equations. A solver supplies the linear facts.

mod polynomial;

use std::collections::BTreeMap;
use std::time::Duration;

use polynomial::Polynomial;
use rustc_hash::FxHashMap;

use crate::decide::{Answer, Judge};
use crate::smt::{Expr, Exprs, Op};

const MAX_CASES: u32 = 64;
const MAX_LITERALS: usize = 600;
const MAX_QUERIES: u32 = 60;
const MAX_STEPS: u32 = 200_000;
const TURN: Duration = Duration::from_millis(150);

pub fn rules_out(judge: &Judge<'_>, exprs: &Exprs, condition: Expr) -> bool {
    let goal = exprs.parts(condition, Op::And).map_or(condition, |[_, last]| last);
    let mut search = Search {
        judge,
        exprs,
        cases: MAX_CASES,
        queries: MAX_QUERIES,
        steps: MAX_STEPS,
        atoms: FxHashMap::default(),
    };
    (exprs.has(goal).product || exprs.has(condition).product && exprs.has(goal).equation)
        && !exprs.has(goal).quantifier
        && search.is_impossible(Case::default(), condition)
}

struct Search<'a> {
    judge: &'a Judge<'a>,
    exprs: &'a Exprs,
    cases: u32,
    queries: u32,
    steps: u32,
    /// Each is the number that some bits are, with or without a sign.
    atoms: FxHashMap<(Expr, bool), u32>,
}

#[derive(Clone, Default)]
struct Case {
    known: BTreeMap<Expr, bool>,
    /// Whether each of these follows from the linear facts.
    implied: FxHashMap<Expr, bool>,
    /// The condition of a choice that a polynomial has met.
    undecided: Option<Expr>,
}

impl Case {
    fn value(&self, exprs: &Exprs, condition: Expr) -> Option<bool> {
        match exprs.parts(condition, Op::Not) {
            Some([inner]) => self.value(exprs, inner).map(|it| !it),
            None => condition.value().map(|it| it == 1).or(self.known.get(&condition).copied()),
        }
    }

    /// `None` at a contradiction.
    fn learn(&mut self, exprs: &Exprs, condition: Expr) -> Option<()> {
        let mut pending = vec![(condition, true)];
        while !pending.is_empty() && self.known.len() < MAX_LITERALS {
            while let Some((next, truth)) = pending.pop() {
                match (
                    self.value(exprs, next),
                    exprs.parts(next, Op::Not),
                    exprs.parts(next, if truth { Op::And } else { Op::Or }),
                ) {
                    (Some(known), ..) => (known == truth).then_some(())?,
                    (_, Some([inner]), _) => pending.push((inner, !truth)),
                    (.., parts) => {
                        self.known.insert(next, truth);
                        pending
                            .extend(parts.into_iter().flat_map(|[a, b]| [(a, truth), (b, truth)]));
                    }
                }
            }
            for ([a, b], truth) in self.alternatives(exprs) {
                let fails = |it| self.value(exprs, it) == Some(!truth);
                pending.extend(if fails(a) {
                    Some((b, truth))
                } else {
                    fails(b).then_some((a, truth))
                });
            }
        }
        Some(())
    }

    /// Pairs of which at least one has this truth, and neither is known to.
    fn alternatives(&self, exprs: &Exprs) -> Vec<([Expr; 2], bool)> {
        let pairs = self.known.iter().filter_map(|(&it, &truth)| {
            Some((exprs.parts(it, if truth { Op::Or } else { Op::And })?, truth))
        });
        pairs
            .filter(|(pair, truth)| pair.iter().all(|&it| self.value(exprs, it) != Some(*truth)))
            .collect()
    }

    fn pairs(&self, exprs: &Exprs, op: Op, truth: bool) -> Vec<[Expr; 2]> {
        let all = self
            .known
            .iter()
            .rev()
            .filter(|it| *it.1 == truth)
            .filter_map(|it| exprs.parts(*it.0, op));
        all.filter(|[a, _]| a.width() > 0).collect()
    }
}

impl Search<'_> {
    fn is_impossible(&mut self, mut case: Case, condition: Expr) -> bool {
        let exprs = self.exprs;
        if case.learn(exprs, condition).is_none() {
            return true;
        } else if self.cases == 0 {
            return false;
        }
        self.cases -= 1;
        case.undecided = None;
        case.implied.retain(|_, it| *it);
        let equations = case.pairs(exprs, Op::Eq, true);
        if self.has_false_disequation(&mut case, &equations) {
            return true;
        }
        let matters = |pair: &[Expr; 2]| pair.iter().any(|&it| exprs.has(it).equation);
        let split = case.undecided.or_else(|| {
            case.alternatives(exprs).into_iter().map(|it| it.0).rfind(matters).map(|it| it[0])
        });
        if let Some(split) = split {
            return self.is_impossible(case.clone(), split)
                && self.is_impossible(case, exprs.not(split));
        }
        let mut tight = Vec::new();
        for (op, truth) in [Op::Less, Op::Ult].into_iter().flat_map(|op| [(op, true), (op, false)])
        {
            tight.extend(
                case.pairs(exprs, op, truth)
                    .into_iter()
                    .map(|[a, b]| [exprs.add(a, a.like(truth.into())), b]),
            );
        }
        self.is_implied(&mut case, Expr::FALSE) || {
            tight.retain(|&[a, b]| self.is_implied(&mut case, exprs.eq(a, b)));
            !tight.is_empty() && self.has_false_disequation(&mut case, &[equations, tight].concat())
        }
    }

    fn is_implied(&mut self, case: &mut Case, fact: Expr) -> bool {
        let exprs = self.exprs;
        if let Some(known) = case.known.get(&fact).or(case.implied.get(&fact)) {
            return *known;
        } else if exprs.has(fact).product || self.queries == 0 {
            return false;
        }
        self.queries -= 1;
        let linear = case
            .known
            .iter()
            .filter(|it| !exprs.has(*it.0).product && !exprs.has(*it.0).quantifier);
        let context = exprs.all(linear.map(|(&it, &truth)| if truth { it } else { exprs.not(it) }));
        let follows = self.judge.ask_each(exprs, &[exprs.and(context, exprs.not(fact))], TURN)
            == Answer::Impossible;
        case.implied.insert(fact, follows);
        follows
    }

    fn has_false_disequation(&mut self, case: &mut Case, equations: &[[Expr; 2]]) -> bool {
        let goals = case.pairs(self.exprs, Op::Eq, false);
        goals.into_iter().take(4).any(|goal| {
            let width = goal[0].width();
            let mut difference = |[a, b]: [Expr; 2]| {
                Some(
                    self.polynomial(case, a, width, true)?
                        .plus(-1, &self.polynomial(case, b, width, true)?),
                )
            };
            let goal = difference(goal);
            let zeroes = equations.iter().filter_map(|&it| difference(it)).collect();
            goal.and_then(|it| it.follows_from(zeroes)) == Some(true)
        })
    }

    /// The number that `bits` are, modulo 2 to the `width`.
    fn polynomial(
        &mut self,
        case: &mut Case,
        bits: Expr,
        width: u32,
        is_signed: bool,
    ) -> Option<Polynomial> {
        self.steps = self.steps.checked_sub(1)?;
        let (exprs, is_cut) = (self.exprs, bits.width() >= width);
        let Some(node) = exprs.node(bits) else {
            return Some(Polynomial::constant(
                width,
                if is_signed { bits.signed_value()? as u128 } else { bits.value()? },
            ));
        };
        match (node.op, &node.operands[..]) {
            (Op::Add | Op::Sub | Op::Mul, &[a, b])
                if is_cut || self.cannot_wrap(case, bits, (node.op, a, b), is_signed) =>
            {
                let (a, b) = (
                    self.polynomial(case, a, width, is_signed)?,
                    self.polynomial(case, b, width, is_signed)?,
                );
                return if node.op == Op::Mul {
                    a.times(&b)
                } else {
                    Some(a.plus(if node.op == Op::Add { 1 } else { -1 }, &b))
                };
            }
            (Op::Not, &[a]) if is_cut || is_signed => {
                return Some(
                    Polynomial::constant(width, u128::MAX)
                        .plus(-1, &self.polynomial(case, a, width, is_signed)?),
                );
            }
            (Op::Shl, &[a, count]) if is_cut && count.value().is_some_and(|it| it < 127) => {
                return self.polynomial(
                    case,
                    exprs.mul(a, a.like(1 << count.value()?)),
                    width,
                    is_signed,
                );
            }
            (Op::Concat, &[high, low]) => {
                let high = self.polynomial(case, high, width, is_signed)?;
                return Some(
                    self.polynomial(case, low, width, false)?.plus(1 << low.width(), &high),
                );
            }
            (Op::URem | Op::SRem, &[a, b]) if is_cut => {
                let quotient =
                    exprs.apply(if node.op == Op::URem { Op::UDiv } else { Op::SDiv }, &[a, b]);
                return self.polynomial(
                    case,
                    exprs.sub(a, exprs.mul(quotient, b)),
                    width,
                    is_signed,
                );
            }
            (Op::SRem, &[a, b]) if is_signed && b.signed_value().is_some_and(|it| it > 0) => {
                let quotient =
                    self.polynomial(case, exprs.apply(Op::SDiv, &[a, b]), width, true)?;
                return Some(
                    self.polynomial(case, a, width, true)?.plus(-b.signed_value()?, &quotient),
                );
            }
            (Op::Extract { low: 0, .. }, &[a]) if is_cut => {
                return self.polynomial(case, a, width, is_signed);
            }
            (Op::Extend { is_signed: own, .. }, &[a]) if is_cut || is_signed || !own => {
                return self.polynomial(case, a, width, own);
            }
            (Op::Ite, &[condition, a, b]) => match case.value(exprs, condition) {
                Some(truth) => {
                    return self.polynomial(case, if truth { a } else { b }, width, is_signed);
                }
                None => case.undecided = case.undecided.or(Some(condition)),
            },
            _ => {}
        }
        let is_signed =
            is_cut || is_signed || self.is_implied(case, exprs.not(exprs.less(bits, bits.like(0))));
        let count = self.atoms.len() as u32;
        Some(Polynomial::atom(width, *self.atoms.entry((bits, is_signed)).or_insert(count)))
    }

    fn cannot_wrap(
        &mut self,
        case: &mut Case,
        result: Expr,
        (op, a, b): (Op, Expr, Expr),
        is_signed: bool,
    ) -> bool {
        let (exprs, width) =
            (self.exprs, if op == Op::Mul { 2 * a.width() } else { a.width() + 1 });
        let wide = |it| exprs.resize(it, width, is_signed);
        width <= 128
            && self.is_implied(case, exprs.eq(wide(result), exprs.apply(op, &[wide(a), wide(b)])))
    }
}
