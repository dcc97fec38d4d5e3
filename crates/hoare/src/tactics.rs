//! Which rules fit a goal, and "finish this branch". Nothing here is trusted.

use std::collections::{BTreeMap, BTreeSet};

use quod_while::parse;

use crate::convert::Converter;
use crate::expr::{Expr, Op, Quantifier, Relation, Shape, Sort, Substitution, Variable};
use crate::problem::{Loop, Problem, Statement, assigned, loops};
use crate::{Goal, Proof, Prover, Rule, Triple};

/// How many rounds of loops one call of [`finish`] unwinds.
const MAX_UNWINDINGS: u32 = 32;

/// Inferred clauses in While, such as `invariant i <= n`, by the line and column of their loop's condition.
#[derive(Default)]
pub struct Advice(pub BTreeMap<(u32, u32), Vec<String>>);

impl Advice {
    fn clauses(&self, problem: &Problem, inner: &Loop, keyword: &str, sort: Sort) -> Vec<Expr> {
        let clauses = self.0.get(&(inner.start.line, inner.start.column)).into_iter().flatten();
        // A Boolean is an integer there.
        let integers = problem.key.as_ref().map(|_| Default::default());
        let parsed = clauses
            .filter_map(|it| parse::expressions(it.strip_prefix(keyword)?, integers.as_ref()).ok());
        parsed
            .flatten()
            .filter_map(|it| Converter::new(problem, []).expect(&it, sort).ok())
            .collect()
    }
}

impl Proof {
    /// The rules that apply to an open goal. Their texts are as the source has them, or else empty.
    pub fn rules_for(&self, index: usize) -> Vec<Rule> {
        let Some(node) = self.nodes().get(index).filter(|it| it.rule.is_none()) else {
            return Vec::new();
        };
        match &*node.goal {
            Goal::Formula { hypotheses, conclusion } => rules_for_formula(hypotheses, conclusion),
            Goal::Triple(triple) => match triple.program.first().map(|it| &**it) {
                None => vec![Rule::Exit],
                Some(Statement::Assign(..)) => vec![Rule::Assignment],
                Some(Statement::If(..)) => vec![Rule::Conditional],
                Some(Statement::Assert(_)) => vec![Rule::Assert],
                Some(Statement::Assume(_)) => vec![Rule::Assume],
                Some(Statement::Havoc(_)) => vec![Rule::Havoc],
                Some(Statement::Choose(_)) => vec![Rule::Choice],
                Some(Statement::While(Loop { invariant, variant, .. })) => {
                    let dialect = self.problem().dialect();
                    let invariant =
                        invariant.as_ref().map(|it| dialect.text(it)).unwrap_or_default();
                    vec![
                        Rule::Invariant { invariant, variant: dialect.list(variant) },
                        Rule::Unwind,
                    ]
                }
            },
        }
    }

    /// Whether the solver would close the goal.
    pub fn can_close(&self, index: usize, prover: &mut Prover) -> bool {
        self.nodes().get(index).is_some_and(|node| prover.proves(self.problem(), &node.goal))
    }
}

fn rules_for_formula(hypotheses: &[Expr], conclusion: &Expr) -> Vec<Rule> {
    let mut rules = Vec::from_iter(match conclusion.shape() {
        Shape::Apply(Op::And, _) => Some(Rule::Split),
        Shape::Apply(Op::Implies, _) | Shape::Quantified(Quantifier::Forall, ..) => {
            Some(Rule::Introduce)
        }
        Shape::Quantified(..) => Some(Rule::Instantiate { hypothesis: None, terms: String::new() }),
        _ => None,
    });
    for (hypothesis, formula) in hypotheses.iter().enumerate() {
        match formula.shape() {
            Shape::Quantified(Quantifier::Forall, ..) => {
                rules.push(Rule::Instantiate { hypothesis: Some(hypothesis), terms: String::new() })
            }
            Shape::Apply(Op::Implies, _) => rules.push(Rule::Detach { hypothesis }),
            Shape::Apply(Op::Compare(Relation::Eq), sides) => {
                let changes = |&backwards: &bool| {
                    conclusion
                        .replace(&sides[usize::from(backwards)], &sides[usize::from(!backwards)])
                        != *conclusion
                };
                rules.extend(
                    [false, true]
                        .into_iter()
                        .filter(changes)
                        .map(|backwards| Rule::Rewrite { hypothesis, backwards }),
                );
            }
            _ => {}
        }
    }
    rules
}

