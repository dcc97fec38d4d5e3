//! `bmc`: the tree of a depth-first search, or the bounds of a global one.

use quod_driver::Search;
use quod_engines::watch::{Method, Note, Point};
use quod_ir::{Exit, Program};
use quod_ledger::Status;

use super::{counted, watch};
use crate::document::{Graph, Line, Text, Tone};
use crate::{Document, Request, Result, source};

const DEFAULT_BOUND: u32 = 3;
/// A larger tree is listed, with only the way to the failure unfolded.
const MAX_DRAWN: usize = 24;
const MAX_UNFOLDED: usize = 120;

#[derive(Default)]
struct Tree {
    label: String,
    children: Vec<((Point, bool), Tree)>,
    /// How many paths pass here, and how many of those were cut off.
    paths: usize,
    cut: usize,
    fails: bool,
}

pub fn bmc(request: &Request<'_>, document: &mut Document) -> Result<()> {
    let mut options = request.settings.options;
    let is_global = options.search == Search::Global;
    if !is_global {
        (options.search, options.unwind) =
            (Search::DepthFirst, options.unwind.or(Some(DEFAULT_BOUND)));
    }
    let (record, mut tree, mut bounds) =
        (watch(request, Method::BoundedSearch, options), Tree::default(), Vec::new());
    for note in &record.notes {
        match *note {
            Note::Path { ref turns, is_cut, fails } if !tree.fails => {
                tree.add(request.program, turns, is_cut, fails)
            }
            Note::Bound { rounds, is_exhaustive, fails } => {
                bounds.push((rounds, is_exhaustive, fails))
            }
            _ => {}
        }
    }
    let statuses = record.ledger.statuses();
    let is_decided = statuses
        .iter()
        .all(|it| !matches!(&it.1, Status::Open { obstacles, .. } if !obstacles.is_empty()));
    let answer = |is_exhaustive, fails| match (fails, is_exhaustive) {
        (true, _) => Tone::Bad.of("Counterexample found"),
        _ if !is_decided => Tone::Bad.of("No answer: `quod check` says what is in the way"),
        (_, true) => Tone::Good.of("No counterexample found (exhaustive)"),
        (_, false) => Tone::Accent.of("No counterexample found (non-exhaustive)"),
    };
    let first = bounds.iter().position(|it| it.2);
    if is_global {
        document.say(
            "Global search: all executions of at most so many rounds of each loop, in one formula.",
        );
        let shown = bounds.iter().take(first.map_or(MAX_UNFOLDED, |it| it + 1));
        document.table(
            ["Rounds", "Answer"],
            shown.map(|it| vec![it.0.to_string().into(), answer(it.1, it.2)]),
        );
    } else {
        let bound = counted(options.unwind.unwrap_or_default() as usize, "round");
        document.say(format!(
            "Depth-first search, for at most {bound} of each loop. It followed {}.",
            counted(tree.paths, "path")
        ));
        tree.show(document);
    }
    document.heading("Answer");
    match (record.ledger.has_refutation(), bounds.last()) {
        (false, None) if statuses.is_empty() => document.say("There is nothing to check."),
        (false, None) => document.say(Tone::Bad.of("The search did not end.")),
        (fails, last) => document.say(answer(last.is_some_and(|it| it.1), fails)),
    }
    if let Some(index) = first.filter(|_| is_global && is_decided) {
        document.say(format!(
            "It takes {}, and none takes fewer.",
            counted(bounds[index].0 as usize, "round")
        ));
    }
    document.counterexample(request.program, &statuses);
    Ok(())
}

/// A test and its outcome, or for a `choose` the line that the choice starts with.
fn label(program: &Program, ((procedure, block), arm): (Point, bool)) -> Option<String> {
    let block = &program.procedures[procedure].blocks[block];
    match (block.span, block.exit) {
        (Some(span), _) if arm => Some(source::text(program, span)),
        (Some(span), _) => Some(format!("¬({})", source::text(program, span))),
        (None, Exit::Branch { then, otherwise, .. }) => {
            let span =
                source::first_span(program, (procedure, if arm { then } else { otherwise }))?;
            let line = source::whole_line(program, span);
            Some(line.split_once("//").map_or(source::text(program, span), |it| it.1.into()))
        }
        _ => None,
    }
}

impl Tree {
    fn add(&mut self, program: &Program, turns: &[(Point, bool)], is_cut: bool, fails: bool) {
        let mut node = self;
        let mut labelled = turns.iter().filter_map(|&turn| Some((turn, label(program, turn)?)));
        loop {
            (node.paths, node.cut, node.fails) =
                (node.paths + 1, node.cut + usize::from(is_cut), fails);
            let Some((turn, label)) = labelled.next() else { return };
            if node.children.last().is_none_or(|it| it.0 != turn) {
                node.children.push((turn, Tree { label, ..Tree::default() }));
            }
            node = &mut node.children.last_mut().expect("it has one now").1;
        }
    }

    /// Each node with its depth and its parent, before those below it.
    fn nodes(&self, unfolds: impl Fn(&Tree) -> bool) -> Vec<(&Tree, usize, Option<usize>)> {
        let (mut all, mut pending) = (Vec::new(), vec![(self, 0, None)]);
        while let Some(next @ (node, depth, parent)) = pending.pop() {
            if parent.is_none() || unfolds(node) {
                pending.extend(
                    node.children.iter().rev().map(|it| (&it.1, depth + 1, Some(all.len()))),
                );
            }
            all.push(next);
        }
        all
    }

    fn ending(&self) -> Text {
        match (self.fails, self.cut) {
            (true, _) => Tone::Bad.of("fails"),
            (_, 0) => Tone::Good.of("ends"),
            _ => Tone::Accent.of("cut off"),
        }
    }

    fn show(&self, document: &mut Document) {
        let all = self.nodes(|_| true);
        if (2..=MAX_DRAWN).contains(&all.len()) {
            let nodes = all
                .iter()
                .map(|it| if it.0.children.is_empty() { it.0.ending() } else { Text::default() });
            let edges = all
                .iter()
                .enumerate()
                .filter_map(|(index, it)| Some((it.2?, index, it.0.label.clone())));
            return document.graph(Graph { nodes: nodes.collect(), edges: edges.collect() });
        }
        let is_whole = all.len() <= MAX_UNFOLDED;
        let lines =
            self.nodes(|it| is_whole || it.fails).into_iter().skip(1).take(4 * MAX_UNFOLDED).map(
                |(node, depth, _)| {
                    let note = match node.children.is_empty() {
                        true => node.ending(),
                        false if is_whole || node.fails => Text::default(),
                        false => Tone::Faint.of(format!(
                            "{} below, {} cut off",
                            counted(node.paths, "path"),
                            node.cut
                        )),
                    };
                    Line::new(
                        depth - 1,
                        if node.fails { Tone::Accent } else { Tone::Plain }.of(&node.label),
                        note,
                    )
                },
            );
        document.listing(lines);
    }
}
