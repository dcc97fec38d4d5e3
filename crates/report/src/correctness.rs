//! Tells partial correctness from total, for each entry that has annotations.

use std::collections::BTreeSet;

use quod_ir::analysis::{checks_of, reachable_procedures, termination};
use quod_ir::{Action, CheckId, CheckKind, ProcedureId, Program, SpanId};
use quod_ledger::Status;

use crate::model::{Correctness, Gap};
use crate::source::Places;

pub(crate) fn of_entries<'a>(
    program: &'a Program,
    places: &Places<'a>,
    statuses: &[(CheckId, Status)],
) -> Vec<Correctness<'a>> {
    if program.specification.is_empty() && !program.cycles.are_checked {
        return Vec::new();
    }
    let proved = statuses.iter().filter(|(_, status)| matches!(status, Status::Proved { .. }));
    let proved: BTreeSet<_> = proved.map(|(check, _)| *check).collect();
    let entries = program.entries.iter().filter(|&(id, entry)| {
        Some(id) != program.specification.lemma_entry
            && (program.cycles.are_checked || is_annotated(program, entry.harness))
    });
    let judge = |(_, entry): (_, &'a quod_ir::Entry)| {
        let gaps = gaps(program, places, entry.harness, &proved);
        let correctness = if gaps.is_empty() { "total" } else { "partial" };
        Correctness { function: &entry.function, correctness, gaps }
    };
    entries.map(judge).collect()
}

fn is_annotated(program: &Program, root: ProcedureId) -> bool {
    reachable_procedures(program, root).into_iter().any(|id| {
        let mut statements = program.procedures[id].blocks.values().flat_map(|b| &b.statements);
        program.specification.contracts.contains_key(&id)
            || statements.any(|statement| matches!(statement.action, Action::Annotation(_)))
    })
}

/// The `termination` checks that together say that every execution of `root` ends, if some do.
fn covering_checks(program: &Program, root: ProcedureId) -> Option<Vec<CheckId>> {
    let mut checks = checks_of(program, root);
    checks.retain(|&check| program.checks[check].kind == CheckKind::Termination);
    let outside = termination(program, root, |_, it| it.is_trusted || it.terminates.is_some());
    let is_source = |id: &ProcedureId| program.procedures[*id].function.is_some();
    let is_conditional = checks.iter().any(|check| program.cycles.conditional.contains(check));
    let is_stated = !checks.is_empty() && !is_conditional && !outside.visited.iter().any(is_source);
    (program.cycles.are_checked || is_stated).then_some(checks)
}

/// All that keeps the executions of `root` from being known to end.
fn gaps<'a>(
    program: &Program,
    places: &Places<'a>,
    root: ProcedureId,
    proved: &BTreeSet<CheckId>,
) -> Vec<Gap<'a>> {
    let found = termination(program, root, |_, contract| contract.is_trusted);
    let gap = |what: &str, span: Option<SpanId>, fault: &str| {
        let place = span.map(|span| places.of(span));
        let at = place.as_ref().map(|place| format!(" at {}", place.file_and_line()));
        Gap { reason: format!("{what}{} {fault}", at.unwrap_or_default()), place }
    };
    let unproved = |check: &&CheckId| !proved.contains(check);
    if let Some(checks) = covering_checks(program, root) {
        let gap_of = |check: &CheckId| {
            let fault = if unproved(&check) {
                "is not proved"
            } else {
                program.cycles.conditional.contains(check).then_some("has a condition")?
            };
            Some(gap("the termination check", Some(program.checks[*check].span), fault))
        };
        let gaps: Vec<_> = checks.iter().filter_map(gap_of).collect();
        if gaps.is_empty() || program.cycles.are_checked {
            return gaps;
        }
    }
    let cycles = found.unguarded.iter().map(|cycle| {
        let what = if cycle.is_recursion { "the recursive call" } else { "the loop" };
        gap(what, cycle.span, "has no variant")
    });
    let variants = found.variants.iter().filter(unproved);
    let variants =
        variants.map(|&id| gap("the variant", Some(program.checks[id].span), "is not proved"));
    let constructs = checks_of(program, root).into_iter().map(|check| &program.checks[check]);
    let constructs = (constructs.filter(|check| check.kind == CheckKind::Unmodelled))
        .map(|check| gap(&check.failure, Some(check.span), "is not modelled"));
    // Under such a clause, a variant need fall only in the calls that meet the condition.
    let conditions = (checks_of(program, root).into_iter())
        .filter(|check| program.cycles.conditional.contains(check))
        .map(|id| gap("the termination check", Some(program.checks[id].span), "has a condition"));
    let mut gaps: Vec<_> = cycles.chain(variants).chain(constructs).chain(conditions).collect();
    if gaps.is_empty() {
        // The report lists these checks already, so one gap stands for them all.
        let checks: Vec<_> = found.run_time_checks.iter().filter(unproved).collect();
        gaps.extend(checks.iter().min().map(|&&first| {
            let first = &program.checks[first];
            let fault = match checks.len() - 1 {
                0 => "is not proved, and may be all that ends a loop".into(),
                more => format!("and {more} more are not proved, and may be all that ends a loop"),
            };
            gap(&format!("the {} check", first.kind.name()), Some(first.span), &fault)
        }));
    }
    gaps.sort_by_key(|gap| gap.place.as_ref().map(|place| (place.line, place.column)));
    gaps.dedup_by(|a, b| a.reason == b.reason);
    gaps
}
