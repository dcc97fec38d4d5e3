//! What goes into a query: the goal's hypotheses, and the axioms and lemmas about their symbols.

use quod_ledger::Cause;
use quod_solver::Unknown;
use quod_solver::quantified::{Expr, Name, Query, Search, Shape};
use rustc_hash::FxHashSet;

use super::{Context, Hypothesis, Knowledge};
use crate::wp::reliance::Reliance;
use crate::wp::theory::ARRAY;

const MAX_PAIRS: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lemmas {
    None,
    /// Those that took more than unfolding to prove.
    Hard,
    All,
    /// Only these two facts, or this one.
    Pair(usize, usize),
}

#[derive(Clone, Copy)]
pub struct Strategy {
    pub lemmas: Lemmas,
    pub search: Search,
}

impl Strategy {
    pub const fn new(lemmas: Lemmas, search: Search) -> Self {
        Self { lemmas, search }
    }

    /// A wider search finds its proofs soon, and on a false goal would never end.
    pub(super) fn most_effort(self) -> u32 {
        match self.search {
            _ if matches!(self.lemmas, Lemmas::Pair(..)) => 60,
            Search::Narrow | Search::Polynomial | Search::Shallow => u32::MAX,
            Search::Deep => 1_500,
            Search::ModelBased | Search::Exact => 200,
        }
    }
}

/// Formulas, together with the axioms of every symbol in them.
#[derive(Default)]
struct Closure {
    axioms: Vec<Expr>,
    seen: FxHashSet<Expr>,
    names: FxHashSet<Name>,
    doubt: Option<Cause>,
}

impl Knowledge {
    fn close(&self, closure: &mut Closure, root: Expr) {
        let mut pending = vec![root];
        while let Some(next) = pending.pop() {
            self.theory.pool.walk(next, &mut closure.seen, |_, shape| {
                if let Shape::Apply(name, _) = *shape
                    && closure.names.insert(name)
                {
                    let axioms = self.theory.axioms_of(name);
                    closure.axioms.extend(&axioms);
                    pending.extend(axioms);
                    closure.doubt = closure.doubt.take().or_else(|| self.theory.doubt_about(name));
                }
            });
        }
    }

    fn closure_of(&self, context: &Context, goal: Expr) -> Closure {
        let mut closure = Closure::default();
        let roots = [goal].into_iter().chain(context.hypotheses.iter().map(|it| it.holds));
        roots.for_each(|root| self.close(&mut closure, root));
        closure
    }

    /// The query that asks for a way to break `goal`, and the hypotheses that its core is about.
    pub(super) fn query(
        &self,
        context: &Context,
        goal: Expr,
        strategy: Strategy,
        shown: &[Expr],
    ) -> Result<(Query, Vec<Hypothesis>), Unknown> {
        let (pool, mut closure) = (&self.theory.pool, Closure::default());
        let is_allowed = |it: &Hypothesis| {
            !context.avoided.iter().any(|check| it.reliance.checks.contains(check))
        };
        let mut hypotheses: Vec<_> =
            context.hypotheses.iter().filter(|it| is_allowed(it)).collect();
        let roots = [goal]
            .into_iter()
            .chain(hypotheses.iter().map(|it| it.holds))
            .chain(shown.iter().copied());
        roots.for_each(|root| self.close(&mut closure, root));
        let mut facts: Vec<_> = (self.library.facts.iter().enumerate())
            .filter(|(index, fact)| {
                let is_chosen = match strategy.lemmas {
                    Lemmas::None => false,
                    Lemmas::Hard => !fact.is_easy,
                    Lemmas::All => true,
                    Lemmas::Pair(first, second) => [first, second].contains(index),
                };
                let is_usable = fact.source.check.is_none() || *index < context.lemmas && is_chosen;
                fact.source.is_usable && is_usable && is_allowed(&fact.hypothesis)
            })
            .map(|(_, fact)| fact)
            .collect();
        while let Some(next) = facts.iter().position(|fact| {
            fact.names.is_empty() || fact.names.iter().any(|name| closure.names.contains(name))
        }) {
            let hypothesis = &facts.remove(next).hypothesis;
            self.close(&mut closure, hypothesis.holds);
            hypotheses.push(hypothesis);
        }
        hypotheses.retain(|it| it.holds != Expr::TRUE);
        let (plain, tracked): (Vec<_>, Vec<_>) = hypotheses
            .into_iter()
            .partition(|it| it.reliance == Reliance::default() && it.span.is_none());
        let mut facts = closure.axioms;
        facts.extend(plain.iter().map(|it| it.holds).chain([pool.not(goal)]));
        let named: Vec<_> = tracked.iter().map(|it| it.holds).collect();
        let query = Query::new(pool, &facts, &named, shown, strategy.search)?;
        Ok((query, tracked.into_iter().cloned().collect()))
    }

    /// Lemmas that feed each other swamp the search, so this gives them two at a time: those whose
    /// functions are all in the goal or its hypotheses, the latest first.
    pub(super) fn pairs_of_lemmas(&self, context: &Context, goal: Expr) -> Vec<Strategy> {
        let closure = self.closure_of(context, goal);
        let facts = self.library.facts[..context.lemmas].iter().enumerate().rev();
        let fitting = facts.filter(|(_, fact)| {
            fact.source.check.is_some()
                && !fact.is_easy
                && fact.names.iter().all(|name| closure.names.contains(name))
        });
        let all: Vec<_> = fitting.map(|(index, _)| index).collect();
        let pairs = (0..all.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let singles = (0..all.len()).map(|it| (it, it));
        let strategies = singles
            .chain(pairs)
            .map(|(a, b)| Strategy::new(Lemmas::Pair(all[a], all[b]), Search::Narrow));
        strategies.take(if all.len() > 1 { MAX_PAIRS } else { 0 }).collect()
    }

    /// The query whether the facts and the axioms have a model, if any model of it is a real one:
    /// each symbol in it is free to choose, or is defined in full, and no value is unspecified.
    pub(super) fn exact_query(&self, facts: &[Expr]) -> Option<Query> {
        let (pool, mut closure) = (&self.theory.pool, Closure::default());
        let axioms = self.library.facts.iter().filter(|fact| fact.source.check.is_none());
        let facts: Vec<_> =
            facts.iter().copied().chain(axioms.map(|it| it.hypothesis.holds)).collect();
        facts.iter().for_each(|&fact| self.close(&mut closure, fact));
        let mut is_exact = closure.names.iter().all(|&name| self.theory.is_exact(name));
        // A model may have two arrays with the same elements, and need not have all arrays.
        let compares_arrays =
            |&it: &Expr| matches!(*pool.shape(it), Shape::Eq(a, _) if pool.sort(a) == ARRAY);
        is_exact &= !closure.seen.iter().any(compares_arrays);
        pool.walk(pool.and(facts.iter().copied()), &mut FxHashSet::default(), |_, shape| {
            is_exact &= !matches!(shape, Shape::Quantified(it) if it.variables.iter().any(|&it| pool.sort(it) == ARRAY));
        });
        is_exact.then(|| {
            Query::new(pool, &[facts, closure.axioms].concat(), &[], &[], Search::Exact).ok()
        })?
    }

    /// Why less is known of the goal, or else of its hypotheses, than the user wrote.
    pub(super) fn doubt(&self, context: &Context, goal: Expr) -> Option<Cause> {
        self.closure_of(context, goal).doubt
    }
}