/// Executes each program of a branch and closes what the solver can. At a loop, it takes the
/// invariant of the source and of `advice`; with neither, it unwinds while the rounds are known.
pub fn finish(proof: &mut Proof, index: usize, advice: &Advice, prover: &mut Prover) {
    let (mut next, mut unwindings, mut first_unwinding) = (index, 0, None);
    while next < proof.branch(index).end && prover.has_time() {
        let (goal, rules) = (proof.nodes()[next].goal.clone(), proof.rules_for(next));
        match (&*goal, rules.first()) {
            _ if proof.nodes()[next].rule.is_some() => {}
            (Goal::Formula { .. }, first) => {
                if proof.apply(next, Rule::Close, prover).is_err() && first == Some(&Rule::Split) {
                    let _ = proof.apply(next, Rule::Split, prover);
                }
            }
            (Goal::Triple(triple), _)
                if is_dead_end(proof, next, triple)
                    && proof.apply(next, Rule::Close, prover).is_ok() => {}
            (Goal::Triple(triple), Some(Rule::Invariant { .. })) => {
                if use_invariant(proof, next, advice, prover) {
                    next = proof.branch(next).end;
                    continue;
                } else if has_known_round(proof.problem(), triple, prover) {
                    let first = *first_unwinding.get_or_insert(next);
                    unwindings += 1;
                    if unwindings > MAX_UNWINDINGS {
                        return proof.prune(first);
                    }
                    let _ = proof.apply(next, Rule::Unwind, prover);
                }
            }
            (_, rule) => _ = rule.map(|rule| proof.apply(next, rule.clone(), prover)),
        }
        next += 1;
    }
}

/// An arm that no state takes is worth closing at once if there is more to it than its exit.
fn is_dead_end(proof: &Proof, index: usize, triple: &Triple) -> bool {
    ["then", "else"].contains(&proof.nodes()[index].premise)
        && !loops(&proof.problem().triple.program).is_empty()
        && !triple.pre.is_empty()
}

pub(crate) fn first_loop(triple: &Triple) -> Option<&Loop> {
    if let Statement::While(inner) = &**triple.program.first()? { Some(inner) } else { None }
}

fn has_known_round(problem: &Problem, triple: &Triple, prover: &mut Prover) -> bool {
    let condition = first_loop(triple).and_then(|it| triple.evaluate(&it.condition).ok());
    condition.is_some_and(|it| {
        [it.negated(), it].iter().any(|it| prover.follows_at_once(problem, &triple.pre, it))
    })
}

