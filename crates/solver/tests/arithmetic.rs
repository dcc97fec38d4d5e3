//! Words over the integers against the evaluator, and Horn clauses. Both need Z3.

#[path = "../../logic/tests/support/mod.rs"]
#[allow(dead_code)]
mod support;

use std::sync::Arc;
use std::time::Duration;

use quod_logic::{BinaryOp, Evaluator, Kind, Sort, Symbol, Term, Terms};
use quod_solver::horn::{Application, Attempt, Clause, Problem, solve};
use quod_solver::{Answer, Backend, OverIntegers};
use support::{Drawn, Generator};

fn over_integers() -> OverIntegers {
    OverIntegers::new(Backend::Automatic, Arc::new(|| true)).unwrap()
}

#[test]
fn a_term_can_have_its_value() {
    let (mut models, mut refusals) = (0, 0);
    for seed in 0..16 {
        let (terms, mut solver) = (Terms::new(), over_integers());
        let mut generator = Generator::new(&terms, seed, if seed % 2 == 0 { 12 } else { 64 });
        for round in 0..20 {
            let sort = if round % 2 == 0 { Sort::Bool } else { Sort::bits(generator.width) };
            let root = generator.term(sort, 2);
            let mut evaluator = Evaluator::new(Drawn(seed * 32 + round));
            let mut has_its_value = |term| {
                let value = evaluator.value(&terms.table(), term);
                let value = terms.constant(terms.sort(term), value);
                terms.raw(Kind::Binary(BinaryOp::Eq, term, value), Sort::Bool)
            };
            let is_leaf =
                |term: &Term| matches!(terms.kind(*term), Kind::Symbol(_) | Kind::Select(..));
            let leaves = generator.made.iter().copied().filter(is_leaf);
            let (fixed, right) = (terms.all(leaves.map(&mut has_its_value)), has_its_value(root));
            let [right, wrong] = [right, terms.not(right)].map(|it| terms.and(fixed, it));
            match solver.check(&terms.table(), right, Some(1_000)) {
                Answer::Unsat => panic!("seed {seed}, round {round}"),
                Answer::Sat(_) => models += 1,
                Answer::Unknown(_) => {}
            }
            if matches!(solver.check(&terms.table(), wrong, Some(1_000)), Answer::Unsat) {
                refusals += 1;
            }
        }
    }
    assert!(models > 50 && refusals > 50, "{models} and {refusals}");
}

#[test]
fn sums_wrap_around() {
    let (terms, mut solver) = (Terms::new(), over_integers());
    let [x, y] = [0, 1].map(|number| terms.symbol(Symbol(number), Sort::Bits(64)));
    let shrinks = terms.and(terms.slt(terms.int(64, 0), y), terms.slt(terms.add(x, y), x));
    let fits = terms.and(shrinks, terms.not(terms.binary(BinaryOp::AddOverflows, x, y)));
    assert!(matches!(solver.check(&terms.table(), shrinks, None), Answer::Sat(_)));
    assert!(matches!(solver.check(&terms.table(), fits, None), Answer::Unsat));
}

#[test]
fn horn_clauses_have_a_solution_just_if_the_query_cannot_be_reached() {
    let terms = Terms::new();
    let x = terms.symbol(Symbol(0), Sort::Int);
    let at = |value| Application { predicate: 0, arguments: vec![value] };
    let solution = |target: i32| {
        let next = Some(at(terms.int_add(x, terms.integer(1))));
        let clauses = vec![
            Clause { body: Vec::new(), constraint: Term::TRUE, head: Some(at(terms.integer(0))) },
            Clause { body: vec![at(x)], constraint: terms.int_lt(x, terms.integer(5)), head: next },
            Clause {
                body: vec![at(x)],
                constraint: terms.eq(x, terms.integer(target)),
                head: None,
            },
        ];
        let attempt = Attempt { patience: Duration::MAX, has_global_guidance: true };
        solve(&terms, &Problem { predicates: vec![vec![x]], clauses }, attempt, Arc::new(|| true))
    };
    assert_eq!(solution(5), Ok(None));
    let invariant = terms.all(solution(6).unwrap().unwrap().concat());
    let holds_at = |value| {
        let symbols = [(Symbol(0), value)].into_iter().collect();
        Evaluator::new(quod_logic::Model { symbols, ..Default::default() })
            .holds(&terms.table(), invariant)
    };
    assert!((0..=5).all(holds_at) && !holds_at(6));
}

#[test]
fn a_shift_by_an_unknown_count_depends_on_both_operands_and_nothing_else() {
    let terms = Terms::new();
    let [x, y] = [0, 1].map(|it| terms.symbol(Symbol(it), Sort::bits(32)));
    let [m, n] = [2, 3].map(|it| terms.resize(terms.symbol(Symbol(it), Sort::bits(5)), 32, false));
    let differ = terms.ne(terms.lshr(x, m), terms.lshr(y, n));
    let is_unsat = |same: &[Term]| {
        let condition = terms.and(differ, terms.all(same.iter().copied()));
        matches!(over_integers().check(&terms.table(), condition, None), Answer::Unsat)
    };
    let same = [terms.eq(x, y), terms.eq(m, n)];
    assert!(is_unsat(&same) && !is_unsat(&same[..1]) && !is_unsat(&same[1..]));
}
