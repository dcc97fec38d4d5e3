//! Termination: a ranking function proves that a loop or a recursion ends, and a recurrent set that
//! an execution reaches refutes it.

mod atoms;
mod bounded;
mod goals;
mod invariants;
mod lasso;
mod model;
mod proofs;
mod queries;
mod ranking;
mod variants;

use quod_ir::{Program, World};

use self::goals::Goals;
use self::lasso::Hunter;
use self::model::Model;
use self::proofs::Proofs;
use self::ranking::Effort;
use crate::{Engine, Task};

/// The steps of concrete runs before any solver starts, before the costly proofs, and at the end.
const STEPS: [u64; 3] = [100_000, 3_000_000, 40_000_000];

pub struct Termination;

impl Engine for Termination {
    fn name(&self) -> &'static str {
        "infer"
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Any]
    }

    fn share(&self) -> u32 {
        24
    }

    fn applies(&self, program: &Program) -> bool {
        program.checks.ids().any(|check| goals::Goal::of(program, check).is_some())
    }

    fn deduces(&self) -> bool {
        true
    }

    fn run(&self, task: &Task<'_>) {
        let goals = Goals::new(task);
        if goals.remain().is_some() && !task.options.asks_for_bounded_search() {
            decide(&goals);
        }
        goals.finish();
    }
}

/// The cheapest method first. Each gives `None` if nothing is left to do.
fn decide(goals: &Goals<'_>) -> Option<()> {
    let mut hunter = Hunter::new(goals);
    hunter.hunt(STEPS[0])?;
    let model = Model::of(goals.task);
    let mut proofs = model.as_ref().map(|model| Proofs::new(goals, model));
    if let Some(proofs) = &mut proofs {
        proofs.rank(Effort::Guards)?;
        proofs.find_invariants()?;
        proofs.rank(Effort::Sums)?;
        proofs.suspects()?.into_iter().try_for_each(|inputs| hunter.follow(inputs))?;
        proofs.rank_if_defined(Effort::Guards)?;
    }
    hunter.hunt(STEPS[1])?;
    // By now the other engines have found invariants.
    let model = model.as_ref().and_then(|_| Model::of(goals.task));
    if let Some(mut proofs) = model.as_ref().map(|model| Proofs::new(goals, model)) {
        proofs.find_invariants()?;
        proofs.rank(Effort::Phases)?;
        proofs.rank_if_defined(Effort::Sums)?;
        proofs.rank_if_defined(Effort::Phases)?;
    }
    bounded::search(goals)?;
    hunter.hunt(STEPS[2])
}
