//! Weakest preconditions, pushed up through a program by substitution. That gives its tableau, and
//! the implications that are left for the solver.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use quod_while::syntax::Position;

use crate::expr::{Expr, Op, Quantifier, Relation, Shape, Sort};
use crate::goal::without_old;
use crate::problem::{Loop, Program, Statement};
use crate::simplify::Sum;
use crate::tactics::first_loop;
use crate::{Dialect, Goal, Proof, Result, Rule, refusal};

pub enum Line {
    Code(String),
    Condition(Expr),
    /// A condition that must follow from the one on the line above, as the premise of this name.
    Consequence(Expr, &'static str),
}

#[derive(Default)]
pub struct Derivation {
    /// The tableau, each line with its indentation.
    pub lines: Vec<(usize, Line)>,
    /// Each statement from the last to the first, with its rule and its precondition.
    pub steps: Vec<(String, &'static str, Expr)>,
    /// Each loop, with what must hold after it.
    loops: Vec<(Arc<Statement>, Expr)>,
    invariants: BTreeMap<Position, Expr>,
}

impl Derivation {
    /// A loop has the invariant that it first has in `proof`, or else `true`.
    pub fn of(proof: &Proof) -> Result<Derivation> {
        let (problem, mut derivation) = (proof.problem(), Derivation::default());
        for node in proof.nodes().iter().rev() {
            if let (Goal::Triple(triple), Some(Rule::Invariant { invariant, .. })) =
                (&*node.goal, &node.rule)
            {
                let invariant = Expr::all(problem.parse(invariant, &node.goal, Sort::Bool)?);
                derivation.invariants.extend(first_loop(triple).map(|it| (it.start, invariant)));
            }
        }
        let (triple, mut program) = (&problem.triple, Program::new());
        for (index, (target, value)) in triple.update.0.iter().enumerate() {
            if triple.update.0[..index].iter().any(|it| value.free().contains(&it.0)) {
                return Err(refusal("a tableau has no parallel update", "write it as assignments"));
            }
            program.push(Statement::Assign(target.clone(), value.clone()).into());
        }
        program.extend(triple.program.iter().cloned());
        derivation.lines.push((0, Line::Condition(triple.post.clone())));
        let pre = without_old(&derivation.block(&program, triple.post.clone(), 0)?);
        derivation.weaken(0, pre, Expr::all(triple.pre.clone()), "consequence");
        derivation.lines.reverse();
        Ok(derivation)
    }

    /// The lines are made from the last to the first. The latest is `needed`.
    fn weaken(&mut self, depth: usize, needed: Expr, given: Expr, premise: &'static str) {
        if needed != given {
            self.lines.pop();
            self.lines.extend([
                (depth, Line::Consequence(needed, premise)),
                (depth, Line::Condition(given)),
            ]);
        }
    }

    fn block(&mut self, program: &Program, post: Expr, depth: usize) -> Result<Expr> {
        program.iter().try_rfold(post, |post, statement| {
            let heading = Dialect::Printed.heading(statement);
            let (rule, pre) = self.statement(statement, &post, depth)?;
            let pre = pre.within_limits()?;
            self.lines.extend([
                (depth, Line::Code(heading.clone())),
                (depth, Line::Condition(pre.clone())),
            ]);
            self.steps.push((heading.trim_end_matches([';', '{', ' ']).into(), rule, pre.clone()));
            Ok(pre)
        })
    }

    fn inner(
        &mut self,
        closing: &str,
        program: &Program,
        post: &Expr,
        depth: usize,
    ) -> Result<Expr> {
        self.lines.extend([
            (depth, Line::Code(closing.into())),
            (depth + 1, Line::Condition(post.clone())),
        ]);
        self.block(program, post.clone(), depth + 1)
    }

    fn statement(
        &mut self,
        statement: &Arc<Statement>,
        post: &Expr,
        depth: usize,
    ) -> Result<(&'static str, Expr)> {
        Ok(match &**statement {
            Statement::Assign(target, value) => (
                "ψ[e/x]",
                post.substitute(&[(target.clone(), value.clone())].into())
                    .within_limits()?
                    .without_stores(),
            ),
            Statement::Assert(formula) => ("φ ∧ ψ", Expr::all([formula.clone(), post.clone()])),
            Statement::Assume(formula) => ("φ → ψ", formula.implies(post)),
            Statement::Havoc(target) => (
                "∀x : ψ",
                Shape::Quantified(Quantifier::Forall, vec![target.clone()], post.clone()).into(),
            ),
            Statement::If(condition, then, otherwise) => {
                let (second, first) = (
                    self.inner("}", otherwise, post, depth)?,
                    self.inner("} else {", then, post, depth)?,
                );
                (
                    "(b → φ₁) ∧ (¬b → φ₂)",
                    Expr::all([condition.implies(&first), condition.negated().implies(&second)]),
                )
            }
            Statement::Choose(choices) => {
                let mut all = Vec::new();
                for choice in choices.iter().rev() {
                    all.insert(
                        0,
                        self.inner(
                            if all.is_empty() { "}" } else { "} or {" },
                            choice,
                            post,
                            depth,
                        )?,
                    );
                }
                ("φ₁ ∧ φ₂", Expr::all(all))
            }
            Statement::While(Loop { condition, body, start, .. }) => {
                let invariant = self.invariants.get(start).cloned().unwrap_or(Expr::truth(true));
                self.loops.insert(0, (statement.clone(), post.clone()));
                self.weaken(
                    depth,
                    post.clone(),
                    Expr::all([invariant.clone(), condition.negated()]),
                    "use case",
                );
                self.steps.push((
                    "the end of the loop's body".into(),
                    "the invariant",
                    invariant.clone(),
                ));
                let needed = self.inner("}", body, &invariant, depth)?;
                self.weaken(
                    depth + 1,
                    needed,
                    Expr::all([invariant.clone(), condition.clone()]),
                    "preserved",
                );
                ("the invariant", invariant)
            }
        })
    }

