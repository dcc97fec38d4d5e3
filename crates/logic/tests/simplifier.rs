//! The simplifier and the bounds against the evaluator.

mod support;

use num_bigint::BigInt;
use quod_logic::{
    BinaryOp, Evaluator, IntegerOp, Kind, Model, Sort, Symbol, Term, Terms, apply_binary, integer,
    signed,
};
use rustc_hash::FxHashMap;
use support::{Drawn, Generator, INTEGER_OPERATORS, PREDICATES, WORD_OPERATORS};

fn show(terms: &Terms, term: Term) -> String {
    terms.table().display(term, &|symbol| format!("x{}", symbol.0))
}

fn assert_within_bounds(terms: &Terms, term: Term, value: u128) {
    if terms.sort(term) == Sort::Int {
        let ((low, high), value) = (terms.bounds(term).integer_range(), integer::decode(value));
        let inside = low.is_none_or(|low| value >= low.into())
            && high.is_none_or(|high| value <= high.into());
        assert!(inside, "{} is {value}, outside {low:?} to {high:?}", show(terms, term));
    }
    let (Sort::Bits(width), bounds) = (terms.sort(term), terms.bounds(term)) else { return };
    let (low, high) = bounds.range();
    let in_range = width > 64 || (low..=high).contains(&signed(value, width.into()));
    let aligned = value.trailing_zeros() >= bounds.trailing_zeros.into();
    assert!(in_range && aligned, "{} is {value}, outside {bounds:?}", show(terms, term));
}

#[test]
fn random_terms_keep_their_values_and_their_bounds() {
    for seed in 0..18_000 {
        let terms = Terms::new();
        let mut generator = Generator::new(&terms, seed, 128);
        generator.is_unbounded = seed >= 12_000;
        let sort = if generator.is_unbounded { Sort::Int } else { Sort::bits(generator.width) };
        for depth in [1, 2, 2, 3, 3, 4] {
            generator.term(sort, depth);
            generator.term(Sort::Bool, depth);
        }
        let mut simple = FxHashMap::default();
        for &term in &generator.made {
            let rebuilt = terms.rebuild(terms.kind(term), terms.sort(term), |a| simple[&a]);
            assert_eq!(terms.sort(rebuilt), terms.sort(term), "{}", show(&terms, term));
            simple.insert(term, rebuilt);
        }
        for draw in 0..6 {
            let mut evaluator = Evaluator::new(Drawn(seed * 8 + draw));
            for &term in generator.made.iter().filter(|&&term| terms.sort(term) != Sort::Array) {
                let [before, after] =
                    [term, simple[&term]].map(|t| evaluator.value(&terms.table(), t));
                assert_within_bounds(&terms, term, before);
                assert_eq!(
                    before,
                    after,
                    "seed {seed}: {} became {}",
                    show(&terms, term),
                    show(&terms, simple[&term])
                );
                assert_within_bounds(&terms, simple[&term], after);
            }
        }
    }
}

/// Rules that match a constant are easily off by one, so every constant is tried.
#[test]
fn pairs_of_operators_with_all_small_constants_keep_their_values() {
    let terms = Terms::new();
    let (sort, symbol) = (Sort::bits(3), quod_logic::Symbol(0));
    let x = terms.symbol(symbol, sort);
    let apply = |op, term, k, flip| match flip {
        true => terms.binary(op, terms.bits(3, k), term),
        false => terms.binary(op, term, terms.bits(3, k)),
    };
    let compute =
        |op, a, k, flip| if flip { apply_binary(op, 3, k, a) } else { apply_binary(op, 3, a, k) };
    let steps = |ops: &[_]| -> Vec<_> {
        ops.iter().flat_map(|&op| (0..16).map(move |n| (op, n / 2, n % 2 == 1))).collect()
    };
    for value in 0..8 {
        let mut model = quod_logic::Model::default();
        model.symbols.insert(symbol, value);
        let mut evaluator = Evaluator::new(model);
        for (p, j, flip_p) in steps(&WORD_OPERATORS) {
            for (q, k, flip_q) in steps(&[&WORD_OPERATORS[..], &PREDICATES].concat()) {
                let term = apply(q, apply(p, x, j, flip_p), k, flip_q);
                let expected = compute(q, compute(p, value, j, flip_p), k, flip_q);
                assert_eq!(evaluator.value(&terms.table(), term), expected, "{p:?} {j}, {q:?} {k}");
                assert_within_bounds(&terms, term, expected);
            }
        }
    }
}

