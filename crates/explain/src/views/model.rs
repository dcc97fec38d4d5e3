//! The views of a model of processes.

use quod_driver::Settings;
use quod_model::execution::{Interpreter, State};
use quod_model::graph::Graph as States;
use quod_model::replay::Run;
use quod_model::{Id, Model, ProcessId};
use quod_report::counted;

use crate::document::{Graph, Text, Tone};
use crate::{Document, Result, keep_going, refusal};

/// The most edges that can be drawn, and so the most states.
const MAX_EDGES: usize = 120;
const LABEL_WIDTH: usize = 32;

/// Each has a name, and what it is about.
pub const MODEL_VIEWS: [(&str, &str); 4] = [
    ("cfg", "Automata of the processes"),
    ("trace", "One schedule"),
    ("states", "State graph of a model"),
    ("promela", "A model in Promela, for SPIN"),
];

/// `inputs` are as for `quod run`.
pub fn model_view(
    name: &str,
    model: &Model,
    inputs: &[String],
    settings: &Settings,
) -> Result<Document> {
    let Some((_, about)) = MODEL_VIEWS.iter().find(|it| it.0 == name) else {
        return Err(refusal(
            format!("a model of processes has no view `{name}`"),
            "its views are `cfg`, `trace`, `states` and `promela`",
        ));
    };
    let mut document =
        Document::new(format!("{about}: {}", model.path.file_name().unwrap_or_default().display()));
    let run = || Run::of_words(model, inputs).map_err(|cause| refusal(cause, Run::HELP));
    match name {
        "cfg" => automata(model, &mut document),
        "trace" => trace(model, &run()?, &mut document),
        "states" => {
            states(model, (!inputs.is_empty()).then(run).transpose()?, settings, &mut document)
        }
        _ => document.file(promela(model, settings)?),
    }
    Ok(document)
}

fn promela(model: &Model, settings: &Settings) -> Result<String> {
    let extents = quod_driver::extents(model, settings)
        .map_err(|failure| refusal(failure.to_string(), "try again"))?;
    let extents = extents.ok_or_else(|| {
        refusal(
            "the model is not shown to be finite, with numbers of 32 bits",
            "give each variable a range, with `var`",
        )
    })?;
    quod_model::promela::print(model, &extents)
}

fn short(text: &str) -> String {
    match text.chars().nth(LABEL_WIDTH) {
        Some(_) => text.chars().take(LABEL_WIDTH - 1).chain(['…']).collect(),
        None => text.into(),
    }
}

fn automata(model: &Model, document: &mut Document) {
    for process in model.processes.values() {
        let nodes = process.locations.iter().map(|(at, location)| {
            let labels = process
                .labels
                .values()
                .filter(|it| it.locations.contains(&at))
                .map(|it| format!(" {}", it.name));
            (if location.may_rest { Tone::Good } else { Tone::Plain })
                .of(at.0.to_string() + &String::from_iter(labels))
        });
        let edges = process.locations.iter().flat_map(|(at, location)| {
            location
                .arrivals()
                .into_iter()
                .map(move |it| (at.index(), it.target.index(), short(&it.text)))
        });
        document.heading(&process.name);
        document.graph(Graph { nodes: nodes.collect(), edges: edges.collect() });
    }
}

fn trace(model: &Model, run: &Run, document: &mut Document) {
    let (columns, is_in_cycle) =
        (run.columns(), |at| run.schedule.cycle.is_some_and(|first| first <= at));
    document.say(format!("It starts with {}.", values(&run.start)));
    let head = ["Step"]
        .into_iter()
        .chain(columns.iter().map(|&it| model.processes[it].name.as_str()))
        .chain(["Effect"]);
    let rows = run.rows.iter().enumerate().map(|(at, row)| {
        let tone = if is_in_cycle(at) { Tone::Accent } else { Tone::Plain };
        let number = tone.of(format!("{}{}", at + 1, if is_in_cycle(at) { " *" } else { "" }));
        let cells = columns.iter().map(|&it| tone.of(row.text_of(model, it).unwrap_or_default()));
        [number]
            .into_iter()
            .chain(cells)
            .chain([Tone::Faint.of(row.effects(model).join(", "))])
            .collect()
    });
    document.table(head, rows);
    if run.schedule.cycle.is_some() {
        document.say(Tone::Accent.of("The steps with a * repeat for ever."));
    }
    for check in run.failures.keys().map(|&it| &model.checks[it]) {
        document.say(Tone::Bad.of(format!("Line {}: {}.", check.span.start.line, check.failure)));
    }
}

