//! Decides conditions with products or quotients by trying every value, where their unknowns have few.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::decide::{Answer, Judge};
use crate::smt::{Expr, Exprs, Op, Sort};

const MAX_UNKNOWNS: usize = 6;
/// Evaluation recurses.
const MAX_DEPTH: u32 = 100_000;
const MAX_CASES: usize = 1 << 17;
/// The cases, times the size of the conditions.
const MAX_WORK: usize = 1 << 30;
/// Values are sought this far from 0, and a solver must show that there are no others.
const REACH: i128 = 300;
const TURN: Duration = Duration::from_millis(500);

/// For each condition, whether it can hold. `None` if this method does not suit them.
pub fn decide(judge: &Judge<'_>, exprs: &Exprs, conditions: &[Expr]) -> Option<Vec<bool>> {
    let mut circuit = Circuit::of(exprs, conditions).filter(Circuit::is_nonlinear)?;
    let (domains, count) = domains(judge, &circuit, conditions)?;
    let mut possible = vec![false; conditions.len()];
    for case in 0..count {
        (case % 64 > 0 || judge.has_time()).then_some(())?;
        let mut rest = case;
        circuit.set(domains.iter().map(|values| {
            let value = values[rest % values.len()];
            rest /= values.len();
            value
        }));
        for (root, is_possible) in possible.iter_mut().enumerate().filter(|it| !*it.1) {
            *is_possible = circuit.holds(root)?;
        }
        if !possible.contains(&false) {
            break;
        }
    }
    Some(possible)
}

pub fn are_few(judge: &Judge<'_>, exprs: &Exprs, conditions: &[Expr]) -> bool {
    Circuit::of(exprs, conditions).and_then(|it| domains(judge, &it, conditions)).is_some()
}

/// The values of each unknown, and the number of their combinations.
fn domains(
    judge: &Judge<'_>,
    circuit: &Circuit<'_>,
    conditions: &[Expr],
) -> Option<(Vec<Vec<Expr>>, usize)> {
    let exprs = circuit.exprs;
    let mut own = BTreeMap::<u8, Vec<Expr>>::new();
    for conjunct in conjuncts(exprs, shared_guard(exprs, conditions)) {
        own.entry(circuit.support(conjunct)).or_default().push(conjunct);
    }
    let mut domains = Vec::new();
    for (place, &(unknown, _)) in circuit.unknowns.iter().enumerate() {
        let bound = exprs.all(own.remove(&(1 << place)).into_iter().flatten());
        domains.push(domain(judge, exprs, unknown, bound)?);
    }
    let count = domains.iter().try_fold(1, |count, it| it.len().checked_mul(count));
    let count = count.filter(|&it| it <= MAX_CASES && it * circuit.gates.len() <= MAX_WORK)?;
    Some((domains, count))
}

/// The latest link that their chains of conjunctions have in common. Each of them implies it.
fn shared_guard(exprs: &Exprs, conditions: &[Expr]) -> Expr {
    let chain = |it| successors(Some(it), |&it| exprs.parts(it, Op::And).map(|[before, _]| before));
    let mut conditions = conditions.iter().copied().filter(|&it| it != Expr::FALSE);
    let first = Vec::from_iter(conditions.next().into_iter().flat_map(chain));
    // For each link that has been met, where its chain joins the first.
    let mut joins = FxHashMap::from_iter(first.iter().copied().zip(0..));
    let mut deepest = 0;
    for condition in conditions {
        let new = Vec::from_iter(chain(condition).take_while(|it| !joins.contains_key(it)));
        let join = chain(condition).nth(new.len()).map_or(first.len(), |it| joins[&it]);
        joins.extend(new.into_iter().map(|it| (it, join)));
        deepest = deepest.max(join);
    }
    first.get(deepest).copied().unwrap_or(Expr::TRUE)
}

fn conjuncts(exprs: &Exprs, condition: Expr) -> BTreeSet<Expr> {
    let chain = exprs.cone(&[condition], |it| it.op == Op::And);
    let parts = chain.iter().flat_map(|it| it.1.operands.iter().copied()).chain([condition]);
    parts.filter(|&it| exprs.parts::<2>(it, Op::And).is_none()).collect()
}

/// All the values for which `bound`, which has no other unknown, holds.
fn domain(judge: &Judge<'_>, exprs: &Exprs, unknown: Expr, bound: Expr) -> Option<Vec<Expr>> {
    let mut values = BTreeSet::from_iter(match unknown.sort {
        Sort::Bool => vec![Expr::FALSE, Expr::TRUE],
        Sort::Array => return None,
        _ => (-REACH..=REACH).map(|it| unknown.like(it)).collect(),
    });
    let is_whole = values.len() < 2 * REACH as usize;
    let (mut circuit, mut kept) = (Circuit::of(exprs, &[bound])?, Vec::new());
    while let Some(value) = values.pop_first() {
        judge.has_time().then_some(())?;
        circuit.set([value]);
        kept.extend(circuit.holds(0)?.then_some(value));
    }
    let is_far = || {
        exprs
            .or(exprs.less(unknown, unknown.like(-REACH)), exprs.less(unknown.like(REACH), unknown))
    };
    let is_complete = is_whole
        || [-REACH, REACH].iter().all(|&it| !kept.contains(&unknown.like(it)))
            && judge.ask_each(exprs, &[exprs.and(bound, is_far())], TURN) == Answer::Impossible;
    is_complete.then_some(kept)
}

