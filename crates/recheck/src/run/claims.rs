//! Where the executor records what must not happen.

use quod_ir::LeakRule;

use super::state::State;
use super::{Executor, Step, Violation};
use crate::facts::{Moment, Scene};
use crate::plan::{Duty, Site};
use crate::smt::{Expr, Exprs, Sexp, Sort};
use crate::terms::Value;

/// The states that a fact is about, beside the present one.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub site: Site,
    pub old: &'a State,
    pub start: &'a State,
    pub result: Option<Value>,
}

/// Whether the numbers fall lexicographically. Bits cannot fall for ever; an integer must stay natural.
pub fn falls(exprs: &Exprs, numbers: &[[Expr; 2]]) -> Expr {
    numbers.iter().rev().fold(Expr::FALSE, |later, &[before, after]| {
        let is_natural = if before.sort == Sort::Int {
            exprs.not(exprs.less(before, Expr::int(0)))
        } else {
            Expr::TRUE
        };
        let is_less = exprs.less(after, before);
        exprs.or(
            exprs.and(is_less, is_natural),
            exprs.and(exprs.or(is_less, exprs.eq(after, before)), later),
        )
    })
}

impl<'a> Executor<'a> {
    pub(super) fn forbid(
        &mut self,
        duty: Duty,
        (site, fact): (Option<Site>, Option<usize>),
        condition: Expr,
    ) {
        if condition != Expr::FALSE {
            self.found.violations.push(Violation { duty, site, fact, condition });
        }
    }

    pub(super) fn check(&mut self, duty: Duty, state: &State, holds: Expr) {
        if !self.is_hypothesis {
            self.forbid(duty, (None, None), self.exprs.and(state.guard, self.exprs.not(holds)));
        }
    }

    fn fact(&mut self, text: &'a str, state: &State, context: Context<'_>) -> Option<Expr> {
        let layout = self.layout(context.site.procedure);
        let moments = [state, context.old, context.start].map(|it| it as &dyn Moment);
        let scene = Scene {
            space: self.space,
            vocabulary: &layout.vocabulary,
            moments,
            result: context.result,
        };
        scene.evaluate(self.facts.entry(text).or_insert_with(|| Sexp::parse(text)).as_ref()?)
    }

    /// A fact that is not well formed fails.
    pub(super) fn claim(
        &mut self,
        duty: Duty,
        facts: &'a [String],
        state: &State,
        context: Context<'_>,
    ) {
        for (index, text) in facts.iter().enumerate() {
            let holds = self
                .fact(text, state, context)
                .filter(|it| it.sort == Sort::Bool)
                .unwrap_or(Expr::FALSE);
            self.forbid(
                duty,
                (None, Some(index)),
                self.exprs.and(state.guard, self.exprs.not(holds)),
            );
        }
    }

    pub(super) fn assume(&mut self, facts: &'a [String], state: &mut State, context: Context<'_>) {
        for text in facts {
            let holds = self.fact(text, state, context).filter(|it| it.sort == Sort::Bool);
            state.assume(self.space, holds.unwrap_or(Expr::TRUE));
        }
    }

    pub(super) fn claim_fall(
        &mut self,
        ranking: &'a [String],
        [before, after]: [&State; 2],
        context: Context<'_>,
    ) {
        if !self.claims_termination {
            return;
        }
        let (site, mut numbers) = (context.site, Vec::new());
        for text in ranking {
            // The values with which a recursion was called are others at each depth.
            let at = |state| {
                if site.head.is_some() {
                    context
                } else {
                    Context { old: state, start: state, ..context }
                }
            };
            let pair = self.fact(text, before, at(before)).zip(self.fact(text, after, at(after)));
            let pair = pair
                .filter(|(a, b)| matches!(a.sort, Sort::Bits(_) | Sort::Int) && a.sort == b.sort);
            numbers.push(pair.map_or([Expr::int(0); 2], Into::into));
        }
        self.forbid(
            Duty::Falls(site),
            (None, None),
            self.exprs.and(after.guard, self.exprs.not(falls(self.exprs, &numbers))),
        );
        self.found.steps.push(Step { site, guard: after.guard, numbers });
    }

    /// The objects that the named variables of the running procedure, and the globals, are in.
    pub(super) fn roots(&self, state: &State, with_globals: bool) -> Vec<Expr> {
        let Some(active) = self.stack.last().filter(|_| self.claims_leaks) else {
            return Vec::new();
        };
        let is_root = |id: &&_| {
            let variable: &quod_ir::Variable = &self.program.variables[**id];
            variable.shown.is_some() && (with_globals || variable.owner.is_some())
        };
        active
            .layout
            .variables
            .iter()
            .filter(is_root)
            .filter_map(|&id| state.variable(id).object)
            .collect()
    }

    /// Looks for leaks in the executions that end here, where `condition` holds.
    pub(super) fn end(&mut self, state: &State, condition: Expr, stops: bool) {
        let is_strict = self.program.leak_rule == LeakRule::Unfreed;
        if !self.claims_leaks || self.is_hypothesis || is_strict && !stops {
            return;
        }
        let (exprs, mut blocks) = (self.exprs, state.memory.blocks(self.space, 0));
        blocks.retain(|it| self.plan.checks.contains(&it.1));
        let callers = self.stack.iter().flat_map(|it| it.roots.iter().copied());
        let roots = Vec::from_iter(callers.chain(self.roots(state, true)));
        let reached =
            (!is_strict && !blocks.is_empty()).then(|| state.memory.reached(self.space, &roots));
        for (number, check, is_alive) in blocks {
            let is_kept = reached.as_ref().map_or(Expr::FALSE, |it| it[&number]);
            self.check(
                Duty::Check(check),
                state,
                exprs.or(is_kept, exprs.not(exprs.and(condition, is_alive))),
            );
        }
    }

    /// The blocks from number `first` on are about to be forgotten, so they must not be alive.
    pub(super) fn forbid_blocks(&mut self, state: &State, first: u32) {
        for (_, check, is_alive) in state.memory.blocks(self.space, first) {
            if self.plan.checks.contains(&check) {
                self.check(Duty::Check(check), state, self.exprs.not(is_alive));
            }
        }
    }
}
