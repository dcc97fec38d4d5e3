//! The engine, with reduction on and off, against the model's interpreter and against SPIN.

mod generator;
mod spin;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use quod_model::automaton::Automaton;
use quod_model::execution::{Halt, Interpreter};
use quod_model::outcome::{Board, Outcome, Status};
use quod_model::{CheckId, Expr, Model};

fn compile(text: &str) -> Model {
    quod_model::compile(Path::new("model.while"), text, &Default::default())
        .unwrap_or_else(|it| panic!("{it}\n{text}"))
}

/// `None` if the model is too large for a quick test.
fn decide(model: &Model, reduces: bool, memory: usize) -> Option<Outcome> {
    let board = Board::new(model.checks.ids());
    quod_explicit::check(
        model,
        &board,
        &quod_explicit::Settings { memory, reduces, deadline: None, keep_going: &|| true },
    );
    let outcome = board.outcome().clone();
    let is_too_large =
        format!("{:?}", Vec::from_iter(outcome.open().iter().map(|it| &outcome.statuses[it])))
            .contains("Memory");
    assert!(is_too_large || outcome.open().is_empty(), "{:?}\n{}", outcome.statuses, model.text);
    (!is_too_large).then_some(outcome)
}

fn verdicts(outcome: &Outcome) -> BTreeMap<CheckId, bool> {
    outcome
        .statuses
        .iter()
        .map(|(&check, it)| (check, matches!(it, Status::Proved { .. })))
        .collect()
}

fn length(outcome: &Outcome, check: CheckId) -> Option<usize> {
    match &outcome.statuses[&check] {
        Status::Refuted { counterexample, .. } => Some(counterexample.run().rows.len()),
        _ => None,
    }
}

/// Each counterexample has been replayed, so a difference is a wrong proof.
#[test]
fn reduction_changes_no_verdict() {
    let (mut smaller, mut proved, mut refuted) = (0, 0, 0);
    for seed in generator::seeds(0..300) {
        let model = compile(&generator::model(seed, false));
        let Some([full, reduced]) =
            decide(&model, false, 1 << 20).map(|it| [it, decide(&model, true, 1 << 30).unwrap()])
        else {
            continue;
        };
        assert_eq!(verdicts(&full), verdicts(&reduced), "seed {seed}\n{}", model.text);
        let searches = full.explorations.iter().zip(&reduced.explorations);
        smaller +=
            searches.filter(|(a, b)| a.is_complete && b.is_complete && b.states < a.states).count();
        for (check, _) in model.properties.iter().filter(|it| it.1.invariant().is_none()) {
            *(if verdicts(&full)[check] { &mut proved } else { &mut refuted }) += 1;
        }
    }
    assert!(smaller > 100 && proved > 100 && refuted > 100, "{smaller} {proved} {refuted}");
}

/// For each check of safety that fails, the fewest moves that break it; and the number of states.
fn by_interpreter(model: &Model) -> (BTreeMap<CheckId, usize>, usize) {
    let (interpreter, mut failures, mut seen) =
        (Interpreter::new(model, BTreeMap::new()), BTreeMap::new(), HashSet::new());
    let mut level: Vec<_> = interpreter.starts().map(|it| it.1.1).collect();
    for depth in 0.. {
        let mut next = Vec::new();
        for ended in level {
            let mut fail = |check| _ = failures.entry(check).or_insert(depth);
            match ended {
                Err(Halt::Failed(check, _)) => fail(check),
                Ok(state) if seen.insert(state.clone()) => {
                    let is_false = |it: &Expr| interpreter.evaluate(&state, it) == Ok(0);
                    model
                        .properties
                        .iter()
                        .filter(|it| it.1.invariant().is_some_and(is_false))
                        .for_each(|it| fail(it.0));
                    interpreter.is_deadlock(&state).then(|| fail(Model::DEADLOCK));
                    next.extend(interpreter.moves(&state).map(|it| it.1.1));
                }
                _ => {}
            }
        }
        if next.is_empty() {
            break;
        }
        level = next;
    }
    (failures, seen.len())
}

#[test]
fn safety_is_the_interpreters_and_its_counterexamples_are_shortest() {
    let mut compared = 0;
    for seed in generator::seeds(1000..1200) {
        let model = compile(&generator::model(seed, false));
        let Some(full) = decide(&model, false, 1 << 18) else { continue };
        let (reduced, (failures, states)) =
            (decide(&model, true, 1 << 30).unwrap(), by_interpreter(&model));
        assert!(
            !full.explorations[0].is_complete || full.explorations[0].states == states,
            "seed {seed}"
        );
        let is_safety = |check: &CheckId| {
            model.properties.iter().all(|it| it.0 != *check || it.1.invariant().is_some())
        };
        for check in model.checks.ids().filter(is_safety) {
            let expected = failures.get(&check).copied();
            assert_eq!(
                [length(&full, check), length(&reduced, check)],
                [expected; 2],
                "seed {seed}\n{}",
                model.text
            );
            compared += usize::from(expected.is_some());
        }
    }
    assert!(compared > 50, "{compared}");
}

/// A model with one execution, a lasso of random states, is judged as the formula's own semantics has it.
#[test]
fn automata_accept_exactly_what_breaks_their_formulas() {
    for seed in generator::seeds(0..300) {
        let (text, mut random) = (generator::model(seed, false), fastrand::Rng::with_seed(seed));
        for (_, formula) in &compile(&text).properties {
            let (automaton, length) = (Automaton::against(formula).unwrap(), random.usize(1..6));
            let (word, cycle) =
                (Vec::from_iter((0..length).map(|_| random.u64(..))), random.usize(..length));
            let value = |atom: &Expr, at: usize| {
                let (atom, is_positive) =
                    if let Expr::Not(inner) = atom { (&**inner, false) } else { (atom, true) };
                Some(
                    (word[at] >> automaton.atoms.iter().position(|it| it == atom).unwrap() & 1
                        == 1)
                        == is_positive,
                )
            };
            let holds = formula.truth((length, Some(cycle)), &value)[0].unwrap();
            assert_eq!(accepts(&automaton, &word, cycle), !holds, "seed {seed}\n{text}");
        }
    }
}

fn accepts(automaton: &Automaton, word: &[u64], cycle: usize) -> bool {
    let edges = |(state, at): (usize, usize)| {
        let open = automaton.states[state].iter().filter(move |it| it.is_open(word[at]));
        open.map(move |it| {
            ((it.target, if at + 1 < word.len() { at + 1 } else { cycle }), it.pending)
        })
    };
    // Each node that can be reached by one edge or more, with what all those edges have put off.
    let reach = |start| {
        let (mut seen, mut pending) = (HashSet::new(), vec![(start, automaton.eventualities)]);
        while let Some((node, waiting)) = pending.pop() {
            pending.extend(
                edges(node)
                    .map(|(next, more)| (next, waiting & more))
                    .filter(|&it| seen.insert(it)),
            );
        }
        seen
    };
    reach((0, 0)).into_iter().any(|(node, _)| reach(node).contains(&(node, 0)))
}
