//! Well-founded induction: a goal may be assumed wherever some measure is less.
//!
//! That is sound for any measure, so the measures are guessed: first from the recursive functions
//! in the goal, then from the bounds on its variables.

use num_traits::Signed;
use quod_solver::quantified::{Expr, Pool, Shape, Sort};

use super::Knowledge;

const MAX_GUESSES: usize = 4;
const MAX_SIMPLE_GUESSES: usize = 2;
/// A bound beyond this is that of a machine type.
const MAX_BOUND_BITS: u64 = 6;

/// For all values of the variables, one of the literals holds.
pub(super) struct Clause {
    pub variables: Vec<Expr>,
    pub literals: Vec<Expr>,
}

impl Clause {
    /// Opens the quantifiers at the top, and the predicates that `unfold` gives the meaning of.
    pub fn new(
        pool: &Pool,
        variables: &[Expr],
        formula: Expr,
        unfold: impl Fn(Expr) -> Option<Expr>,
    ) -> Clause {
        let mut clause = Clause { variables: variables.to_vec(), literals: Vec::new() };
        let mut pending = pool.juncts(formula, false);
        pending.reverse();
        while let Some(literal) = pending.pop() {
            let opened = [(literal, true), (pool.not(literal), false)].into_iter().find_map(
                |(it, is_positive)| match &*pool.shape(it) {
                    Shape::Quantified(quantified) if quantified.is_universal == is_positive => {
                        let (variables, body) = pool.open(quantified);
                        clause.variables.extend(variables);
                        Some(if is_positive { body } else { pool.not(body) })
                    }
                    _ => None,
                },
            );
            match opened.or_else(|| unfold(literal)) {
                Some(inner) => pending.extend(pool.juncts(inner, false).into_iter().rev()),
                None => clause.literals.push(literal),
            }
        }
        clause
    }
}

impl Knowledge {
    /// Formulas each of which implies that `goal` holds for all values of the variables.
    pub(super) fn inductions(&self, variables: &[Expr], goal: Expr) -> Vec<Expr> {
        let pool = &self.theory.pool;
        let clause = Clause::new(pool, variables, goal, |atom| self.theory.unfold(atom));
        let matrix = pool.or(clause.literals.iter().copied());
        let numbers: Vec<_> =
            clause.variables.iter().copied().filter(|&it| pool.sort(it) == Sort::Int).collect();
        let guesses = self.guesses(&clause, matrix, &numbers);
        let step = |changed: &[Expr], (variable, measure): (Expr, Expr)| {
            let at = |variables: &[Expr], values: &[Expr]| {
                let is_less = pool.lt(pool.substitute(measure, variables, values), measure);
                pool.implies(
                    pool.and([pool.non_negative(measure), is_less]),
                    pool.substitute(matrix, variables, values),
                )
            };
            let others = pool.fresh_copies(changed);
            let direction =
                pool.as_sum(measure).factor(variable).map(Signed::signum).unwrap_or_default();
            let previous = at(&[variable], &[pool.plus(variable, -direction)]);
            pool.implies(pool.and([previous, pool.forall(&others, at(changed, &others))]), matrix)
        };
        let mut steps = self.inductions_on_predicates(&clause);
        // The step before is all that most proofs need, and brings no quantifier.
        steps.extend(guesses.iter().take(MAX_SIMPLE_GUESSES).map(|&guess| step(&[], guess)));
        steps.extend(guesses.iter().map(|&guess| step(&[guess.0], guess)));
        // With an accumulator, or two bounds that move, the other numbers change as well.
        steps.extend(
            guesses.first().filter(|_| numbers.len() > 1).map(|&guess| step(&numbers, guess)),
        );
        steps
    }

    /// Pairs of a variable and a measure that it is a part of, one for each variable and direction.
    fn guesses(&self, clause: &Clause, matrix: Expr, numbers: &[Expr]) -> Vec<(Expr, Expr)> {
        let (pool, mut all) = (&self.theory.pool, Vec::new());
        let in_scope = pool.free_variables(matrix);
        for (name, application) in pool.applications(matrix).into_iter().rev() {
            let (Some(measure), arguments) =
                (self.library.measures.get(&name), pool.shape(application).operands())
            else {
                continue;
            };
            let value = pool.substitute(measure.value, &measure.parameters, &arguments);
            if pool.free_variables(value).iter().all(|it| in_scope.contains(it)) {
                let moves = |it: Expr| {
                    measure.changing.iter().any(|&place| pool.mentions(arguments[place], &[it]))
                };
                all.extend(numbers.iter().map(|&it| (if moves(it) { 0 } else { 2 }, it, value)));
            }
        }
        let has_recursion = !all.is_empty();
        for &literal in clause.literals.iter().rev() {
            if let Shape::NonNegative(bound) = *pool.shape(pool.not(literal))
                && pool.as_sum(bound).constant.bits() <= MAX_BOUND_BITS
            {
                let grows = |it| pool.as_sum(bound).factor(it).is_some_and(Signed::is_positive);
                all.extend(
                    numbers.iter().rev().map(|&it| (if grows(it) { 1 } else { 3 }, it, bound)),
                );
            }
        }
        all.sort_by_key(|&(rank, ..)| rank);
        let mut seen = Vec::new();
        let distinct = all.into_iter().filter(|&(rank, variable, measure)| {
            let Some(is_up) = pool.as_sum(measure).factor(variable).map(Signed::is_positive) else {
                return false;
            };
            let is_new = !seen.contains(&(variable, is_up)) && (rank < 3 || !has_recursion);
            seen.push((variable, is_up));
            is_new
        });
        distinct.take(MAX_GUESSES).map(|(_, variable, measure)| (variable, measure)).collect()
    }
}
