//! What is to be proved: a Hoare triple with an update, or a first-order formula.

use std::collections::BTreeSet;

use crate::Result;
use crate::expr::{Expr, Substitution, Variable};
use crate::problem::Program;

#[derive(Clone, Debug)]
pub enum Goal {
    Triple(Triple),
    Formula { hypotheses: Vec<Expr>, conclusion: Expr },
}

/// `{pre} [update] program {post}`: from each state in which `pre` holds, changed by `update`.
#[derive(Clone, Debug)]
pub struct Triple {
    pub pre: Vec<Expr>,
    pub(crate) update: Update,
    pub program: Program,
    pub post: Expr,
    /// Whether `pre` speaks of the program's first state, so that `old(x)` is its `x`.
    pub(crate) is_initial: bool,
}

/// Parallel assignments, at most one to each variable.
#[derive(Clone, Debug, Default)]
pub struct Update(pub Vec<(Variable, Expr)>);

impl Update {
    pub fn apply(&self, expr: &Expr) -> Result<Expr> {
        let values: Substitution = self.0.iter().cloned().collect();
        expr.substitute(&values).within_limits()?.simplified().within_limits()
    }

    /// `value` is read in the state before the whole update.
    pub fn assign(&mut self, target: &Variable, value: Expr) {
        self.0.retain(|it| it.0 != *target);
        if value != target.term() {
            self.0.push((target.clone(), value));
        }
    }
}

impl Triple {
    pub(crate) fn new(pre: Vec<Expr>, program: Program, post: Expr) -> Triple {
        Triple { pre, update: Update::default(), program, post, is_initial: false }
    }

    /// What `expr` says just before the program, in the variables of `pre`.
    pub(crate) fn evaluate(&self, expr: &Expr) -> Result<Expr> {
        let value = self.update.apply(expr)?;
        Ok(if self.is_initial { without_old(&value).simplified() } else { value })
    }

    pub(crate) fn implication(&self, conclusion: &Expr) -> Result<Goal> {
        Ok(Goal::Formula { hypotheses: self.pre.clone(), conclusion: self.evaluate(conclusion)? })
    }

    pub(crate) fn assuming(mut self, condition: &Expr) -> Result<Triple> {
        self.pre.extend(self.evaluate(condition)?.conjuncts());
        Ok(self)
    }

    /// With `first` in place of its first statement.
    pub(crate) fn starting_with(&self, first: &Program) -> Triple {
        Triple { program: [first, &self.program[1..]].concat(), ..self.clone() }
    }
}

/// A formula as it reads in the program's first state.
pub fn without_old(formula: &Expr) -> Expr {
    let olds = formula.free().into_iter().filter(|it| it.is_old);
    formula
        .substitute(&olds.map(|it| (it.clone(), Variable { is_old: false, ..it }.term())).collect())
}

impl Goal {
    /// Beside these, a triple's program has only the variables of the source.
    pub(crate) fn free(&self) -> BTreeSet<Variable> {
        match self {
            Goal::Formula { hypotheses, conclusion } => {
                hypotheses.iter().chain([conclusion]).flat_map(Expr::free).collect()
            }
            Goal::Triple(Triple { pre, update, post, .. }) => pre
                .iter()
                .chain(update.0.iter().map(|it| &it.1))
                .chain([post])
                .flat_map(Expr::free)
                .collect(),
        }
    }
}
