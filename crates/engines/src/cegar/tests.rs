use std::collections::BTreeSet;

use quod_logic::{Evaluator, Model, Term};

use super::abstractor::Abstractor;
use super::blocking::Blocker;
use super::cache::Premises;
use super::trivector::{Trivector, Truth};
use super::{pdr, verify};
use crate::transitions::fixture::{Verdict, run};
use crate::transitions::{LocationId, Queries};

const MUTEX: &str = include_str!("../../../../tests/programs/cegar/mutex.c");
const BROKEN_MUTEX: &str = include_str!("../../../../tests/programs/cegar/mutex_broken.c");
const COUNTERS: &str = include_str!("../../../../tests/programs/cegar/counters.c");
const BROKEN_COUNTERS: &str = include_str!("../../../../tests/programs/cegar/counters_broken.c");

#[test]
fn the_abstract_step_is_the_abstraction_of_the_successors() {
    let source = "unsigned char byte(void); int main(void) {
        unsigned char x = byte();
        while (x != 200) x = byte() < x ? x / 2 : x | 8;
        reach_error(); }";
    run(source, |task, system| {
        let (terms, head) = (&system.terms, LocationId(1));
        let (index, edge) = system.edges_from(head).next().unwrap();
        let ([(x, next)], [input]) = (&edge.updates[..], &edge.inputs[..]) else {
            panic!("{edge:?}")
        };
        let below = |bound| terms.ult(system.term(*x), terms.bits(8, bound));
        let is = |value| terms.eq(system.term(*x), terms.bits(8, value));
        let predicates = [below(4), below(16), below(128), is(8), is(200)];
        let value = |symbols: &[_], term| {
            let model = Model { symbols: symbols.iter().copied().collect(), ..Model::default() };
            Evaluator::new(model).value(&terms.table(), term)
        };
        let (mut blocker, mut abstractor) =
            (Blocker::new(Queries::new(task, system, 10_000)), Abstractor::default());
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let truths = [Truth::True, Truth::False, Truth::Top, Truth::Top];
            let source = Trivector(predicates.map(|_| truths[random.usize(..4)]).into());
            let literals = source.literals(terms, &predicates);
            let is_taken = terms.and(terms.all(literals.clone()), system.enabled(edge));
            let states = (0..256).flat_map(|old| [0, 255].map(|it| [(*x, old), (*input, it)]));
            let after: Vec<_> =
                states.filter(|it| value(it, is_taken) == 1).map(|it| value(&it, *next)).collect();
            let truth = |predicate: Term| match after
                .iter()
                .filter(|&&it| value(&[(*x, it)], predicate) == 1)
                .count()
            {
                0 => Truth::False,
                count if count == after.len() => Truth::True,
                _ => Truth::Top,
            };
            let expected = (!after.is_empty()).then(|| Trivector(predicates.map(truth).into()));
            let premises = Premises::new(&blocker.queries, head, literals);
            assert_eq!(
                abstractor.step(&mut blocker, &premises, index, &predicates),
                Some(expected)
            );
        }
    });
}

#[test]
fn a_spurious_path_is_never_found_again() {
    for source in [MUTEX, COUNTERS] {
        let mut paths = BTreeSet::new();
        let verdict = run(source, |task, system| {
            verify(task, system, |graph, _| {
                if let Some((path, failure)) = graph.counterexample() {
                    let locations: Vec<_> = path.iter().map(|node| node.location).collect();
                    assert!(paths.insert((locations, failure.edge.guard)));
                }
            });
        });
        assert_eq!(verdict, Verdict::Proved);
        assert!((1..16).contains(&paths.len()), "{} refinements", paths.len());
    }
}

#[test]
fn only_the_locations_that_need_predicates_get_them() {
    let source = "int main(void) {
        for (unsigned i = any(); i > 0; i--) {}
        unsigned a = any(), b = a;
        while (any()) { a++; b++; }
        if (a != b) reach_error();
        for (unsigned i = any(); i > 0; i--) {} }";
    let mut counts = Vec::new();
    let verdict = run(source, |task, system| {
        verify(task, system, |_, predicates| {
            counts = predicates.values().map(|it| !it.is_empty()).collect()
        });
    });
    assert_eq!((verdict, counts), (Verdict::Proved, vec![false, false, true, false]));
}

#[test]
fn a_feasible_path_is_replayed() {
    for source in [BROKEN_MUTEX, BROKEN_COUNTERS] {
        assert_eq!(
            run(source, |task, system| _ = verify(task, system, |_, _| {})),
            Verdict::Refuted
        );
    }
}

#[test]
fn a_path_that_only_the_system_has_refutes_nothing() {
    let source = "int a[100]; int main(void) { while (any()) if (a[any() % 100]) reach_error(); }";
    assert_ne!(run(source, |task, system| _ = verify(task, system, |_, _| {})), Verdict::Refuted);
}

#[test]
fn property_directed_reachability_decides_a_state_machine() {
    assert_eq!(run(MUTEX, |task, system| _ = pdr::verify(task, system)), Verdict::Proved);
    assert_eq!(run(BROKEN_MUTEX, |task, system| _ = pdr::verify(task, system)), Verdict::Refuted);
}
