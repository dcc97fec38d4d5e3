//! `fixpoint` and `paths`: the numeric analysis of the `abstract` engine, on the flow graph and on
//! the tree of its paths.

use std::collections::{BTreeMap, BTreeSet};

use quod_domains::accumulate;
use quod_domains::fixpoint::{Extrapolation, Iteration, Phase};
use quod_driver::DomainSettings;
use quod_engines::Subject;
use quod_engines::numeric::{self, Cases, Effort};
use quod_ir::analysis::checks_of;
use quod_ir::{BlockId, CheckId, CheckKind, Exit, Procedure, Program, Table};

use super::{counted, states};
use crate::document::{Text, Tone};
use crate::flow::Flow;
use crate::{Document, Request, Result, keep_going, refusal, source};

const EFFORT: Effort = Effort { steps: 60_000, inlines_all: true, keeps_paths: false };
/// With more rounds than this, or with an order that has none, the steps are listed.
const MAX_COLUMNS: usize = 9;
const MAX_LISTED: usize = 200;
const MAX_COPIES: usize = 4_000;

struct Analysis {
    /// Each new state, in order.
    steps: Vec<(Phase, u32, BlockId, String)>,
    /// The join of the last states of the copies of each block.
    joined: BTreeMap<BlockId, String>,
    /// `None` if the iteration did not end.
    proved: Option<Vec<CheckId>>,
}

fn analyse(
    request: &Request<'_>,
    flow: &Flow,
    (program, origins): (Program, Table<BlockId, BlockId>),
    settings: DomainSettings,
) -> Analysis {
    let program = &*Box::leak(Box::new(program));
    let (subject, keep_going) = (&Subject::new(program), &*keep_going(&request.settings));
    let request =
        numeric::Request { subject, entry: request.entry, settings, effort: EFFORT, keep_going };
    let (space, mut steps, mut last) = (numeric::space_of(&request), Vec::new(), BTreeMap::new());
    let text = |cases: Option<&Cases<'_>>| states::text(program, flow.procedure, cases);
    let outcome = numeric::analyse(&request, &space, &mut |procedure, block, step| {
        if procedure == flow.procedure {
            steps.push((step.phase, step.round, origins[block], text(step.state)));
            last.insert(block, step.state.cloned());
        }
    });
    let mut joined: BTreeMap<_, Option<Cases<'_>>> = BTreeMap::new();
    for (block, cases) in last.into_iter().filter_map(|(block, cases)| Some((block, cases?))) {
        accumulate(joined.entry(origins[block]).or_default(), cases);
    }
    let joined = joined.into_iter().map(|(block, cases)| (block, text(cases.as_ref()))).collect();
    Analysis { steps, joined, proved: outcome.map(|it| it.proved) }
}

fn iterate(request: &Request<'_>, flow: &Flow, settings: DomainSettings) -> Analysis {
    analyse(request, flow, (flow.program.clone(), flow.code().blocks.ids().collect()), settings)
}

impl Analysis {
    fn at(&self, block: BlockId) -> &str {
        self.joined.get(&block).map_or("⊥", String::as_str)
    }

    fn verdict(&self, check: CheckId) -> Text {
        let is_proved = self.proved.as_ref().is_some_and(|it| it.contains(&check));
        Tone::verdict(is_proved).of(if is_proved { "proved" } else { "not proved" })
    }
}

fn describe(settings: DomainSettings) -> String {
    let domains = Vec::from_iter(settings.domains().iter().map(|it| it.name())).join(" × ");
    let order = match settings.order {
        Iteration::Kleene => "Kleene",
        Iteration::RoundRobin => "round-robin",
        Iteration::Worklist => "worklist",
        Iteration::Recursive => "recursive",
    };
    let widening = match settings.widening {
        Extrapolation::None => "without widening",
        Extrapolation::Plain => "with widening",
        Extrapolation::Thresholds => "with widening to thresholds",
    };
    format!(
        "The domain of {domains}, by {order} iteration, {widening} and {}.",
        if settings.narrows { "with narrowing" } else { "without narrowing" }
    )
}

