//! The rules. Each gives premises that together imply its goal.

use serde::{Deserialize, Serialize};

use crate::expr::{Expr, Op, Quantifier, Relation, Shape, Sort, Substitution, Variable};
use crate::goal::{Goal, Triple};
use crate::problem::{Loop, Problem, Statement};
use crate::{Error, Prover, Result, refusal};

/// Formulas are text, so that a saved proof has only what its author typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Rule {
    Assignment,
    Exit,
    Conditional,
    Unwind,
    Invariant {
        invariant: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        variant: String,
    },
    Assert,
    Assume,
    Havoc,
    Choice,
    /// The solver proves a formula, or that a triple's precondition cannot hold.
    Close,
    Split,
    /// Takes the premise of an implication as a hypothesis, or constants for `forall`.
    Introduce,
    /// Of a `forall` among the hypotheses, or else of an `exists` to be proved.
    Instantiate {
        hypothesis: Option<usize>,
        terms: String,
    },
    /// Proves the premise of a hypothesis, and uses its conclusion.
    Detach {
        hypothesis: usize,
    },
    Rewrite {
        hypothesis: usize,
        backwards: bool,
    },
}

/// Each with its name, if the rule has several.
pub type Premises = Vec<(&'static str, Goal)>;

impl Rule {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Assignment => "assignment",
            Self::Exit => "exit",
            Self::Conditional => "conditional",
            Self::Unwind => "unwind",
            Self::Invariant { .. } => "invariant",
            Self::Assert => "assert",
            Self::Assume => "assume",
            Self::Havoc => "havoc",
            Self::Choice => "choice",
            Self::Close => "close",
            Self::Split => "split",
            Self::Introduce => "introduce",
            Self::Instantiate { .. } => "instantiate",
            Self::Detach { .. } => "detach",
            Self::Rewrite { .. } => "rewrite",
        }
    }

    fn misfit(&self) -> Error {
        refusal(format!("the rule `{}` does not apply to this goal", self.name()), "choose another")
    }

    pub(crate) fn premises(
        &self,
        problem: &Problem,
        goal: &Goal,
        prover: &mut Prover,
    ) -> Result<Premises> {
        match (self, goal) {
            (Rule::Close, _) if prover.proves(problem, goal) => Ok(Vec::new()),
            (Rule::Close, _) => {
                let cause = prover.trouble().unwrap_or("the solver does not prove this goal");
                Err(refusal(cause, "see the state in which it fails"))
            }
            (_, Goal::Triple(triple)) => self.on_triple(problem, goal, triple),
            (_, Goal::Formula { hypotheses, conclusion }) => {
                self.on_formula(problem, goal, hypotheses, conclusion)
            }
        }
    }

    fn on_triple(&self, problem: &Problem, goal: &Goal, triple: &Triple) -> Result<Premises> {
        let Some(first) = triple.program.first() else {
            return (*self == Rule::Exit)
                .then(|| Ok(vec![("", triple.implication(&triple.post)?)]))
                .ok_or(self.misfit())?;
        };
        let mut rest = triple.starting_with(&Vec::new());
        let triples = match (self, &**first) {
            (Rule::Assignment, Statement::Assign(target, value)) => {
                rest.update.assign(target, triple.evaluate(value)?);
                vec![("", rest)]
            }
            (Rule::Conditional, Statement::If(condition, then, otherwise)) => vec![
                ("then", triple.starting_with(then).assuming(condition)?),
                ("else", triple.starting_with(otherwise).assuming(&condition.negated())?),
            ],
            (Rule::Unwind, Statement::While(Loop { condition, body, .. })) => {
                let round = body.iter().chain([first]).cloned().collect();
                vec![(
                    "",
                    triple.starting_with(&vec![
                        Statement::If(condition.clone(), round, Vec::new()).into(),
                    ]),
                )]
            }
            (Rule::Invariant { invariant, variant }, Statement::While(inner)) => {
                let invariant =
                    Expr::all(problem.parse(invariant, goal, Sort::Bool)?).within_limits()?;
                let variant = match (problem.is_total, variant.trim().is_empty()) {
                    (true, true) => {
                        return Err(refusal(
                            "total correctness needs a variant",
                            "give a term that falls in each round, and is not negative",
                        ));
                    }
                    (_, true) => Vec::new(),
                    (_, false) => problem.parse(variant, goal, Sort::Integer)?,
                };
                return by_invariant(problem, goal, (triple, inner), &invariant, &variant);
            }
            (Rule::Assert, Statement::Assert(formula)) => {
                return Ok(vec![
                    ("holds", triple.implication(formula)?),
                    ("rest", Goal::Triple(rest.assuming(formula)?)),
                ]);
            }
            (Rule::Assume, Statement::Assume(formula)) => vec![("", rest.assuming(formula)?)],
            (Rule::Havoc, Statement::Havoc(target)) => {
                rest.update.assign(target, problem.fresh(target, &goal.free()).term());
                vec![("", rest)]
            }
            (Rule::Choice, Statement::Choose(choices)) => {
                choices.iter().map(|choice| ("choice", triple.starting_with(choice))).collect()
            }
            _ => return Err(self.misfit()),
        };
        Ok(triples.into_iter().map(|(name, triple)| (name, Goal::Triple(triple))).collect())
    }

    fn on_formula(
        &self,
        problem: &Problem,
        goal: &Goal,
        hypotheses: &[Expr],
        conclusion: &Expr,
    ) -> Result<Premises> {
        let with = |more: &[Expr], conclusion: &Expr| -> Result<Goal> {
            let more = Expr::all(more.iter().cloned()).within_limits()?.conjuncts();
            Ok(Goal::Formula {
                hypotheses: [hypotheses, &more].concat(),
                conclusion: conclusion.clone().within_limits()?,
            })
        };
        let instance = |bound: &[Variable], body: &Expr, text: &str| {
            let terms = problem.parse(text, goal, Sort::Integer)?;
            if terms.len() != bound.len() || bound.iter().any(|it| it.sort != Sort::Integer) {
                return Err(refusal(
                    format!("the quantifier needs {} terms", bound.len()),
                    "put commas between them",
                ));
            }
            Ok(body
                .substitute(&bound.iter().cloned().zip(terms).collect())
                .within_limits()?
                .simplified())
        };
        let subject = match *self {
            Rule::Instantiate { hypothesis: Some(index), .. }
            | Rule::Detach { hypothesis: index }
            | Rule::Rewrite { hypothesis: index, .. } => {
                hypotheses.get(index).ok_or(self.misfit())?
            }
            _ => conclusion,
        };
        let only = match (self, subject.shape()) {
            (Rule::Split, Shape::Apply(Op::And, _)) => {
                return conclusion
                    .conjuncts()
                    .iter()
                    .map(|it| Ok(("conjunct", with(&[], it)?)))
                    .collect();
            }
            (Rule::Introduce, Shape::Apply(Op::Implies, sides)) => with(&sides[..1], &sides[1])?,
            (Rule::Introduce, Shape::Quantified(Quantifier::Forall, bound, body)) => {
                let (mut taken, mut constants) = (goal.free(), Substitution::new());
                for variable in bound {
                    let constant = problem.fresh(variable, &taken);
                    constants.insert(variable.clone(), constant.term());
                    taken.insert(constant);
                }
                with(&[], &body.substitute(&constants))?
            }
            (
                Rule::Instantiate { hypothesis: Some(_), terms },
                Shape::Quantified(Quantifier::Forall, bound, body),
            ) => with(&[instance(bound, body, terms)?], conclusion)?,
            (
                Rule::Instantiate { hypothesis: None, terms },
                Shape::Quantified(Quantifier::Exists, bound, body),
            ) => with(&[], &instance(bound, body, terms)?)?,
            (Rule::Detach { .. }, Shape::Apply(Op::Implies, sides)) => {
                return Ok(vec![
                    ("premise", with(&[], &sides[0])?),
                    ("use", with(&sides[1..], conclusion)?),
                ]);
            }
            (&Rule::Rewrite { backwards, .. }, Shape::Apply(Op::Compare(Relation::Eq), sides)) => {
                let rewritten = conclusion
                    .replace(&sides[usize::from(backwards)], &sides[usize::from(!backwards)]);
                if rewritten == *conclusion {
                    return Err(self.misfit());
                }
                with(&[], &rewritten.within_limits()?.simplified())?
            }
            _ => return Err(self.misfit()),
        };
        Ok(vec![("", only)])
    }
}