fn values(state: &[(String, String)]) -> String {
    match Vec::from_iter(state.iter().map(|(name, value)| format!("{name} = {value}"))) {
        none if none.is_empty() => "no variable".into(),
        all => all.join(", "),
    }
}

/// The states nearest the start, with those of `run` marked. If it leaves them, those nearest its end.
fn states(model: &Model, run: Option<Run>, settings: &Settings, document: &mut Document) {
    let mut interpreter =
        Interpreter::new(model, run.iter().flat_map(|it| it.schedule.start.clone()).collect());
    interpreter.samples_inputs = true;
    let (visited, keep_going) =
        (run.as_ref().map_or(&[][..], |it| &it.states), keep_going(settings));
    let mut all = States::explore(&interpreter, None, MAX_EDGES, &*keep_going);
    let drawn = |all: &States| {
        all.edges
            .iter()
            .scan(0, |sum, it| {
                *sum += it.len();
                Some(*sum)
            })
            .take_while(|&it| it <= MAX_EDGES)
            .count()
    };
    let is_away = visited
        .last()
        .is_some_and(|it| all.states.get_index_of(it).is_none_or(|at| at >= drawn(&all)));
    if is_away {
        all = States::explore(&interpreter, visited.last(), MAX_EDGES, &*keep_going);
    }
    let (mut graph, inner) = (Graph::default(), drawn(&all));
    let count = all.edges[..inner]
        .iter()
        .flatten()
        .filter_map(|it| it.target)
        .fold(inner.max(1), |most, it| most.max(it + 1))
        .min(all.states.len());
    let tone = |at: usize, state: &State| match visited.contains(state) {
        _ if visited.last() == Some(state) => Tone::Good,
        true => Tone::Accent,
        _ if interpreter.is_deadlock(state) => Tone::Bad,
        _ if at >= inner => Tone::Faint,
        _ => Tone::Plain,
    };
    let shown = || all.states.iter().take(count).enumerate();
    graph.nodes.extend(shown().map(|(at, state)| tone(at, state).of(format!("s{at}"))));
    for (from, edge) in all.edges[..inner]
        .iter()
        .enumerate()
        .flat_map(|(from, it)| it.iter().map(move |edge| (from, edge)))
    {
        let label = edge
            .action
            .as_ref()
            .map_or(model.processes[edge.taken.process].name.clone(), |(it, values)| {
                model.actions[*it].show(values)
            });
        graph.nodes.extend(
            (edge.target.is_none() && graph.nodes.len() == count).then(|| Tone::Bad.of("failure")),
        );
        graph.edges.push((from, edge.target.unwrap_or(count), label));
    }
    let place = if is_away { "the end of the schedule" } else { "the start" };
    document.say(
        match inner == all.states.len() && !is_away && !all.is_guessed && !all.has_sampled_inputs {
            true => format!(
                "It has {} and {}.",
                counted(count, "state"),
                counted(graph.edges.len(), "transition")
            ),
            false => format!(
                "Shown: {}, nearest {place}. The model may have more.",
                counted(count, "state")
            ),
        },
    );
    document.graph(graph);
    let line = |state: &State, process: ProcessId| match interpreter
        .location(state, process)
        .arrivals()
        .first()
    {
        Some(next) => Text::from(format!("line {}", next.span.start.line)),
        None => Tone::Faint.of("stopped"),
    };
    let moving: Vec<_> = model.processes.iter().filter(|it| it.1.locations.len() > 1).collect();
    let head =
        ["State"].into_iter().chain(moving.iter().map(|it| it.1.name.as_str())).chain(["Values"]);
    let rows = shown().map(|(at, state)| {
        let places = moving.iter().map(|it| line(state, it.0));
        [tone(at, state).of(format!("s{at}"))]
            .into_iter()
            .chain(places)
            .chain([values(&interpreter.describe(state)).into()])
            .collect()
    });
    document.table(head, rows);
}