/// Those that a numeric domain could prove.
fn checks(request: &Request<'_>) -> impl Iterator<Item = CheckId> {
    use CheckKind::*;
    let program = request.program;
    let all = checks_of(program, program.entries[request.entry].harness).into_iter();
    all.filter(|&it| {
        matches!(
            program.checks[it].kind,
            Assert | Overflow | Division | Shift | Ensures | Requires | Invariant
        )
    })
}

/// What holds before a line of the first file, if that is in the entry's function and a fixpoint is reached.
pub fn values_at(request: &Request<'_>, line: u32) -> Option<String> {
    let flow = Flow::of(request);
    let is_there = |block: &BlockId| {
        let span = source::first_span(&flow.program, (flow.procedure, *block))
            .map(|it| flow.program.sources.spans[it]);
        span.is_some_and(|it| (it.file, it.line) == (quod_ir::FileId(0), line))
    };
    let point = flow.points.iter().map(|it| it.0).find(is_there)?;
    let analysis = iterate(request, &flow, request.domains);
    let (program, proved) = (request.program, analysis.proved.as_ref()?);
    // Nothing is known after what is not modelled.
    let is_modelled =
        |it: &CheckId| program.checks[*it].kind != CheckKind::Unmodelled || proved.contains(it);
    checks_of(program, program.entries[request.entry].harness)
        .into_iter()
        .all(|it| is_modelled(&it))
        .then(|| analysis.at(point).to_owned())
}

pub fn fixpoint(request: &Request<'_>, document: &mut Document) -> Result<()> {
    let flow = Flow::of(request);
    let analysis = iterate(request, &flow, request.domains);
    let name = |block| {
        flow.points.iter().find(|it| it.0 == flow.point_at(block) || it.0 == block).map(|it| &it.1)
    };
    let is_listed = matches!(request.domains.order, Iteration::Worklist | Iteration::Recursive);
    let is_shown = |block| {
        request.domains.order == Iteration::Recursive && name(block).is_some()
            || flow.points.iter().any(|it| it.0 == block)
    };
    let steps: Vec<_> = analysis.steps.iter().filter(|it| is_shown(it.2)).collect();
    let rounds: BTreeSet<_> = steps.iter().map(|it| (it.0 == Phase::Descending, it.1)).collect();
    let label = |is_narrowing: bool, round: usize| {
        format!("{} {round}", if is_narrowing { "Narrowing" } else { "Round" })
    };
    document.say(describe(request.domains));
    if is_listed || rounds.len() > MAX_COLUMNS {
        let rows = steps.iter().take(MAX_LISTED).filter_map(|(phase, round, block, state)| {
            Some(vec![
                label(*phase == Phase::Descending, *round as usize).into(),
                name(*block)?.into(),
                state.into(),
            ])
        });
        document.table(["When", "Point", "New state"], rows);
    } else {
        document.say("Every point starts at ⊥. An empty cell is unchanged.");
        let number = |round: &(bool, u32)| rounds.range((round.0, 0)..=*round).count();
        let head = ["Point".into(), "Before".into()]
            .into_iter()
            .chain(rounds.iter().map(|it| label(it.0, number(it))))
            .chain(["Result".into()]);
        let rows = flow.points.iter().map(|(block, name)| {
            let cell = |round: &(bool, u32)| {
                let step = steps
                    .iter()
                    .rfind(|it| it.2 == *block && (it.0 == Phase::Descending, it.1) == *round);
                step.map_or(Text::default(), |it| Text::from(&it.3))
            };
            let start = [name.into(), Tone::Faint.of(flow.next_at(*block))];
            start
                .into_iter()
                .chain(rounds.iter().map(cell))
                .chain([Tone::Accent.of(analysis.at(*block))])
                .collect()
        });
        document.table(head, rows);
    }
    if analysis.proved.is_none() {
        document.say(Tone::Bad.of(format!(
            "The iteration was stopped after {}, with no fixpoint.",
            counted(steps.len(), "change")
        )));
    }
    document.heading("Checks");
    document.table(
        ["Line", "Kind", "Check", "Result"],
        checks(request).map(|it| {
            [source::check_cells(request.program, it), vec![analysis.verdict(it)]].concat()
        }),
    );
    document.heading("Points");
    document.graph(flow.graph());
    Ok(())
}