/// Gives whether there was an invariant to try. The rule drops what is known before the loop, so
/// as much of that as the proof needs is added to it.
pub(crate) fn use_invariant(
    proof: &mut Proof,
    index: usize,
    advice: &Advice,
    prover: &mut Prover,
) -> bool {
    let (problem, goal) = (proof.problem().clone(), proof.nodes()[index].goal.clone());
    let Goal::Triple(triple) = &*goal else { return false };
    let Some(inner) = first_loop(triple) else { return false };
    let given: Vec<_> = inner
        .invariant
        .iter()
        .cloned()
        .chain(advice.clauses(&problem, inner, "invariant", Sort::Bool))
        .collect();
    let advised = advice.clauses(&problem, inner, "variant", Sort::Integer);
    let variant =
        problem.dialect().list(if inner.variant.is_empty() { &advised } else { &inner.variant });
    if given.is_empty()
        && advised.is_empty()
        && !advice.0.contains_key(&(inner.start.line, inner.start.column))
    {
        return false;
    }
    let (names, context) = context(&problem, triple, inner);
    let given = Expr::all(given).substitute(&names);
    let mut attempt = |carried: &[Expr]| {
        let (mut trial, invariant) =
            (proof.clone(), Expr::all([std::slice::from_ref(&given), carried].concat()));
        let variant = if problem.is_total { variant.clone() } else { String::new() };
        trial
            .apply(
                index,
                Rule::Invariant { invariant: problem.dialect().text(&invariant), variant },
                prover,
            )
            .ok()?;
        finish(&mut trial, index, advice, prover);
        Some((trial.open_goals(index).count() == 0, trial))
    };
    let Some((is_closed, mut best)) = attempt(&[]) else { return false };
    let is_new = |it: &Expr| {
        !given.conjuncts().contains(it)
            && problem.parse(&problem.dialect().text(it), &goal, Sort::Bool).is_ok()
    };
    let mut carried: Vec<_> = context.into_iter().filter(is_new).collect();
    if let Some((true, closed)) =
        (!is_closed && !carried.is_empty()).then(|| attempt(&carried)).flatten()
    {
        best = closed;
        for index in (0..carried.len()).rev() {
            let fewer = [&carried[..index], &carried[index + 1..]].concat();
            if let Some((true, closed)) = attempt(&fewer) {
                (best, carried) = (closed, fewer);
            }
        }
    }
    *proof = best;
    true
}

/// Better names for the first values of variables, and the facts that hold throughout a loop because
/// it changes nothing in them.
fn context(problem: &Problem, triple: &Triple, inner: &Loop) -> (Substitution, Vec<Expr>) {
    let (in_loop, anywhere) = (assigned(&inner.body), assigned(&problem.triple.program));
    let changed: BTreeSet<_> =
        in_loop.iter().chain(triple.update.0.iter().map(|it| &it.0)).cloned().collect();
    let constant = |variable: &Variable| {
        let sides = problem
            .triple
            .pre
            .iter()
            .filter(|it| matches!(it.shape(), Shape::Apply(Op::Compare(Relation::Eq), _)));
        let is_fixed =
            |it: &Expr| it.free().iter().all(|it| !anywhere.contains(it) && !changed.contains(it));
        let mut others = sides
            .flat_map(|it| [[0, 1], [1, 0]].map(|order| order.map(|side| &it.operands()[side])));
        others
            .find(|[own, other]| **own == variable.term() && is_fixed(other))
            .map(|[_, other]| other.clone())
    };
    let names: Substitution =
        anywhere.iter().filter_map(|it| Some((it.old(), constant(it)?))).collect();
    let first: Substitution = changed
        .iter()
        .filter(|_| triple.is_initial)
        .map(|it| (it.clone(), it.old().term().substitute(&names)))
        .collect();
    let lasting =
        |it: &Expr| Some(it.substitute(&first)).filter(|it| it.free().is_disjoint(&changed));
    let values = triple.update.0.iter().filter(|it| !in_loop.contains(&it.0));
    let equations = values.filter_map(|(variable, value)| {
        Some(variable.term().compare(Relation::Eq, &lasting(value)?))
    });
    let unchanged =
        problem.variables.values().filter(|it| triple.is_initial && !changed.contains(it));
    let mentioned = triple.post.free();
    let olds = unchanged
        .filter(|it| mentioned.contains(&it.old()))
        .map(|it| it.term().compare(Relation::Eq, &it.old().term()));
    let facts = triple
        .pre
        .iter()
        .filter_map(lasting)
        .chain(equations)
        .chain(olds)
        .filter(|it| it.decided() != Some(true))
        .collect();
    (names, facts)
}
