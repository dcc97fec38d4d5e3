//! Guesses that no execution has needed. Changed samples miss some states, and a solver may need
//! a fact in more than one form.

use quod_ir::Quantifier;

use super::{Choice, PATIENCE, Selection, WORK};
use crate::candidates::expr::{Expr, Op};
use crate::candidates::site::Site;

impl Selection<'_> {
    /// Adds for each loop up to `count` guesses of at most `max_cost` that say more than the chosen.
    pub fn add_extras(&mut self, count: usize, max_cost: u32) {
        for choice in &mut self.loops {
            let (simulator, limit) = (self.simulator, self.simulator.work() + WORK / 8);
            for _ in (0..PATIENCE).take_while(|_| simulator.has_time(limit)) {
                let Some(sample) = self.rng.choice(&choice.site.samples.states) else { break };
                let mutant = choice.mutator.mutant(sample, &mut self.rng);
                let mutant = mutant.filter(|it| choice.extras.len() < count && choice.allows(it));
                let found = mutant.and_then(|it| choice.pool.excluding(&it, max_cost));
                let found = found.filter(|it| it.cost <= max_cost).map(|it| it.formula);
                choice.extras.extend(found.filter(|it| choice.site.always(it)));
            }
            choice.add_other_forms();
        }
        if self.loops.iter().any(|it| !it.extras.is_empty()) {
            self.search(self.simulator.work() + WORK / 4);
        }
    }
}

impl Choice<'_> {
    fn add_other_forms(&mut self) {
        let moving =
            self.chosen.iter().filter(|_| self.site.arrays.iter().any(|it| self.site.writes(it)));
        let siblings: Vec<_> =
            moving.flat_map(|it| self.pool.siblings(it).into_iter().take(2)).collect();
        for formula in siblings.into_iter().chain(instances(self.site)) {
            if self.invariants().all(|it| *it != formula) {
                self.extras.push(formula);
            }
        }
    }
}

/// What the precondition says of a recursive function at the next index. A solver makes that instance
/// only once it has the term, and it is what shows that a running sum does not overflow.
fn instances(site: &Site<'_>) -> Vec<Expr> {
    let mut found = Vec::new();
    for goal in site.reading.goals.iter().map(|it| site.scope.localise(&site.unfolded(it))) {
        let Op::Quantified(Quantifier::Forall, names) = goal.op() else { continue };
        let is_recursive = goal.any(&|it| matches!(it.op(), Op::Apply(..)));
        if names.len() > 1
            || !is_recursive
            || !site.scope.admits(&goal)
            || site.scope.may_change(&goal)
        {
            continue;
        }
        let counters = site.changing().filter(|it| it.is_index).map(|it| it.term.expr.plus(1));
        let all = counters.map(|next| goal.operands()[0].substitute(&[(names[0].0, next)]));
        found.extend(all.filter(|it| site.always(&goal) && site.always(it)).take(1));
    }
    found
}
