//! Adds a `termination` check for each loop and recursion of the source.

use std::collections::{BTreeMap, BTreeSet};

use quod_logic::{BinaryOp, Kind, UnaryOp};

use crate::analysis::{Order, checks_of, reachable_procedures, recursions};
use crate::*;

const MAX_TEXT: usize = 80;

/// A function with a `terminates` clause gets none, since the clause says what is asked of it.
/// It keeps the blocks as they are, and so comes after [`clean_up`](super::clean_up).
pub fn add_termination_checks(program: &mut Program) {
    program.cycles.are_checked = true;
    let (mut asked, mut recursive) = (BTreeSet::new(), BTreeMap::new());
    let mut constructs = BTreeSet::new();
    for harness in program.entries.values().map(|entry| entry.harness) {
        asked.extend(crate::analysis::termination(program, harness, |_, it| it.is_trusted).visited);
        recursive.extend(recursions(program, harness).into_iter().map(|it| (it[0], it)));
        constructs.extend(checks_of(program, harness));
    }
    let contracts = program.specification.contracts.values();
    let stated: BTreeSet<_> =
        contracts.filter(|it| it.terminates.is_some()).map(|it| it.body).collect();
    asked.retain(|id| program.procedures[*id].function.is_some() && !stated.contains(id));

    let mut found = Vec::new();
    for &id in &asked {
        let loops = loop_places(program, id).into_iter();
        found.extend(loops.map(|(head, span)| (span, Repetition::Loop(id, head))));
    }
    for members in recursive.values().filter(|it| !it.iter().any(|id| stated.contains(id))) {
        let named = members.iter().filter(|id| asked.contains(id));
        let named = named.filter_map(|&id| Some((program.procedures[id].span?, id)));
        let first = named.min_by_key(|&(span, _)| program.sources.spans[span]);
        found.extend(first.map(|(span, id)| (span, Repetition::Recursion(id))));
    }
    constructs.retain(|&check| program.checks[check].kind == CheckKind::Unmodelled);
    found.extend(constructs.iter().map(|&it| (program.checks[it].span, Repetition::Construct(it))));
    found.sort_by_key(|&(span, _)| program.sources.spans[span]);
    found.into_iter().for_each(|(span, repetition)| add_check(program, span, repetition));
    add_hidden_checks(program);
}

fn add_check(program: &mut Program, span: SpanId, repetition: Repetition) {
    let name = |id: ProcedureId| program.procedures[id].function.clone().unwrap_or_default();
    let (function, failure) = match repetition {
        Repetition::Loop(id, _) => (name(id), "the loop never ends".into()),
        Repetition::Recursion(id) => (name(id), "the recursion never ends".into()),
        Repetition::Construct(check) => {
            let Check { function, failure, .. } = &program.checks[check];
            (function.clone(), format!("{failure} never ends"))
        }
    };
    let check = new_check(program, CheckKind::Termination, function, span, failure);
    program.cycles.checks.insert(check, repetition);
}

fn new_check(
    program: &mut Program,
    kind: CheckKind,
    function: String,
    span: SpanId,
    failure: String,
) -> CheckId {
    let earlier = program.checks.values().filter(|it| it.kind == kind && it.function == function);
    let name = format!("{function}.{}.{}", kind.name(), earlier.count() + 1);
    let text = first_line(&program.sources, span);
    program.checks.push(Check { name, kind, function, span, text, failure })
}

fn first_line(sources: &Sources, span: SpanId) -> String {
    let Span { file, line, column, end_line, end_column } = sources.spans[span];
    let text = sources.files[file].text.lines().nth((line as usize).wrapping_sub(1));
    let length = if end_line == line { end_column.saturating_sub(column) } else { u32::MAX };
    let text = text.unwrap_or_default().chars().skip(column.saturating_sub(1) as usize);
    let text: String = text.take(MAX_TEXT.min(length as usize)).collect();
    text.trim_end_matches(['{', ';', ' ', '\t', '\r']).into()
}

