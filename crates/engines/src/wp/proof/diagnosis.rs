//! A state on which an unproved goal may fail.

use quod_solver::quantified::{Expr, Search, Verdict};

use super::{Context, Lemmas, Part, Strategy, Worker};

/// A state is easier to read if its numbers are no larger than this.
const SMALL: [i32; 2] = [4, 100];
const EFFORT: u32 = 60;

impl Worker<'_> {
    /// Names and values; none if the solver has no candidate.
    pub fn failing_state(
        &mut self,
        context: &Context,
        part: &Part,
        shown: &[(String, Expr)],
    ) -> Vec<(String, String)> {
        let (names, terms): (Vec<_>, Vec<_>) = shown.iter().chain(&part.witnesses).cloned().unzip();
        if terms.is_empty() {
            return Vec::new();
        }
        for bound in SMALL.map(Some).into_iter().chain([None]) {
            let query = {
                let knowledge = self.knowledge();
                let (pool, goal) = (&knowledge.theory.pool, part.goal(&knowledge.theory));
                let small = bound.iter().flat_map(|&it| {
                    terms.iter().map(move |&term| pool.within(term, &(-it).into(), &it.into()))
                });
                let strategy = Strategy::new(Lemmas::None, Search::Shallow);
                knowledge.query(context, pool.implies(pool.and(small), goal), strategy, &terms)
            };
            if let Ok(Verdict::NoProof(values)) = query.map(|(query, _)| self.solve(query, EFFORT))
            {
                return names.into_iter().zip(values.iter().map(ToString::to_string)).collect();
            }
        }
        Vec::new()
    }
}
