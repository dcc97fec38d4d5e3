//! Witnesses for an existential goal, from among the numbers that the hypotheses speak of.

use quod_solver::quantified::{Expr, Shape, Sort};

use super::{Context, Knowledge};

const MAX_INSTANCES: usize = 64;

impl Knowledge {
    /// The goal, with instances of its existentials as further ways to hold. That changes nothing
    /// but what the solver sees.
    pub(super) fn with_witnesses(&self, context: &Context, goal: Expr) -> Expr {
        let (pool, mut numbers) = (&self.theory.pool, Vec::new());
        for hypothesis in context.hypotheses.iter().rev().filter(|it| pool.has_quantifier(it.holds))
        {
            pool.walk(hypothesis.holds, &mut Default::default(), |_, shape| {
                // The ends of the ranges of quantifiers.
                if let Shape::NonNegative(bound) = *shape
                    && !pool.free_variables(bound).is_empty()
                {
                    let parts = pool.as_sum(bound).parts.into_iter().map(|(part, _)| part);
                    for part in parts.filter(|&it| pool.free_variables(it).is_empty()) {
                        numbers.extend((!numbers.contains(&part)).then_some(part));
                    }
                }
            });
        }
        let mut ways = vec![goal];
        for literal in pool.juncts(goal, false) {
            let Shape::Quantified(quantified) = &*pool.shape(literal) else { continue };
            let variables = &quantified.variables;
            if quantified.is_universal || variables.iter().any(|&it| pool.sort(it) != Sort::Int) {
                continue;
            }
            let count = (1..=numbers.len())
                .rfind(|it| it.saturating_pow(variables.len() as u32) <= MAX_INSTANCES);
            let tuples = variables.iter().fold(vec![Vec::new()], |tuples, _| {
                let choices = &numbers[..count.unwrap_or(0)];
                tuples
                    .iter()
                    .flat_map(|tuple| choices.iter().map(move |&it| [&tuple[..], &[it]].concat()))
                    .collect()
            });
            ways.extend(
                tuples
                    .iter()
                    .map(|tuple: &Vec<Expr>| pool.substitute(quantified.body, variables, tuple)),
            );
        }
        if ways.len() > 1 { pool.or(ways) } else { goal }
    }
}
