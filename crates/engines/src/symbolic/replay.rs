//! From a solver's model to a counterexample in the ledger.

use quod_ir::{CheckKind, World};
use quod_ledger::Obstacle;
use quod_logic::{Evaluator, Model};

use super::executor::Halt;
use super::prover::Prover;
use super::unrolling::{Meaning, Obligation, Unrolling};
use super::witness::Witness;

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
        let mut broken: Vec<usize> =
            (0..group.len()).filter(|&at| model.holds(&terms.table(), exact[at])).collect();
        if !model.is_exact() {
            return Err(Halt::TooLarge);
        }
        assert!(!broken.is_empty(), "the solver's model does not satisfy the query");
        let refutes = self.refutes && task.goal.world == World::Separate;
        let is_real = refutes && !unrolling.is_generalised;
        if refutes
            && let Some(&first) = [Meaning::Fails, Meaning::Inexact]
                .iter()
                .find_map(|&meaning| broken.iter().find(|&&at| group[at].meaning == meaning))
        {
            // An execution may break many claims, and a tidier one only this. The rest get their turn.
            if is_real && self.workspace.layout.scope.has_annotations {
                broken = vec![first];
            }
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
                _ if unrolling.is_inexact => continue,
                Meaning::Inexact => continue,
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
}
