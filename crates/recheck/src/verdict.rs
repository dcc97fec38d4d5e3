//! Whether a certificate shows what it says.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use quod_ir::{CheckId, Program};

use crate::certificate::{Certificate, Proof};
use crate::decide::Judge;
use crate::plan::{Plan, beyond_executions, checks_at};
use crate::run::{Limits, obligations};
use crate::smt::Exprs;

const LONGEST_TURN: Duration = Duration::from_secs(3600);
const MAX_STEPS: u64 = 2_000_000_000;
const MAX_EXPRESSIONS: usize = 4_000_000;

#[derive(Debug, Default)]
pub struct Verdict {
    /// The checks that hold.
    pub accepted: Vec<CheckId>,
    /// Each with the position of its proof, if it is about one.
    pub rejections: Vec<(Option<usize>, Rejection)>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Rejection {
    #[error("the program has no {0}")]
    Foreign(String),
    #[error("the obligation `{0}` is missing")]
    Missing(String),
    #[error("the obligation `{0}` does not hold")]
    Broken(String),
    #[error("no solver decided the obligation `{0}`")]
    Undecided(String),
    #[error("its obligations are too large, or the time ran out")]
    TooLong,
    #[error("`{0}` is not a check that a certificate can show")]
    Beyond(String),
    #[error("`{0}` has no proof at the entry `{1}`")]
    Uncovered(String, String),
}

impl Rejection {
    /// Whether the certificate is wrong, and not merely too hard.
    pub fn is_certain(&self) -> bool {
        !matches!(self, Self::Undecided(_) | Self::TooLong)
    }
}

/// The program must be [valid](quod_ir::validate).
pub fn recheck(
    program: &Program,
    certificate: &Certificate,
    judge: &Judge<'_>,
    keep_going: &dyn Fn() -> bool,
) -> Verdict {
    let (mut verdict, mut claimed, mut shown) =
        (Verdict::default(), BTreeSet::new(), BTreeSet::new());
    for (index, proof) in certificate.proofs.iter().enumerate() {
        let outcome = Plan::of(program, proof).map_err(Rejection::Foreign).and_then(|plan| {
            let pairs = Vec::from_iter(plan.checks.iter().map(|&check| (check, plan.entry)));
            claimed.extend(pairs.iter().copied());
            check_proof(program, (proof, &plan), judge, keep_going).map(|()| shown.extend(pairs))
        });
        verdict.rejections.extend(outcome.err().map(|it| (Some(index), it)));
    }
    let reached =
        Vec::from_iter(program.entries.ids().map(|entry| (entry, checks_at(program, entry))));
    let beyond = beyond_executions(program);
    let named = BTreeMap::from_iter(program.checks.iter().map(|(id, it)| (&it.name, id)));
    for name in certificate.checks.iter().cloned() {
        let Some(&check) = named.get(&name) else {
            verdict.rejections.push((None, Rejection::Foreign(format!("check `{name}`"))));
            continue;
        };
        let entries = reached.iter().filter(|it| it.1.contains(&check)).map(|it| it.0);
        if beyond.contains(&check) {
            verdict.rejections.push((None, Rejection::Beyond(name)));
        } else if let Some(entry) =
            entries.clone().find(|&entry| !claimed.contains(&(check, entry)))
        {
            verdict
                .rejections
                .push((None, Rejection::Uncovered(name, program.entries[entry].function.clone())));
        } else if entries.clone().all(|entry| shown.contains(&(check, entry))) {
            verdict.accepted.push(check);
        }
    }
    verdict
}

fn check_proof(
    program: &Program,
    (proof, plan): (&Proof, &Plan),
    judge: &Judge<'_>,
    keep_going: &dyn Fn() -> bool,
) -> Result<(), Rejection> {
    let listed = BTreeSet::from_iter(&proof.obligations);
    if let Some(name) =
        plan.duties(program).into_iter().map(|it| it.name(program)).find(|it| !listed.contains(it))
    {
        return Err(Rejection::Missing(name));
    }
    let (exprs, limits) =
        (Exprs::default(), Limits { steps: MAX_STEPS, expressions: MAX_EXPRESSIONS, keep_going });
    let violations =
        obligations(program, &exprs, plan, limits).map_err(|_| Rejection::TooLong)?.violations;
    let conditions = Vec::from_iter(violations.iter().map(|it| (it.duty, it.condition)));
    match judge.doubts(&exprs, &conditions, LONGEST_TURN).into_iter().min_by_key(|it| !it.1) {
        None => Ok(()),
        Some((duty, true)) => Err(Rejection::Broken(duty.name(program))),
        Some((duty, false)) => Err(Rejection::Undecided(duty.name(program))),
    }
}