#[test]
fn pairs_of_integer_operators_compute_exactly() {
    let terms = Terms::new();
    let x = terms.symbol(Symbol(0), Sort::Int);
    let edges = [i64::MIN.into(), i64::MAX.into(), i128::MIN, i128::MIN + (1 << 32), i128::MAX];
    let numbers: Vec<i128> = (-3..=4).chain(edges).collect();
    let steps = |ops: &[IntegerOp]| -> Vec<_> {
        let with = |op| numbers.iter().flat_map(move |&k| [(op, k, false), (op, k, true)]);
        ops.iter().copied().flat_map(with).collect()
    };
    let step = |(term, value): (Term, BigInt), (op, k, flip): (IntegerOp, i128, bool)| match flip {
        true => {
            (terms.binary(BinaryOp::Integer(op), terms.integer(k), term), op.exact(k.into(), value))
        }
        false => {
            (terms.binary(BinaryOp::Integer(op), term, terms.integer(k)), op.exact(value, k.into()))
        }
    };
    for &value in &numbers {
        let mut model = Model::default();
        model.symbols.insert(Symbol(0), integer::encode(&value.into()));
        let mut evaluator = Evaluator::new(model);
        for first in steps(&INTEGER_OPERATORS) {
            for second in steps(&[&INTEGER_OPERATORS[..], &[IntegerOp::Lt]].concat()) {
                let (term, expected) = step(step((x, value.into()), first), second);
                let found = evaluator.value(&terms.table(), term);
                assert_eq!(integer::decode(found), expected, "{value}: {first:?}, {second:?}");
                assert_within_bounds(&terms, term, found);
            }
        }
    }
}

#[test]
fn an_integer_past_the_limit_is_not_folded_and_decides_nothing() {
    let terms = Terms::new();
    let large = BigInt::from(1) << (integer::MAX_BITS - 1);
    assert_eq!(terms.integer_value(terms.integer(large.clone())), Some(large.clone()));
    let [a, b] = [2, 4].map(|factor| terms.integer(&large * factor));
    assert_eq!(terms.value(a), None);
    for condition in [terms.eq(a, b), terms.ne(a, b), terms.int_lt(b, a)] {
        let mut evaluator = Evaluator::new(Model::default());
        assert!(!evaluator.holds(&terms.table(), condition) && !evaluator.is_exact());
    }
}

/// Loops build such chains. No rule may recurse along one, or grow it by more than a constant.
#[test]
fn long_chains_need_little_stack_and_few_terms() {
    const LENGTH: usize = 4000;
    let build = |seed| {
        let terms = Terms::new();
        let mut generator = Generator::new(&terms, seed, 64);
        generator.is_unbounded = seed >= 200;
        let number = if generator.is_unbounded { Sort::Int } else { Sort::bits(generator.width) };
        let sort = if seed % 4 == 0 { Sort::Bool } else { number };
        let mut state = generator.term(sort, 0);
        let (hole, step) = (state, generator.term(sort, 2 + seed as u32 % 2));
        for round in 0..LENGTH as u32 {
            let mut next = FxHashMap::from_iter([(hole, state)]);
            for &term in generator.made.iter().filter(|&&term| term != hole) {
                let rebuilt = match terms.kind(term) {
                    Kind::Symbol(symbol) if symbol.0 % 2 == 1 => {
                        terms.symbol(quod_logic::Symbol(symbol.0 | round << 16), terms.sort(term))
                    }
                    kind => terms.rebuild(kind, terms.sort(term), |a| next[&a]),
                };
                next.insert(term, rebuilt);
            }
            state = next[&step];
        }
        assert!(terms.count() < 64 * LENGTH * generator.made.len(), "seed {seed}");
    };
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    small_stack.spawn(move || (0..260).for_each(build)).unwrap().join().unwrap();
}

#[test]
fn a_table_that_is_rewound_is_like_its_original() {
    let square = |terms: &Terms, number| {
        let x = terms.symbol(quod_logic::Symbol(number), quod_logic::Sort::bits(8));
        terms.mul(x, x)
    };
    let terms = Terms::new();
    let (first, original) = (square(&terms, 0), terms.table().clone());
    let second = square(&terms, 1);
    square(&terms, 2);
    let mut table = terms.into_table();
    table.rewind_to(&original);
    assert_eq!(table.count(), original.count());
    let terms = Terms::from(table);
    assert_eq!([square(&terms, 0), square(&terms, 2)], [first, second]);
}
