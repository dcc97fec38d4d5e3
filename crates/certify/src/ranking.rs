//! Picks a lexicographic ranking function among numbers that may fall.

use std::time::Duration;

use quod_recheck::smt::{Expr, Exprs};
use quod_recheck::{Judge, Step, falls};

/// The positions of its parts. Each is one that cannot rise while those before it stay.
pub fn choose(
    judge: &Judge<'_>,
    exprs: &Exprs,
    (steps, count): (&[&Step], usize),
    patience: Duration,
) -> Option<Vec<usize>> {
    let mut chosen = Vec::new();
    let cleared = |keys: &[usize], condition: &dyn Fn(&Step, usize) -> Expr| {
        let pairs = keys.iter().flat_map(|&key| {
            steps.iter().map(move |step| (key, exprs.and(step.guard, condition(step, key))))
        });
        let doubts = judge.doubts(exprs, &Vec::from_iter(pairs), patience);
        Vec::from_iter(keys.iter().copied().filter(|key| !doubts.contains_key(key)))
    };
    let fails = |step: &Step, parts: &[usize]| {
        exprs.not(falls(exprs, &Vec::from_iter(parts.iter().map(|&it| step.numbers[it]))))
    };
    loop {
        let others = Vec::from_iter((0..count).filter(|it| !chosen.contains(it)));
        let steady = cleared(&others, &|step, it| {
            let stay =
                chosen.iter().map(|&it: &usize| exprs.eq(step.numbers[it][0], step.numbers[it][1]));
            exprs.and(exprs.all(stay), exprs.less(step.numbers[it][0], step.numbers[it][1]))
        });
        if let Some(&last) =
            cleared(&steady, &|step, it| fails(step, &[&chosen[..], &[it]].concat())).first()
        {
            return Some([chosen, vec![last]].concat());
        }
        chosen.extend(&steady);
        if !cleared(&[0], &|step, _| fails(step, &chosen)).is_empty() {
            return Some(chosen);
        } else if steady.is_empty() {
            return None;
        }
    }
}
