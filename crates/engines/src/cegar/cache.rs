//! Answers that outlive a refinement. The next exploration asks nearly the same questions of
//! stronger states, so it is the reasons that are kept: models, and the premises that were needed.

use std::collections::VecDeque;

use quod_logic::{Evaluator, Model, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::transitions::{LocationId, Queries, Reply};

const MODELS_PER_CONDITION: usize = 48;

/// What is known of the states that a question starts from.
pub struct Premises {
    location: LocationId,
    list: Vec<Term>,
    set: FxHashSet<Term>,
    all: Term,
}

#[derive(Default)]
pub struct Cache {
    /// By the condition of the edge, the latest first.
    models: FxHashMap<Term, VecDeque<Evaluator<Model>>>,
    /// By that and the goal: sets of premises that rule the goal out.
    cores: FxHashMap<(Term, Term), Vec<Vec<Term>>>,
}

impl Premises {
    pub fn new(queries: &Queries<'_>, location: LocationId, list: Vec<Term>) -> Self {
        let all = queries.system.terms.all(list.iter().copied());
        Self { location, set: list.iter().copied().collect(), all, list }
    }
}

impl Cache {
    /// A model of the premises, the condition of an edge and the goal, if there is one.
    pub fn witness(
        &mut self,
        queries: &mut Queries<'_>,
        premises: &Premises,
        enabled: Term,
        goal: Term,
    ) -> Option<Option<&mut Evaluator<Model>>> {
        let system = queries.system;
        let cores = self.cores.entry((enabled, goal)).or_default();
        if cores.iter().any(|core| core.iter().all(|it| premises.set.contains(it))) {
            return Some(None);
        }
        let models = self.models.entry(enabled).or_default();
        let fits = |model: &mut _| system.holds(model, goal) && system.holds(model, premises.all);
        if let Some(at) = models.iter_mut().position(fits) {
            return Some(models.get_mut(at));
        }
        match queries.ask(premises.location, &[&[enabled, goal], &premises.list[..]].concat())? {
            Reply::Possible(model) => {
                models.truncate(MODELS_PER_CONDITION - 1);
                models.push_front(model);
                Some(models.front_mut())
            }
            Reply::Impossible(mut core) => {
                core.retain(|it| premises.set.contains(it));
                cores.push(core);
                Some(None)
            }
        }
    }
}
