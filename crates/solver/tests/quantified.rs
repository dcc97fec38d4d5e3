//! The pool's simplifier against plain arithmetic, and proofs that need patterns modulo arithmetic.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::Euclid;
use quod_solver::quantified::{Expr, Pool, Prover, Query, Search, Sort, Verdict};

/// A random number over the variables, with its value where they have `values`.
fn number(pool: &Pool, rng: &mut fastrand::Rng, at: &[(Expr, i32)], depth: u32) -> (Expr, BigInt) {
    if depth == 0 {
        let constant = rng.i32(-8..=8);
        let (expr, value) = rng
            .choice(at)
            .copied()
            .filter(|_| rng.bool())
            .unwrap_or((pool.number(constant), constant));
        return (expr, value.into());
    }
    let ((a, x), (b, y)) = (number(pool, rng, at, depth - 1), number(pool, rng, at, depth - 1));
    let by = rng.i32(1..=8);
    match rng.u8(0..7) {
        0 => (pool.add(a, b), x + y),
        1 => (pool.sub(a, b), x - y),
        2 => (pool.mul(a, b), x * y),
        3 => (pool.times(a, by), x * by),
        4 => (pool.div(a, pool.number(by)), x.div_euclid(&by.into())),
        5 => (pool.modulo(a, pool.number(by)), x.rem_euclid(&by.into())),
        _ => {
            let (condition, holds) = condition(pool, rng, at, depth - 1);
            (pool.ite(condition, a, b), if holds { x } else { y })
        }
    }
}

fn condition(pool: &Pool, rng: &mut fastrand::Rng, at: &[(Expr, i32)], depth: u32) -> (Expr, bool) {
    if depth == 0 || rng.bool() {
        let ((a, x), (b, y)) = (number(pool, rng, at, depth), number(pool, rng, at, depth));
        return [(pool.lt(a, b), x < y), (pool.le(a, b), x <= y), (pool.eq(a, b), x == y)]
            [rng.usize(..3)];
    }
    let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| condition(pool, rng, at, depth - 1));
    let all = [
        (pool.and([a, b, pool.not(c)]), x && y && !z),
        (pool.or([a, pool.not(b), c]), x || !y || z),
        (pool.implies(a, b), !x || y),
        (pool.eq(a, b), x == y),
        (pool.ite(a, b, c), if x { y } else { z }),
    ];
    all[rng.usize(..all.len())]
}

#[test]
fn simplification_keeps_values() {
    for seed in 0..3000 {
        let (pool, rng) = (Pool::default(), &mut fastrand::Rng::with_seed(seed));
        let at = [(); 2].map(|()| (pool.variable(Sort::Int), rng.i32(-6..=6)));
        let fix = |expr| pool.substitute(expr, &at.map(|it| it.0), &at.map(|it| pool.number(it.1)));
        let (expr, value) = number(&pool, rng, &at, 3);
        assert_eq!(pool.value(fix(expr)), Some(value), "seed {seed}");
        let (expr, holds) = condition(&pool, rng, &at, 2);
        assert_eq!(fix(expr), Expr::from(holds), "seed {seed}");
    }
}

fn verdict(pool: &Pool, tracked: &[Expr], goal: Expr) -> Verdict {
    let query = Query::new(pool, &[pool.not(goal)], tracked, &[], Search::Shallow).unwrap();
    Prover::new(Arc::new(|| true)).check(&query, 1000)
}

#[test]
fn substitution_captures_no_variable() {
    let pool = Pool::default();
    let [x, y] = [(); 2].map(|()| pool.variable(Sort::Int));
    let all_above = pool.forall(&[y], pool.le(x, y));
    let moved = pool.substitute(all_above, &[x], &[y]);
    assert_eq!(*pool.free_variables(moved), [y]);
}

#[test]
fn patterns_match_modulo_arithmetic() {
    let pool = Pool::default();
    let array = pool.declare(vec![Sort::Int], Sort::Int);
    let [base, n, k, i] = [(); 4].map(|()| pool.variable(Sort::Int));
    let is_zero = |index| pool.eq(pool.apply(array, [index]), pool.number(0));
    let inside = |index| pool.and([pool.non_negative(index), pool.lt(index, n)]);
    let cleared = pool.forall(&[i], pool.implies(inside(i), is_zero(pool.add(base, i))));
    let facts = [pool.lt(base, n), cleared, inside(k)];
    let mirrored = pool.sub(pool.add(base, n), k);

    let Verdict::Unsat(mut core) = verdict(&pool, &facts, is_zero(pool.plus(mirrored, -1))) else {
        panic!("not proved")
    };
    core.sort();
    assert_eq!(core, [1, 2]);
    assert_eq!(verdict(&pool, &facts, is_zero(mirrored)), Verdict::NoProof(Vec::new()));
}

#[test]
fn a_witness_is_found_at_the_end_of_its_range() {
    let pool = Pool::default();
    let double = pool.declare_users(vec![Sort::Int], Sort::Int);
    let [n, i, j] = [(); 3].map(|()| pool.variable(Sort::Int));
    let at = |index| pool.apply(double, [index]);
    let law = pool.forall(&[j], pool.eq(at(j), pool.times(j, 2)));
    let reaches =
        |end| pool.exists(&[i], pool.and([pool.le(i, end), pool.eq(at(i), pool.times(n, 2))]));
    assert!(matches!(verdict(&pool, &[law], reaches(n)), Verdict::Unsat(_)));
    assert!(matches!(verdict(&pool, &[law], reaches(pool.plus(n, -1))), Verdict::NoProof(_)));
}