/// Each loop with the innermost loop statement that holds all its code, or else its first code.
fn loop_places(program: &Program, id: ProcedureId) -> Vec<(BlockId, SpanId)> {
    let (procedure, spans) = (&program.procedures[id], &program.sources.spans);
    let order = Order::of(procedure);
    let code = |head: BlockId| {
        let range = order.loops[head]?;
        let blocks = order.blocks[range.start as usize..range.end as usize].iter();
        let code = blocks.map(|&block| &procedure.blocks[block]).flat_map(|block| {
            let run = block.statements.iter().filter(|it| it.action.role().is_none());
            block.span.into_iter().chain(run.filter_map(|it| it.span))
        });
        Some((head, code.collect::<Vec<_>>()))
    };
    let mut loops: Vec<_> = order.blocks.iter().rev().copied().filter_map(code).collect();
    loops.sort_by_key(|(_, code)| code.is_empty());
    let mut statements = program.cycles.statements.clone();
    statements.retain(|&(owner, _)| owner == id);
    let place = |(head, code): (BlockId, Vec<SpanId>)| {
        let holds_all =
            |&(_, whole): &(_, SpanId)| code.iter().all(|&part| holds(spans[whole], spans[part]));
        let statement = statements.iter().rposition(holds_all).map(|at| statements.remove(at).1);
        Some((head, statement.or(code.first().copied()).or(procedure.span)?))
    };
    loops.into_iter().filter_map(place).collect()
}

fn holds(whole: Span, part: Span) -> bool {
    whole.file == part.file
        && (whole.line, whole.column) <= (part.line, part.column)
        && (part.end_line, part.end_column) <= (whole.end_line, whole.end_column)
}

/// Gives a hidden check to the undefined behaviour that cycles assume away.
pub fn add_hidden_checks(program: &mut Program) {
    let recursive = program.entries.values().flat_map(|it| recursions(program, it.harness));
    let (mut blocks, mut whole) = (BTreeSet::new(), BTreeSet::from_iter(recursive.flatten()));
    for (id, procedure) in program.procedures.iter() {
        let order = Order::of(procedure);
        let ranges = order.loops.values().flatten();
        for &block in ranges.flat_map(|it| &order.blocks[it.start as usize..it.end as usize]) {
            blocks.insert((id, block));
            let statements = procedure.blocks[block].statements.iter();
            whole.extend(statements.filter_map(|statement| match statement.action {
                Action::Call { callee, .. } => Some(callee),
                _ => None,
            }));
        }
    }
    for id in whole.into_iter().flat_map(|root| reachable_procedures(program, root)) {
        blocks.extend(program.procedures[id].blocks.ids().map(|block| (id, block)));
    }
    let blamed = blamed(program);
    for (id, block) in blocks {
        let Some((function, place)) = blamed.get(&id) else { continue };
        for index in 0..program.procedures[id].blocks[block].statements.len() {
            let Statement { ref action, span } =
                program.procedures[id].blocks[block].statements[index];
            if let Action::Assume { property, reason: Assumed::SwitchedOff } = *action {
                let (kind, failure) = fault(program, property);
                let check = new_check(
                    program,
                    kind,
                    function.clone(),
                    span.unwrap_or(*place),
                    failure.into(),
                );
                program.cycles.hidden.insert(check);
                program.procedures[id].blocks[block].statements[index].action =
                    Action::Assert { check, property };
            }
        }
    }
}

/// For each procedure, a function and a place of the source: its own, or else a call's.
fn blamed(program: &Program) -> BTreeMap<ProcedureId, (String, SpanId)> {
    let own = program
        .procedures
        .iter()
        .filter_map(|(id, it)| Some((id, (it.function.clone()?, it.span?))));
    let mut blamed: BTreeMap<_, _> = own.collect();
    let mut pending: Vec<_> = blamed.keys().copied().collect();
    while let Some(id) = pending.pop() {
        let (function, place) = blamed[&id].clone();
        for statement in program.procedures[id].blocks.values().flat_map(|block| &block.statements)
        {
            if let Action::Call { callee, .. } = statement.action {
                blamed.entry(callee).or_insert_with(|| {
                    pending.push(callee);
                    (function.clone(), statement.span.unwrap_or(place))
                });
            }
        }
    }
    blamed
}

/// An assumption does not say its kind, and its shape tells only this much.
fn fault(program: &Program, property: Property) -> (CheckKind, &'static str) {
    let Property::Holds(condition) = property else {
        return (CheckKind::Pointer, "an invalid access");
    };
    let tested = match program.terms.kind(condition) {
        Kind::Unary(UnaryOp::Not, tested) => tested,
        _ => condition,
    };
    match program.terms.kind(tested) {
        Kind::Binary(BinaryOp::Eq, _, value) if program.terms.value(value) == Some(0) => {
            (CheckKind::Division, "a division by zero")
        }
        Kind::Binary(BinaryOp::Ult, ..) if tested == condition => {
            (CheckKind::Pointer, "an index or a shift out of range")
        }
        _ => (CheckKind::Overflow, "a signed overflow"),
    }
}