/// Conditions in a form that is quick to evaluate.
struct Circuit<'a> {
    exprs: &'a Exprs,
    gates: Vec<(Op, Vec<Wire>)>,
    roots: Vec<Wire>,
    /// Each with its gate.
    unknowns: Vec<(Expr, usize)>,
    /// For each gate, its expression, and a bit for each unknown that it depends on.
    supports: Vec<(Expr, u8)>,
    /// For each gate, its value and the case that it is from.
    values: Vec<(Expr, u32)>,
    case: u32,
}

#[derive(Clone, Copy)]
enum Wire {
    Constant(Expr),
    Gate(usize),
}

impl<'a> Circuit<'a> {
    /// `None` with a quantifier, a function of something, too many unknowns or too great a depth.
    fn of(exprs: &'a Exprs, conditions: &[Expr]) -> Option<Self> {
        let cone = exprs.cone(conditions, |_| true);
        let wire = |&it: &Expr| {
            cone.binary_search_by_key(&it, |it| it.0).map_or(Wire::Constant(it), Wire::Gate)
        };
        let (mut gates, mut unknowns) = (Vec::new(), Vec::new());
        let (mut supports, mut depths) = (Vec::<(Expr, u8)>::new(), Vec::<u32>::new());
        for (expr, node) in &cone {
            let (wires, mut support, mut depth) =
                (Vec::from_iter(node.operands.iter().map(wire)), 0, 0);
            for wire in &wires {
                if let Wire::Gate(gate) = *wire {
                    (support, depth) = (support | supports[gate].1, depth.max(depths[gate] + 1));
                }
            }
            match node.op {
                Op::Function(_) if wires.is_empty() && unknowns.len() < MAX_UNKNOWNS => {
                    support = 1 << unknowns.len();
                    unknowns.push((*expr, gates.len()));
                }
                Op::Function(_) | Op::Forall | Op::Bound(_) => return None,
                _ if depth > MAX_DEPTH => return None,
                _ => {}
            }
            gates.push((node.op, wires));
            supports.push((*expr, support));
            depths.push(depth);
        }
        let (roots, values) =
            (conditions.iter().map(wire).collect(), vec![(Expr::FALSE, 0); cone.len()]);
        Some(Self { exprs, gates, roots, unknowns, supports, values, case: 0 })
    }

    fn support(&self, expr: Expr) -> u8 {
        self.supports.binary_search_by_key(&expr, |it| it.0).map_or(0, |gate| self.supports[gate].1)
    }

    fn is_nonlinear(&self) -> bool {
        self.gates.iter().any(|(op, wires)| {
            matches!(op, Op::Mul | Op::UDiv | Op::SDiv | Op::URem | Op::SRem)
                && matches!(wires[1], Wire::Gate(_))
        })
    }

    fn set(&mut self, values: impl IntoIterator<Item = Expr>) {
        self.case += 1;
        for (&(_, gate), value) in self.unknowns.iter().zip(values) {
            self.values[gate] = (value, self.case);
        }
    }

    fn holds(&mut self, root: usize) -> Option<bool> {
        Some(self.value(self.roots[root])? == Expr::TRUE)
    }

    /// `None` if it does not fold to a constant.
    fn value(&mut self, wire: Wire) -> Option<Expr> {
        let gate = match wire {
            Wire::Constant(value) => return Some(value),
            Wire::Gate(gate) if self.values[gate].1 == self.case => {
                return Some(self.values[gate].0);
            }
            Wire::Gate(gate) => gate,
        };
        let value = match (self.gates[gate].0, &self.gates[gate].1[..]) {
            (Op::Ite, &[condition, a, b]) => {
                let chosen = if self.value(condition)? == Expr::TRUE { a } else { b };
                self.value(chosen)?
            }
            (op, &[a]) => self.exprs.checked(op, &[self.value(a)?])?,
            (op, &[a, b]) => match (op, self.value(a)?) {
                (Op::And, settled @ Expr::FALSE) | (Op::Or, settled @ Expr::TRUE) => settled,
                (_, a) => self.exprs.checked(op, &[a, self.value(b)?])?,
            },
            _ => return None,
        };
        self.values[gate] = (value, self.case);
        value.value().map(|_| value)
    }
}
