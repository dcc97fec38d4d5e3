//! `cfg` and `vc`: the flow graph, as it is and with its loops cut.

use std::collections::BTreeSet;

use quod_ir::analysis::Order;
use quod_ir::{BlockId, CheckKind};
use quod_while::Language;

use super::calculus::{self, as_written};
use crate::document::{Graph, Tone};
use crate::flow::Flow;
use crate::{Document, Request, Result, refusal, source};

const LEGEND: &str = "An edge `F ?` assumes F, and `F !` asserts it.";

pub fn cfg(request: &Request<'_>, document: &mut Document) -> Result<()> {
    document.say(LEGEND);
    document.graph(Flow::of(request).graph());
    Ok(())
}

pub fn vc(request: &Request<'_>, document: &mut Document) -> Result<()> {
    if request.language == Some(Language::Automaton) {
        return Err(refusal(
            "an automaton has no invariants to cut its loops with",
            "see `cfg` or `fixpoint`",
        ));
    }
    let (flow, mut calculus) = (Flow::of(request), calculus::Session::of(request).ok());
    let invariant = |head: BlockId| {
        let at = flow.program.sources.spans[flow.code().blocks[head].span?];
        calculus.as_ref()?.invariant_at(at.line, at.column)
    };
    document.say(format!("{LEGEND} Each loop is cut: its invariant is asserted, what it changes gets any value, and the invariant is assumed."));
    document.graph(cut(request, &flow, invariant));
    match &mut calculus {
        Some(session) => session.conditions(document),
        None => {
            document.statuses(request, &as_written(request)?.statuses);
            Ok(())
        }
    }
}

/// `found` gives the invariant at a loop's test, where it is not just what the source says.
fn cut(request: &Request<'_>, flow: &Flow, found: impl Fn(BlockId) -> Option<String>) -> Graph {
    let (mut graph, order, program) = (flow.graph(), Order::of(flow.code()), &flow.program);
    let node = |block| flow.points.iter().position(|it| it.0 == block);
    let add = |graph: &mut Graph, from: usize, label: String| {
        graph.nodes.push(Tone::Accent.of(graph.nodes.len().to_string()));
        graph.edges.push((from, graph.nodes.len() - 1, label));
        graph.nodes.len() - 1
    };
    for (head, range) in order.loops.iter().filter_map(|(head, range)| Some((head, (*range)?))) {
        let Some(old) = node(flow.point_at(head)) else { continue };
        let members = &order.blocks[range.start as usize..range.end as usize];
        let claims =
            flow.code().blocks[head].statements.iter().filter(|it| it.action.is_invariant());
        let written: Vec<_> = claims
            .filter_map(|it| Some(source::text(program, it.span?).replace("loop invariant ", "")))
            .collect();
        let invariant = found(flow.point_at(head)).unwrap_or(if written.is_empty() {
            "true".into()
        } else {
            written.join(" ∧ ")
        });
        let actions = || {
            members.iter().flat_map(|&it| &flow.code().blocks[it].statements).map(|it| &it.action)
        };
        let variables = actions()
            .filter_map(|it| it.target())
            .map(|it| &program.variables[it])
            .filter(|it| it.shown.is_some());
        let stores = actions()
            .any(|it| matches!(it, quod_ir::Action::Store { .. } | quod_ir::Action::Call { .. }));
        let changed: BTreeSet<_> =
            variables.map(|it| &*it.name).chain(stores.then_some("memory")).collect();
        let (own, inside): (_, BTreeSet<_>) =
            (graph.edges.len(), members.iter().filter_map(|&it| node(it)).collect());
        let checked = add(&mut graph, old, format!("{invariant} !"));
        let any = add(&mut graph, checked, format!("havoc {}", Vec::from_iter(changed).join(", ")));
        let (test, end) = (add(&mut graph, any, format!("{invariant} ?")), graph.nodes.len());
        graph.nodes.push(Tone::Accent.of(end.to_string()));
        for (from, to, _) in &mut graph.edges[..own] {
            *to = if *to == old && inside.contains(from) { end } else { *to };
            *from = if *from == old { test } else { *from };
        }
        let again = add(&mut graph, end, format!("{invariant} !"));
        add(&mut graph, again, "false ?".into());
    }
    let function = &program.entries[request.entry].function;
    let ensures = program
        .checks
        .values()
        .filter(|it| it.kind == CheckKind::Ensures && it.function == *function);
    let post =
        Vec::from_iter(ensures.map(|it| source::text(program, it.span).replace("ensures ", "")))
            .join(" ∧ ");
    let returns = flow
        .points
        .iter()
        .enumerate()
        .filter(|it| matches!(flow.code().blocks[it.1.0].exit, quod_ir::Exit::Return(_)));
    for (end, _) in returns.filter(|_| !post.is_empty()) {
        add(&mut graph, end, format!("{post} !"));
    }
    graph
}
