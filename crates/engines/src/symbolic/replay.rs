//! From a solver's model to a counterexample in the ledger.

use quod_ir::{CheckKind, World};
use quod_ledger::Obstacle;
use quod_logic::{Evaluator, Model, Sort, Term};

use super::executor::Halt;
use super::prover::{Possibility, Prover};
use super::unrolling::{Choice, Meaning, Obligation, Unrolling};
use super::witness::Witness;

/// Before a counterexample is shown, the solver is asked for one with inputs this small.
const SMALL_INPUT: i128 = 100;
const MAX_TIDIED_INPUTS: usize = 64;
const TIDYING_EFFORT: u32 = 200;

impl Prover<'_> {
    /// The obligations that the model breaks. If the interpreter does not agree, the ledger hears why.
    pub(super) fn explain(
        &mut self,
        unrolling: &Unrolling,
        group: &[Obligation],
        mut model: Evaluator<Model>,
    ) -> Result<Vec<Obligation>, Halt> {
        let (task, terms) = (self.task, &self.workspace.terms);
        let exact: Vec<_> = group.iter().map(|o| self.exact(o.condition)).collect();
        let broken: Vec<usize> =
            (0..group.len()).filter(|&at| model.holds(&terms.table(), exact[at])).collect();
        assert!(!broken.is_empty(), "the solver's model does not satisfy the query");
        let is_real = task.goal.world == World::Separate && !unrolling.is_generalised;
        if task.goal.world == World::Separate
            && let Some(&first) = broken.iter().find(|&&at| group[at].meaning == Meaning::Fails)
        {
            let tidied =
                if is_real { self.tidy(unrolling, exact[first], &mut model)? } else { None };
            for mut model in tidied.into_iter().chain([model]) {
                let mut witness = Witness::new(self.workspace, unrolling, &mut model);
                task.refute(&mut witness, 2 * unrolling.steps + 1000);
                if task.ledger.is_refuted(group[first].check) {
                    break;
                }
            }
        }
        for obligation in broken
            .iter()
            .map(|&at| group[at])
            .filter(|o| is_real && !task.ledger.is_refuted(o.check))
        {
            let is_leak = task.subject.program.checks[obligation.check].kind == CheckKind::Leak;
            let obstacle = match obligation.meaning {
                Meaning::FixedAddress => Obstacle::FixedAddress,
                Meaning::LostBeforeFailure => Obstacle::LostBeforeFailure,
                Meaning::Fails if is_leak && unrolling.census.has_exposed => {
                    Obstacle::HiddenPointer
                }
                Meaning::Fails => Obstacle::NotReplayed,
            };
            if (task.keep_going)() {
                task.ledger.note_obstacle(task.goal.entry, obligation.check, obstacle);
            }
        }
        Ok(broken.into_iter().map(|at| group[at]).collect())
    }

    /// A model of `failure` with small inputs, which people read more easily, if one comes cheaply.
    fn tidy(
        &mut self,
        unrolling: &Unrolling,
        failure: Term,
        model: &mut Evaluator<Model>,
    ) -> Result<Option<Evaluator<Model>>, Halt> {
        let terms = &self.workspace.terms;
        let mut small = Vec::new();
        for &(guard, choice) in &unrolling.choices {
            if let Choice::Input(value) = choice
                && let Sort::Bits(width @ 9..) = terms.sort(value)
                && model.holds(&terms.table(), guard)
            {
                let shifted = terms.add(value, terms.int(width.into(), SMALL_INPUT));
                small.push(terms.ule(shifted, terms.int(width.into(), 2 * SMALL_INPUT)));
            }
        }
        let all_small = terms.all(small.iter().copied());
        if small.len() > MAX_TIDIED_INPUTS || model.holds(&terms.table(), all_small) {
            return Ok(None);
        }
        Ok(match self.ask(&[failure, all_small], Some(TIDYING_EFFORT))? {
            Possibility::Possible(model) => Some(model),
            _ => None,
        })
    }
}
