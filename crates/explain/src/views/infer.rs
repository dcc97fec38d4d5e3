//! `infer`: the candidates that each round drops, and those that the proof keeps.

use std::collections::BTreeSet;

use quod_driver::EngineOptions;
use quod_engines::watch::{Method, Note};
use quod_ir::{Clause, Inferred};
use quod_ledger::Standing;

use super::{counted, watch};
use crate::document::{Text, Tone};
use crate::{Document, Request, Result, source};

const MAX_ROUNDS: usize = 12;
/// Of the candidates that survive and that no proof needs.
const MAX_OTHERS: usize = 12;
const MAX_DROPPED: usize = 30;

pub fn infer(request: &Request<'_>, document: &mut Document) -> Result<()> {
    let options = EngineOptions { wants_annotations: true, ..request.settings.options };
    let record = watch(request, Method::Inference, options);
    let spelled = |it: &Inferred| {
        let clause = (request.spell)(it).filter(|_| matches!(it.clause, Clause::Invariant(_)))?;
        Some((
            source::loop_name(request.program, (it.procedure, it.head?)),
            clause.split_once("invariant ")?.1.to_owned(),
        ))
    };
    let findings = record.ledger.findings();
    let needed: Vec<_> = findings
        .iter()
        .filter(|it| it.standing == Standing::Needed)
        .filter_map(|it| spelled(&it.annotation))
        .collect();
    let (mut rounds, mut candidates) = (Vec::<(BTreeSet<_>, BTreeSet<_>)>::new(), Vec::new());
    for note in &record.notes {
        let Note::Guesses { standing, dropped } = note else { continue };
        let all: Vec<_> = standing.iter().map(spelled).collect();
        let round = (
            all.iter().flatten().cloned().collect(),
            dropped.iter().filter_map(|&it| all[it].clone()).collect(),
        );
        all.into_iter()
            .flatten()
            .for_each(|it| candidates.extend((!candidates.contains(&it)).then_some(it)));
        if rounds.last() != Some(&round) {
            rounds.push(round);
        }
    }
    document.say(format!(
        "{} came from the contract, the guards and the writes, and held on concrete runs. Each round assumes those that stand, and drops \
         those that a proof used and that the loop does not keep. One that no proof uses is never examined.",
        counted(candidates.len(), "candidate")
    ));
    let rounds = &rounds[rounds.len().saturating_sub(MAX_ROUNDS)..];
    let is_dropped = |it: &&(String, String)| {
        rounds.iter().any(|round| round.1.contains(*it)) && !needed.contains(it)
    };
    let others =
        candidates.iter().filter(|it| !is_dropped(it) && !needed.contains(it)).take(MAX_OTHERS);
    let rows = needed
        .iter()
        .chain(candidates.iter().filter(is_dropped).take(MAX_DROPPED))
        .chain(others)
        .map(|candidate| {
            let cells = rounds.iter().map(|(standing, dropped)| match () {
                _ if dropped.contains(candidate) => Tone::Bad.of("dropped"),
                _ if standing.contains(candidate) => "stands".into(),
                _ => Text::default(),
            });
            let result = match () {
                _ if needed.contains(candidate) => Tone::Good.of("proved, and needed"),
                _ if is_dropped(&candidate) => Text::default(),
                _ => Tone::Faint.of("not needed"),
            };
            [Tone::Faint.of(candidate.0.trim_start_matches("the loop at ")), (&candidate.1).into()]
                .into_iter()
                .chain(cells)
                .chain([result])
                .collect()
        });
    let head = ["Loop".into(), "Candidate".into()]
        .into_iter()
        .chain((1..=rounds.len()).map(|it| format!("Round {it}")))
        .chain(["Result".into()]);
    document.table(head, rows);
    document.statuses(request, &record.ledger.statuses());
    Ok(())
}
