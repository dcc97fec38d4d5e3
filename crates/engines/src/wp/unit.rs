//! One procedure's conditions, and how far their proof has come.

use std::sync::{Arc, Mutex};

use quod_ir::{CheckId, CheckKind, ProcedureId, Program};
use quod_solver::Unknown;
use quod_solver::quantified::Expr;

use super::Session;
use super::conditions::{
    Conclusion, Conditions, Origin, Point, Purpose, Settings, Wrapping, generate,
};
use super::proof::{Context, Failure, Hypothesis, Outcome, Part, lock};
use super::reliance::Reliance;

/// How often the conditions are made again, before all conversions are exact.
pub const MAX_REVISIONS: usize = 6;
pub const EFFORT_FOR_HOPES: u32 = 50;

pub struct Unit {
    pub conditions: Conditions,
    /// One for each goal.
    progress: Vec<Mutex<Progress>>,
}

#[derive(Default)]
struct Progress {
    outcome: Option<Outcome>,
    /// The most that it has had.
    effort: u32,
}

impl Unit {
    /// The conditions, with nothing proved.
    pub fn unproved(session: &Session<'_>, root: ProcedureId, settings: &Settings) -> Unit {
        let theory = &session.team.knowledge().theory;
        let conditions = generate(theory, session.task.subject, session.survey, settings, root);
        Unit { progress: conditions.goals.iter().map(|_| Mutex::default()).collect(), conditions }
    }

    /// Makes the conditions, with each conversion either exact or proved not to wrap.
    pub fn new(
        session: &Session<'_>,
        root: ProcedureId,
        mut settings: Settings,
    ) -> Result<Unit, Unknown> {
        for revision in 0.. {
            if revision == MAX_REVISIONS {
                settings.wrapping = Wrapping::Everywhere;
            }
            let unit = Unit::unproved(session, root, &settings);
            let hopes: Vec<_> =
                unit.goals(|purpose| matches!(purpose, Purpose::NoWrap(_))).collect();
            session.team.each(&hopes, EFFORT_FOR_HOPES, |worker, &index| {
                let goal = &unit.conditions.goals[index];
                let part = Part::of(&worker.knowledge().theory, &goal.conclusion);
                let proof = worker
                    .proves(&unit.context(session.program(), &goal.point, false), part.conclusion);
                lock(&unit.progress[index]).outcome = proof.map_err(Failure::Halted).transpose();
            });
            session.keep_going()?;
            let mut is_settled = true;
            for index in hopes {
                match (unit.outcome(index), unit.conditions.goals[index].purpose) {
                    (Some(Ok(_)), _) => continue,
                    (Some(Err(Failure::Halted(halt))), _) => return Err(halt),
                    (_, Purpose::NoWrap(conversion)) => settings.wrapping.make_exact(conversion),
                    _ => {}
                }
                is_settled = false;
            }
            if is_settled {
                return Ok(unit);
            }
        }
        unreachable!("with every conversion exact, there is nothing to hope for")
    }

    pub fn goals<'a>(
        &'a self,
        chosen: impl Fn(Purpose) -> bool + 'a,
    ) -> impl Iterator<Item = usize> + 'a {
        (0..self.progress.len()).filter(move |&index| chosen(self.conditions.goals[index].purpose))
    }

    pub fn outcome(&self, index: usize) -> Option<Outcome> {
        lock(&self.progress[index]).outcome.clone()
    }

    /// What the goal's proof rests on. Its terms were built on every conversion before it, so no
    /// core would show them.
    pub fn reliance(&self, index: usize) -> Option<Reliance> {
        let own = |index: usize| {
            Some(lock(&self.progress[index]).outcome.as_ref()?.as_ref().ok()?.reliance.clone())
        };
        let mut reliance = own(index)?;
        for &fact in &self.conditions.goals[index].point.facts {
            if let Origin::NoWrap(goal) = self.conditions.facts[fact].origin {
                reliance.absorb(&own(goal)?);
            }
        }
        Some(reliance)
    }

    pub fn context(&self, program: &Program, point: &Point, is_about_writes: bool) -> Context {
        let facts =
            point.facts.iter().map(|&index| &self.conditions.facts[index]).filter_map(|fact| {
                let reliance = match &fact.origin {
                    Origin::Guesses(_) => return None,
                    Origin::Writes(_) if !is_about_writes => return None,
                    Origin::Relying(reliance) | Origin::Writes(reliance) => reliance.clone(),
                    Origin::NoWrap(_) => Reliance::default(),
                };
                Some(Hypothesis { holds: fact.holds, reliance, span: fact.span })
            });
        let guard = Hypothesis::plain(point.guard);
        let hypotheses = facts.chain((point.guard != Expr::TRUE).then_some(guard)).collect();
        Context {
            hypotheses,
            lemmas: program.specification.logic.facts.len(),
            avoided: Arc::default(),
        }
    }

    pub fn context_of(&self, session: &Session<'_>, index: usize) -> Context {
        let point = &self.conditions.goals[index].point;
        self.context(session.program(), point, self.is_about_writes(session, index))
    }

    pub fn is_about_writes(&self, session: &Session<'_>, index: usize) -> bool {
        let goal = &self.conditions.goals[index];
        match (goal.purpose, &goal.conclusion) {
            (Purpose::Written(_), _) => true,
            (_, Conclusion::Written(..)) => session.survey.speaks_of_writes,
            (Purpose::Check(check), _) => session.program().checks[check].kind == CheckKind::Uninit,
            _ => false,
        }
    }

    /// Whether the goal is unproved, and might be proved with this effort.
    pub fn is_worth(&self, index: usize, effort: u32) -> bool {
        let progress = lock(&self.progress[index]);
        match &progress.outcome {
            None | Some(Err(Failure::Halted(_))) => true,
            Some(Err(Failure::Unproved { may_yield, .. })) => {
                *may_yield && progress.effort < effort
            }
            Some(Ok(_)) => false,
        }
    }

    /// Gives whether it is now proved. A proof that avoids the checks replaces one that does not.
    pub fn work_on(
        &self,
        session: &Session<'_>,
        worker: &mut super::proof::Worker<'_>,
        index: usize,
        avoided: &Arc<[CheckId]>,
    ) -> bool {
        let context = Context { avoided: avoided.clone(), ..self.context_of(session, index) };
        let part = Part::of(&worker.knowledge().theory, &self.conditions.goals[index].conclusion);
        let outcome = match avoided.is_empty() {
            true => worker.prove(&context, &part),
            false => match worker.prove_plainly(&context, &part) {
                Some(proof) => Ok(proof),
                None => return false,
            },
        };
        let is_proved = outcome.is_ok();
        *lock(&self.progress[index]) = Progress { outcome: Some(outcome), effort: worker.effort };
        is_proved
    }
}
