//! Makes certificates: finds, among what the engines knew, a plan that the checker accepts.
//!
//! Invariants:
//! - Nothing here is trusted. A proof is kept only once a solver has decided the checker's own obligations.
//! - Plans are for the program as it is read back from its text, which is what the checker gets.

mod evidence;
mod ranking;
mod search;
mod templates;

use std::collections::BTreeSet;
use std::sync::Arc;

use quod_engines::guessed::Guesses;
use quod_ir::{CheckId, CheckKind, EntryId, Program};
use quod_ledger::{Finding, Status};
use quod_recheck::smt::{Expr, Exprs};
use quod_recheck::{Certificate, Judge, Obligations, Plan, beyond_executions, checks_at};

use crate::evidence::Evidence;
use crate::search::Search;

pub struct Request<'a> {
    pub program: &'a Program,
    pub statuses: &'a [(CheckId, Status)],
    pub facts: &'a [(EntryId, Arc<Guesses>)],
    pub findings: &'a [Finding],
    /// Has the guessers prove these checks again, for those that an engine proved and kept its facts to itself.
    pub infer: &'a dyn Fn(&BTreeSet<CheckId>) -> Knowledge,
    pub judge: &'a Judge<'a>,
    pub keep_going: &'a dyn Fn() -> bool,
}

/// The facts and the findings of a run.
pub type Knowledge = (Vec<(EntryId, Arc<Guesses>)>, Vec<Finding>);

/// What is known at all entries.
struct Known {
    facts: Vec<(EntryId, Arc<Guesses>)>,
    findings: Vec<Finding>,
    /// The checks that the guessers have been run again for.
    inferred: BTreeSet<CheckId>,
}

pub struct Made {
    /// The IR, as text.
    pub program: String,
    pub certificate: Certificate,
    /// For each proof, a script of SMT-LIB for each of its obligations.
    pub scripts: Vec<Vec<String>>,
}

/// The error is a fault in Quod.
pub fn certify(request: &Request<'_>) -> Result<Made, String> {
    let text = request.program.to_string();
    let program =
        &quod_ir::parse(&text).map_err(|error| format!("the IR cannot be read back: {error}"))?;
    let engine_of = |(check, status): &(CheckId, Status)| match status {
        Status::Proved { engine } => Some((&request.program.checks[*check].name, *engine)),
        _ => None,
    };
    let proved =
        std::collections::BTreeMap::from_iter(request.statuses.iter().filter_map(engine_of));
    let mut wanted = BTreeSet::from_iter(
        program.checks.iter().filter(|it| proved.contains_key(&it.1.name)).map(|it| it.0),
    );
    wanted = &wanted - &beyond_executions(program);
    let mut proofs = Vec::new();
    let (facts, findings) = (request.facts.to_vec(), request.findings.to_vec());
    let mut known = Known { facts, findings, inferred: BTreeSet::new() };
    for entry in program.entries.ids() {
        let own = &wanted & &checks_at(program, entry);
        let mut evidence = Evidence::new();
        evidence::gather(
            &mut evidence,
            (request.program, program),
            entry,
            &known.facts,
            &known.findings,
        );
        let (endings, others) = own
            .into_iter()
            .partition::<BTreeSet<_>, _>(|&it| program.checks[it].kind == CheckKind::Termination);
        for checks in [others, endings] {
            let engines =
                checks.iter().filter_map(|&it| proved[&program.checks[it].name]).collect();
            let mut search = Search {
                program,
                request,
                evidence: &mut evidence,
                known: &mut known,
                entry,
                left: checks,
                tried: Vec::new(),
                proofs: &mut proofs,
            };
            search.run(&engines);
            wanted = &wanted - &search.left;
        }
    }
    // A check that fell short at one entry stays in the proofs at the others, whose later steps may assume it.
    let scripts = proofs.iter().map(|it| scripts(program, it)).collect();
    let proofs = proofs.iter().map(|it| it.0.to_proof(program)).collect();
    let checks = wanted.into_iter().map(|it| program.checks[it].name.clone()).collect();
    let certificate = Certificate { format: Certificate::FORMAT, checks, proofs };
    Ok(Made { program: text, certificate, scripts })
}

fn scripts(
    program: &Program,
    (plan, exprs, obligations): &(Plan, Exprs, Obligations),
) -> Vec<String> {
    let of = |duty| {
        Vec::from_iter(
            obligations.violations.iter().filter(|it| it.duty == duty).map(|it| it.condition),
        )
    };
    plan.duties(program)
        .into_iter()
        .map(|duty| format!("(set-info :status unsat)\n{}", exprs.script(Expr::TRUE, &of(duty))))
        .collect()
}
