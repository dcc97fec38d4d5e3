//! A state on which an unproved goal may fail.

use quod_solver::quantified::{Search, Verdict};

use super::{Context, Lemmas, Part, Strategy, Worker};
use crate::wp::conditions::Shown;

/// A state is easier to read if its numbers are no larger than this.
const SMALL: [i32; 2] = [4, 100];
const EFFORT: u32 = 60;

impl Worker<'_> {
    /// Names and values; none if the solver has no candidate.
    pub fn failing_state(
        &mut self,
        context: &Context,
        part: &Part,
        shown: &Shown,
    ) -> Vec<(String, String)> {
        let (names, mut terms): (Vec<_>, Vec<_>) =
            shown.numbers.iter().chain(&part.witnesses).cloned().unzip();
        let goal = part.goal(&self.knowledge().theory);
        let elements = shown.elements(&self.knowledge().theory, goal);
        terms.extend(elements.iter().flat_map(|&(_, index, value)| [index, value]));
        for bound in SMALL.map(Some).into_iter().chain([None]).filter(|_| !terms.is_empty()) {
            let query = {
                let knowledge = self.knowledge();
                let pool = &knowledge.theory.pool;
                let small = bound.iter().flat_map(|&it| {
                    terms.iter().map(move |&term| pool.within(term, &(-it).into(), &it.into()))
                });
                let strategy = Strategy::new(Lemmas::None, Search::Shallow);
                knowledge.query(context, pool.implies(pool.and(small), goal), strategy, &terms)
            };
            if let Ok(Verdict::NoProof(values)) = query.map(|(query, _)| self.solve(query, EFFORT))
            {
                let mut values = values.iter().map(ToString::to_string);
                let mut state: Vec<_> = names.into_iter().zip(&mut values).collect();
                for (name, ..) in elements {
                    let element = values
                        .next()
                        .zip(values.next())
                        .map(|(index, it)| (format!("{name}[{index}]"), it));
                    state.extend(element.filter(|it| !state.contains(it)));
                }
                return state;
            }
        }
        Vec::new()
    }
}
