//! The laws of lattices, Galois connections and widening.

use quod_domains::numeric::Product;
use quod_domains::{Domain, Widening};

use super::states::{Sample, Valuation, are_equal, for_seeds, joined};
use crate::numeric::Settings;

pub fn lattice(settings: Settings) {
    for_seeds(settings, 300, |generator, seed| {
        let samples = [(); 3].map(|()| generator.sample());
        let [a, b, c] = samples.each_ref().map(|sample| &sample.state);
        let law = |holds: bool, name| {
            assert!(holds, "seed {seed}: {name}\n{:?}\n{:?}", a.facts(), b.facts())
        };
        let (ab, abc) = (joined(a, b), joined(&joined(a, b), c));

        law(a.is_within(a), "the order is reflexive");
        law(a.is_within(&abc) && ab.is_within(&abc), "the order is transitive");
        law(a.is_within(&generator.any()), "the top is greatest");
        law(a.is_within(&ab) && b.is_within(&ab), "a join is an upper bound");
        law(ab.is_within(&joined(&joined(a, c), b)), "a join is the least upper bound");
        law(a.is_within(b) == are_equal(&ab, b), "joins agree with the order");
        law(are_equal(&joined(a, a), a), "joins are idempotent");
        law(are_equal(&ab, &joined(b, a)), "joins commute");
        law(are_equal(&abc, &joined(a, &joined(b, c))), "joins associate");
        law(samples.iter().all(|it| generator.covers(&abc, &it.members)), "a join keeps members");
        law(!a.is_within(b) || generator.covers(b, &samples[0].members), "the order is sound");

        law(met(a, &ab).is_some_and(|it| are_equal(&it, a)), "a meet absorbs a join");
        law(met(a, b).is_none_or(|it| are_equal(&joined(a, &it), a)), "a join absorbs a meet");
        let common = met(&ab, &joined(a, c));
        law(
            common.is_some_and(|it| generator.covers(&it, &samples[0].members)),
            "a meet keeps members",
        );

        let mut narrowed = abc.clone();
        narrowed.narrow(a.clone());
        law(a.is_within(&narrowed) && narrowed.is_within(&abc), "narrowing lies between");
    });
}

fn met<'a>(a: &Product<'a>, b: &Product<'a>) -> Option<Product<'a>> {
    let mut common = a.clone();
    common.meet(b).map(|()| common)
}

/// Abstracting a set and concretising it again is extensive, monotonic and idempotent.
pub fn closure(settings: Settings) {
    for_seeds(settings, 16, |generator, seed| {
        let points: Vec<_> = generator.valuations().map(|it| (it, generator.point(it))).collect();
        let larger: Vec<_> = (0..2 + seed / 2 % 4).map(|_| generator.valuation()).collect();
        let close = |set: &[Valuation]| -> Vec<Valuation> {
            let state = generator.abstraction(set).unwrap();
            let members = points.iter().filter(|point| point.1.is_within(&state));
            let members: Vec<_> = members.map(|point| point.0).collect();
            assert!(
                generator.covers(&state, &members),
                "seed {seed}: its facts hold of its members"
            );
            members
        };
        let is_subset = |a: &[Valuation], b: &[Valuation]| a.iter().all(|it| b.contains(it));
        let (closed, smaller) = (close(&larger), close(&larger[1..]));
        assert!(is_subset(&larger, &closed), "seed {seed}: extensive");
        assert!(is_subset(&smaller, &closed), "seed {seed}: monotonic");
        assert_eq!(close(&closed), closed, "seed {seed}: idempotent");
    });
}

/// Widening covers both sides, and grows only a few times along a chain that keeps growing.
pub fn widening(settings: Settings) {
    for_seeds(settings, 20, |generator, seed| {
        let (mut head, mut round) = (generator.sample(), 0);
        for _ in 0..120 {
            // Fresh members keep unbounded integers small.
            let mut next = generator.sample();
            if generator.random.bool() {
                next = Sample { state: joined(&head.state, &next.state), ..next };
                generator.step(&mut next);
            }
            let old = head.state.clone();
            let how =
                Widening { round, delay: seed as u32 % 3, thresholds: &[-2, -1, 0, 1, 3, 100] };
            match head.state.widen(&next.state, how) {
                true => round += 1,
                false => assert!(are_equal(&old, &head.state), "seed {seed}: unchanged"),
            }
            assert!(
                joined(&old, &next.state).is_within(&head.state),
                "seed {seed}: an upper bound"
            );
            assert!(generator.covers(&head.state, &next.members), "seed {seed}: keeps members");
        }
        assert!(round <= 30, "seed {seed}: it grew {round} times");
    });
    for_seeds(settings, 2, |generator, seed| {
        // For unbounded integers, joins alone would grow for ever on this chain.
        let (mut head, mut round) = (generator.point([0; 3]), 0);
        for n in 1..200_i128 {
            let next = generator.point([n, n * n, -3 * n].map(|it| it as u128));
            if head.widen(&next, Widening { round, delay: 2, thresholds: &[5, 50] }) {
                round += 1;
            }
        }
        assert!(round <= 12, "seed {seed}: it grew {round} times");
    });
}
