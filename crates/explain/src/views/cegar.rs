//! `cegar`: each abstraction, the path to its failure, and the predicates that rule the path out.

use quod_engines::watch::{Abstraction, Method, Note, PathVerdict};
use quod_ir::Program;

use super::watch;
use crate::document::{Text, Tone};
use crate::{Document, Request, Result, infix, source};

const MAX_ROUNDS: usize = 12;
const MAX_STATES: usize = 40;

pub fn cegar(request: &Request<'_>, document: &mut Document) -> Result<()> {
    let (record, program) =
        (watch(request, Method::PredicateAbstraction, request.settings.options), request.program);
    let all = record.notes.iter().filter(|it| matches!(it, Note::Abstraction(_))).count();
    document.say("The locations are the start and the heads of the loops, each with its own predicates. A trivector gives each predicate true, false or ⊤.");
    let (mut round, mut last) = (0, None::<&Abstraction>);
    for note in &record.notes {
        round += usize::from(matches!(note, Note::Abstraction(_)));
        match note {
            Note::Abstraction(abstraction) if round <= MAX_ROUNDS || round == all => {
                document.heading(format!("Round {round}"));
                show(program, abstraction, last.replace(abstraction), document);
            }
            Note::Analysed(verdict) if round <= MAX_ROUNDS || round == all => document
                .say(match verdict {
                PathVerdict::Refined => {
                    "No execution takes this path. The next round has predicates that rule it out."
                        .into()
                }
                PathVerdict::Real => Tone::Bad.of("An execution takes this path, and fails."),
                PathVerdict::GivenUp => {
                    Tone::Bad.of("No predicate was found that rules this path out.")
                }
            }),
            _ => {}
        }
    }
    if all == 0 {
        document.say("The engine had nothing to do: no check is left, or the program has what it does not follow.");
    }
    let statuses = record.ledger.statuses();
    document.statuses(request, &statuses);
    document.counterexample(program, &statuses);
    Ok(())
}

fn show(
    program: &Program,
    abstraction: &Abstraction,
    last: Option<&Abstraction>,
    document: &mut Document,
) {
    let Abstraction { terms, locations, states, failure } = abstraction;
    let name = |location: usize| {
        locations[location].0.map_or("the start".into(), |it| source::loop_name(program, it))
    };
    let predicates = locations.iter().enumerate().flat_map(|(location, (_, own))| {
        let known = last.map_or(0, |it| it.locations[location].1.len());
        own.iter().enumerate().map(move |(index, &predicate)| {
            let tone = if index < known { Tone::Plain } else { Tone::Accent };
            vec![
                name(location).into(),
                format!("p{}", index + 1).into(),
                tone.of(infix::text(program, terms, predicate)),
                tone.of(if index < known { "" } else { "new" }),
            ]
        })
    });
    document.table(["Location", "Name", "Predicate", ""], predicates);
    let parent = |&index: &usize| states[index].parent;
    let mut path: Vec<_> = std::iter::successors(failure.map(|it| it.0), parent).collect();
    path.reverse();
    let rows = states.iter().enumerate().take(MAX_STATES).map(|(index, state)| {
        let truths = state.truths.iter().map(|it| it.map_or("⊤".into(), |it| it.to_string()));
        let tone = if path.contains(&index) { Tone::Accent } else { Tone::Plain };
        let from = state.parent.map_or(Text::default(), |it| format!("s{it}").into());
        vec![
            tone.of(format!("s{index}")),
            name(state.location).into(),
            format!("({})", Vec::from_iter(truths).join(", ")).into(),
            from,
        ]
    });
    document.table(["State", "Location", "Trivector", "From"], rows);
    document.say(match failure {
        None => Tone::Good.of("No state allows a failure, so together they are an invariant."),
        Some((_, check)) => {
            let (way, span) = (
                Vec::from_iter(path.iter().map(|it| format!("s{it}"))).join(" → "),
                program.checks[*check].span,
            );
            format!(
                "The path {way} may fail at `{}`, on line {}.",
                source::text(program, span),
                source::line(program, span)
            )
            .into()
        }
    });
}