/// The last two premises know nothing of the precondition and the update.
fn by_invariant(
    problem: &Problem,
    goal: &Goal,
    (triple, inner): (&Triple, &Loop),
    invariant: &Expr,
    variant: &[Expr],
) -> Result<Premises> {
    let under = |condition: Expr| Expr::all([invariant.clone(), condition]).conjuncts();
    let mut preserved =
        Triple::new(under(inner.condition.clone()), inner.body.clone(), invariant.clone());
    let (mut taken, mut same, mut falls) = (goal.free(), Vec::new(), Vec::new());
    for term in variant {
        let before = problem.fresh(&Variable::new("V0", Sort::Integer), &taken);
        let is_less = [
            Expr::integer(0).compare(Relation::Le, &before.term()),
            term.compare(Relation::Lt, &before.term()),
        ];
        falls.push(Expr::all(same.iter().cloned().chain(is_less)).within_limits()?);
        same.push(term.compare(Relation::Eq, &before.term()));
        taken.insert(before);
    }
    if !variant.is_empty() {
        preserved.pre.extend(same);
        preserved.post = Expr::all([invariant.clone(), Expr::any(falls)]).within_limits()?;
    }
    let rest = Triple::new(
        under(inner.condition.negated()),
        triple.program[1..].to_vec(),
        triple.post.clone(),
    );
    Ok(vec![
        ("initially valid", triple.implication(invariant)?),
        ("preserved", Goal::Triple(preserved)),
        ("use case", Goal::Triple(rest)),
    ])
}
