//! States against the exact sets of valuations that they stand for, on random small programs.

use std::collections::BTreeSet;

use fastrand::Rng;
use quod_domains::numbers::Reading;
use quod_domains::{Domain, Widening, accumulate};
use quod_ir::*;
use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term, Terms, apply_binary, apply_unary, signed};

use super::State;
use crate::abstraction::context::Context;
use crate::abstraction::relations::Linear;

const WIDTH: u32 = 4;
const VARIABLES: u32 = 3;

type Valuation = [u128; VARIABLES as usize];

/// A state, and valuations that it must cover.
#[derive(Clone)]
struct Pair<'a> {
    state: Option<State<'a>>,
    members: BTreeSet<Valuation>,
}

fn evaluate(terms: &Terms, term: Term, values: &Valuation) -> u128 {
    let of = |operand| evaluate(terms, operand, values);
    match terms.kind(term) {
        Kind::Const(bits) => bits,
        Kind::Symbol(symbol) => values[symbol.0 as usize],
        Kind::Unary(op, a) => apply_unary(op, terms.sort(a), terms.sort(term), of(a)),
        Kind::Binary(op, a, b) => apply_binary(op, terms.width(b), of(a), of(b)),
        Kind::Ite(condition, a, b) => of(if of(condition) == 1 { a } else { b }),
        Kind::Select(..) | Kind::Store(..) => unreachable!(),
    }
}

struct Generator<'a> {
    context: &'a Context<'a>,
    random: Rng,
    seed: u64,
}

impl<'a> Generator<'a> {
    fn number(&mut self, depth: u32) -> Term {
        use BinaryOp::*;
        let terms = &self.context.terms;
        let operators = [Add, Add, Add, Sub, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, LShr, AShr];
        match self.random.u32(..if depth == 0 { 3 } else { 9 }) {
            0 => terms.bits(WIDTH, self.random.u128(..)),
            1 | 2 => self.context.term(Symbol(self.random.u32(..VARIABLES))),
            3 => terms.ite(self.condition(0), self.number(depth - 1), self.number(0)),
            4 => {
                terms.resize(terms.extract(self.number(depth - 1), 0, 3), WIDTH, self.random.bool())
            }
            _ => {
                let op = operators[self.random.usize(..operators.len())];
                terms.binary(op, self.number(depth - 1), self.number(0))
            }
        }
    }

    fn condition(&mut self, depth: u32) -> Term {
        use BinaryOp::*;
        let terms = &self.context.terms;
        let tests = [Eq, Slt, Slt, Ult, Ult, AddOverflows, SubOverflows, MulOverflows];
        match self.random.u32(..if depth == 0 { 4 } else { 8 }) {
            4 => terms.or(self.condition(0), terms.not(self.condition(0))),
            5 => terms.xor(self.condition(0), self.condition(0)),
            6 => {
                let [a, b] =
                    [1, 0].map(|depth| terms.resize(self.number(depth), 6, self.random.bool()));
                terms.slt(terms.mul(a, terms.bits(6, self.random.u128(1..5))), b)
            }
            _ => terms.binary(
                tests[self.random.usize(..tests.len())],
                self.number(2 * depth),
                self.number(0),
            ),
        }
    }

    fn assume(&self, mut pair: Pair<'a>, condition: Term, holds: bool) -> Pair<'a> {
        self.context.refuel();
        pair.members
            .retain(|values| evaluate(&self.context.terms, condition, values) == holds.into());
        pair.state =
            pair.state.and_then(|mut state| state.assume(condition, holds).map(|()| state));
        pair
    }

    fn step(&mut self, mut pair: Pair<'a>, depth: u32) -> Pair<'a> {
        let (terms, target) = (&self.context.terms, Symbol(self.random.u32(..VARIABLES)));
        let with = |mut values: Valuation, bits| {
            values[target.0 as usize] = bits;
            values
        };
        self.context.refuel();
        match self.random.u32(..if depth == 0 { 7 } else { 10 }) {
            0..3 => {
                let term = self.number(2);
                pair.members =
                    pair.members.iter().map(|v| with(*v, evaluate(terms, term, v))).collect();
                pair.state =
                    pair.state.and_then(|mut state| state.assign(target, term).map(|()| state));
            }
            3 => {
                pair.members =
                    pair.members.iter().map(|v| with(*v, self.random.u128(..1 << WIDTH))).collect();
                pair.state.iter_mut().for_each(|state| state.forget(target));
            }
            4..7 => {
                let (condition, holds) = (self.condition(1), self.random.bool());
                pair = self.assume(pair, condition, holds);
            }
            kind => {
                let condition = self.condition(1);
                let [first, second] = [true, false].map(|holds| {
                    let arm = self.assume(pair.clone(), condition, holds);
                    (0..2).fold(arm, |arm, _| self.step(arm, depth - 1))
                });
                pair = first;
                pair.members.extend(second.members);
                match (&mut pair.state, second.state) {
                    (Some(state), Some(other)) if kind > 7 => {
                        let round = self.random.u32(..4);
                        state.widen(&other, Widening { round, ..Widening::default() });
                    }
                    (state, other) => other.into_iter().for_each(|other| accumulate(state, other)),
                }
            }
        }
        pair.members.iter().for_each(|values| self.assert_covers(pair.state.as_ref(), values));
        pair
    }

    fn assert_covers(&self, state: Option<&State<'_>>, values: &Valuation) {
        let number = |symbol: Symbol| match self.context.place(symbol).reading {
            Reading::Signed => signed(values[symbol.0 as usize], WIDTH),
            Reading::Unsigned => values[symbol.0 as usize] as i128,
        };
        let at = |form: &Linear| form.maximum(|symbol| (number(symbol), number(symbol)));
        let covers = state.is_some_and(|state| {
            (0..VARIABLES).all(|index| state.range(Symbol(index)).contains(values[index as usize]))
                && state.relations.facts().iter().all(|fact| at(fact) <= 0)
                && state
                    .relations
                    .aliases()
                    .iter()
                    .all(|(symbol, form)| at(form) == number(*symbol))
        });
        assert!(covers, "seed {} loses {values:?}", self.seed);
    }
}

#[test]
fn every_operation_covers_the_valuations_that_it_must() {
    let mut program = Program { pointer_width: 64, ..Program::default() };
    for shown in [Representation::Signed, Representation::Signed, Representation::Unsigned] {
        let (name, sort) = (String::new(), Sort::bits(WIDTH));
        program.variables.push(Variable { name, sort, owner: None, shown: Some(shown) });
    }
    let (function, harness) = (String::new(), ProcedureId(0));
    let entry = Entry { function, harness, initial_statics: true, assumption: None, span: None };
    let entry = program.entries.push(entry);
    let subject = crate::Subject::new(&program);
    for seed in 0..300 {
        let context = Context::new(&subject, quod_ledger::Goal { entry, world: World::Any });
        context.is_thorough.set(seed % 4 == 3);
        context.is_relational.set(seed % 4 > 0);
        let mut random = Rng::with_seed(seed);
        let members = (0..400).map(|_| [(); 3].map(|()| random.u128(..1 << WIDTH))).collect();
        let mut generator = Generator { context: &context, random, seed };
        let pair = Pair { state: Some(State::unknown(&context)), members };
        (0..8).fold(pair, |pair, _| generator.step(pair, 2));
    }
}