pub fn paths(request: &Request<'_>, document: &mut Document) -> Result<()> {
    let (flow, rounds) = (Flow::of(request), request.settings.options.unwind.unwrap_or(3));
    let mut settings = request.domains;
    settings.order = Iteration::RoundRobin;
    let too_many = || refusal("the program has too many paths to show", "lower `--unwind`");
    let (tree, origins, is_cut) = unfold(flow.code(), rounds).ok_or_else(too_many)?;
    let count = tree.blocks.values().filter(|it| it.exit.successors().next().is_none()).count();
    let mut program = flow.program.clone();
    program.procedures[flow.procedure] = tree;
    let (merged, iterated) =
        (analyse(request, &flow, (program, origins), settings), iterate(request, &flow, settings));
    merged.proved.as_ref().ok_or_else(too_many)?;
    document.say(format!(
        "{} Each of {} is analysed alone, and their states are joined only for this table.",
        describe(settings),
        counted(count, "path")
    ));
    if is_cut {
        document.say(format!(
            "Paths are cut after {} of a loop, so their merge proves nothing.",
            counted(rounds as usize, "round")
        ));
    }
    let rows = flow.points.iter().map(|(block, name)| {
        let tone =
            if merged.at(*block) == iterated.at(*block) { Tone::Plain } else { Tone::Accent };
        vec![
            name.into(),
            Tone::Faint.of(flow.next_at(*block)),
            tone.of(merged.at(*block)),
            tone.of(iterated.at(*block)),
        ]
    });
    document.table(["Point", "Before", "Merge over all paths", "Fixpoint"], rows);
    let over_paths = |check| match merged.verdict(check) {
        Text { tone: Tone::Good, .. } if is_cut => Tone::Faint.of("holds on these paths"),
        verdict => verdict,
    };
    let rows = checks(request).map(|it| {
        [source::check_cells(request.program, it), vec![over_paths(it), iterated.verdict(it)]]
            .concat()
    });
    document.heading("Checks");
    document.table(["Line", "Kind", "Check", "Path by path", "Fixpoint"], rows);
    document.heading("Points");
    document.graph(flow.graph());
    Ok(())
}

/// A copy of each block for each way to it; the block that each copies; and whether a path was cut.
fn unfold(code: &Procedure, rounds: u32) -> Option<(Procedure, Table<BlockId, BlockId>, bool)> {
    let (mut tree, mut is_cut) = (Procedure { blocks: Table::default(), ..code.clone() }, false);
    let mut copies: Vec<(BlockId, Option<usize>)> = vec![(BlockId::START, None)];
    while let Some(&(origin, _)) = copies.get(tree.blocks.len()) {
        let (own, mut block) = (tree.blocks.len(), code.blocks[origin].clone());
        let way = std::iter::successors(Some(own), |&it| copies[it].1);
        let is_too_deep = way.filter(|&it| copies[it].0 == origin).count() > rounds as usize + 1;
        let mut copy = |next: BlockId| {
            copies.push((next, Some(own)));
            BlockId(copies.len() as u32 - 1)
        };
        is_cut |= is_too_deep;
        block.exit = match block.exit {
            _ if is_too_deep => Exit::Stop(None),
            Exit::Goto(next) => Exit::Goto(copy(next)),
            Exit::Branch { condition, then, otherwise } => {
                Exit::Branch { condition, then: copy(then), otherwise: copy(otherwise) }
            }
            other => other,
        };
        tree.blocks.push(block);
        (copies.len() <= MAX_COPIES).then_some(())?;
    }
    Some((tree, copies.into_iter().map(|it| it.0).collect(), is_cut))
}