    /// Of the loop whose condition starts there.
    pub fn invariant_at(&self, line: u32, column: u32) -> Option<&Expr> {
        self.invariants.iter().find(|it| (it.0.line, it.0.column) == (line, column)).map(|it| it.1)
    }

    /// The implications of the tableau: the line of each, its name, and its two sides.
    pub fn conditions(&self) -> impl Iterator<Item = (usize, &'static str, &Expr, &Expr)> {
        self.lines.windows(2).enumerate().filter_map(|(index, pair)| {
            match (&pair[0].1, &pair[1].1) {
                (
                    Line::Condition(given) | Line::Consequence(given, _),
                    Line::Consequence(needed, premise),
                ) => Some((index + 1, *premise, given, needed)),
                _ => None,
            }
        })
    }

    /// For each loop with none inside it, L₀, L₁, ...: it ends within so many rounds, as it should.
    pub fn unrollings(&self, rounds: usize) -> Vec<(String, Vec<Expr>)> {
        let unrolled = |(statement, post): &(Arc<Statement>, Expr)| {
            let Statement::While(Loop { condition, body, .. }) = &**statement else { return None };
            crate::problem::loops(body).is_empty().then_some(())?;
            let next = |last: &Expr| {
                let round = Derivation::default().block(body, last.clone(), 0).ok()?;
                Some(solved(
                    &Expr::all([condition.negated().implies(post), condition.implies(&round)])
                        .within_limits()
                        .ok()?,
                ))
            };
            let first = solved(&Expr::all([post.clone(), condition.negated()]));
            let heading = Dialect::Printed.heading(statement).trim_end_matches(" do {").into();
            Some((heading, std::iter::successors(Some(first), next).take(rounds + 1).collect()))
        };
        self.loops.iter().filter_map(unrolled).collect()
    }
}

/// A linear formula of one variable as the ranges in which it holds; any other, simplified.
fn solved(formula: &Expr) -> Expr {
    ranges(formula).unwrap_or_else(|| formula.simplified())
}

fn ranges(formula: &Expr) -> Option<Expr> {
    let free = formula.free();
    let variable = free.first().filter(|it| free.len() == 1 && it.sort == Sort::Integer)?;
    let mut points = BTreeSet::from([BigInt::ZERO]);
    gather_roots(formula, &variable.term(), &mut points)?;
    // Between two points that are not neighbours, no comparison changes its value.
    let holds = |at: &BigInt| {
        formula
            .substitute(&[(variable.clone(), Expr::integer(at.clone()))].into())
            .simplified()
            .decided()
    };
    let values: Vec<_> = points.iter().map(|at| Some((at, holds(at)?))).collect::<Option<_>>()?;
    let runs = values.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1).map(|run| {
        let ends = [(run[0].0, points.first()), (run[run.len() - 1].0, points.last())];
        let term = variable.term();
        match ends
            .map(|(end, outermost)| (Some(end) != outermost).then(|| Expr::integer(end.clone())))
        {
            [Some(low), Some(high)] if low == high => term.compare(Relation::Eq, &low),
            [low, high] => Expr::all(
                low.map(|it| it.compare(Relation::Le, &term))
                    .into_iter()
                    .chain(high.map(|it| term.compare(Relation::Le, &it))),
            ),
        }
    });
    Some(Expr::any(runs.collect()))
}

/// The integers on both sides of each place where a comparison changes its value.
fn gather_roots(formula: &Expr, variable: &Expr, points: &mut BTreeSet<BigInt>) -> Option<()> {
    let Shape::Apply(Op::Compare(_), sides) = formula.shape() else {
        return formula.operands().iter().try_for_each(|it| gather_roots(it, variable, points));
    };
    let difference = Sum::difference(&sides[0].simplified(), &sides[1].simplified());
    match &difference.terms[..] {
        [] => {}
        [(only, factor)] if only == variable => {
            points.extend((-1..=1).map(|it| (-&difference.constant).div_floor(factor) + it))
        }
        _ => return None,
    }
    Some(())
}
