//! Decides conditions with products or quotients by trying every value, where their unknowns have few.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::decide::{Answer, Judge};
use crate::smt::{Expr, Exprs, Op, Sort};

const MAX_UNKNOWNS: usize = 6;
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
    let shared = conditions.iter().map(|&it| conjuncts(exprs, it)).reduce(|a, b| &a & &b)?;
    let mut own = BTreeMap::<Expr, Vec<Expr>>::new();
    for conjunct in shared {
        if let [(unknown, _)] = Circuit::of(exprs, &[conjunct])?.unknowns[..] {
            own.entry(unknown).or_default().push(conjunct);
        }
    }
    let mut domains = Vec::new();
    for (unknown, _) in &circuit.unknowns {
        domains.push(domain(
            judge,
            exprs,
            *unknown,
            exprs.all(own.remove(unknown).into_iter().flatten()),
        )?);
    }
    let count = domains.iter().try_fold(1, |count, it| it.len().checked_mul(count));
    let count = count.filter(|&it| it <= MAX_CASES && it * circuit.gates.len() <= MAX_WORK)?;
    Some((domains, count))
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
    /// `None` with a quantifier, a function of something, or too many unknowns.
    fn of(exprs: &'a Exprs, conditions: &[Expr]) -> Option<Self> {
        let cone = exprs.cone(conditions, |_| true);
        let wire = |&it: &Expr| {
            cone.binary_search_by_key(&it, |it| it.0).map_or(Wire::Constant(it), Wire::Gate)
        };
        let mut unknowns = Vec::new();
        for (gate, (expr, node)) in cone.iter().enumerate() {
            match node.op {
                Op::Function(_) if node.operands.is_empty() && unknowns.len() < MAX_UNKNOWNS => {
                    unknowns.push((*expr, gate))
                }
                Op::Function(_) | Op::Forall | Op::Bound(_) => return None,
                _ => {}
            }
        }
        Some(Self {
            exprs,
            gates: cone
                .iter()
                .map(|it| (it.1.op, it.1.operands.iter().map(wire).collect()))
                .collect(),
            roots: conditions.iter().map(wire).collect(),
            unknowns,
            values: vec![(Expr::FALSE, 0); cone.len()],
            case: 0,
        })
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
