//! Many rounds of a loop as one edge (Kroening, Lewis and Weissenbacher, "Under-approximating loops
//! in C programs for fast counterexample detection", 2013).
//!
//! The rounds all take the same path with the same inputs, so each variable either moves by a fixed
//! stride or is set. A comparison of such values that has one outcome in the first and the last
//! round has it in all, as long as nothing wraps. For other conditions that is only a hope, which
//! [`Jump::deviates`] puts to the test.

use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term};
use rustc_hash::FxHashMap;

use crate::transitions::{Choice, Edge, Linear, Substitution, System, fold, is_connective};

/// Of a count of rounds.
const COUNT_BITS: u32 = 32;
const MAX_DEPTH: u32 = 200;

pub type State = Vec<(Symbol, Term)>;

/// A loop's edge, with what each round does to each variable.
pub struct Acceleration {
    pub round: Edge,
    motions: Vec<Motion>,
    /// The terms that must be the same in every round.
    steady: Vec<Term>,
}

/// The next value is `amount`, added to the old one if `is_relative`.
#[derive(Clone, Copy)]
struct Motion {
    is_relative: Term,
    amount: Term,
}

/// Any number of rounds from one state, or none.
pub struct Jump<'a> {
    acceleration: &'a Acceleration,
    pub count: Term,
    pub condition: Term,
    pub after: State,
    pub choices: Vec<Choice>,
    before: State,
    inputs: State,
    /// The motions and the steady terms, in the first round.
    motions: Vec<Motion>,
    steady: Vec<Term>,
}

impl Acceleration {
    /// `None` if the loop has no counter. Only the `relevant` variables need to come out right.
    pub fn of(system: &System, round: Edge, relevant: &[Symbol]) -> Option<Acceleration> {
        let terms = &system.terms;
        let (mut motions, mut roots) = (Vec::new(), vec![system.enabled(&round)]);
        let mut amounts = Vec::new();
        for &(symbol, value) in &round.updates {
            let motion = motion(system, system.term(symbol), value, &mut FxHashMap::default(), 0);
            if relevant.contains(&symbol) {
                roots.push(value);
                if terms.sort(motion.amount) != Sort::Array {
                    amounts.push(terms.ite(
                        motion.is_relative,
                        motion.amount,
                        zero(system, motion.amount),
                    ));
                }
            }
            motions.push(motion);
        }
        amounts.iter().any(|&it| terms.value(it) != Some(0)).then_some(())?;
        roots.extend(round.choices.iter().map(|choice| choice.guard));
        let (mut steady, mut seen) = (amounts, FxHashMap::default());
        for root in roots {
            fold(terms, root, &mut seen, |term, _| match terms.kind(term) {
                // Two numbers that are in the same order at both ends do not meet in between.
                Kind::Binary(BinaryOp::Eq, a, b) if !terms.sort(a).is_pointer() => {
                    steady.extend([term, is_less(system, a, b)])
                }
                _ if terms.sort(term) == Sort::Bool && !is_connective(terms, term) => {
                    steady.push(term)
                }
                _ => {}
            });
        }
        steady.retain(|&it| terms.value(it).is_none());
        Some(Acceleration { round, motions, steady })
    }

    pub fn jump(&self, system: &System, before: State) -> Jump<'_> {
        let terms = &system.terms;
        let is_unbounded =
            terms.table().has_unbounded() && before.iter().any(|it| terms.sort(it.1) == Sort::Int);
        let count = system.fresh(if is_unbounded { Sort::Int } else { Sort::bits(COUNT_BITS) });
        let inputs = system.fresh_inputs([&self.round]);
        let mut first = Substitution::new(terms, before.iter().chain(&inputs).copied());
        let motions = (self.motions.iter())
            .map(|it| Motion {
                is_relative: first.apply(it.is_relative),
                amount: first.apply(it.amount),
            })
            .collect();
        let steady = self.steady.iter().map(|&it| first.apply(it)).collect();
        let (choices, enabled) =
            (first.choices(&self.round.choices), first.apply(system.enabled(&self.round)));
        let (after, condition) = (Vec::new(), Term::TRUE);
        let mut jump = Jump {
            acceleration: self,
            count,
            condition,
            after,
            choices,
            before,
            inputs,
            motions,
            steady,
        };

        let (is_none, last) = (terms.is_zero(count), add(system, count, number(system, count, -1)));
        let (state, stays_in_range) = jump.state_after(system, last);
        let mut in_last =
            Substitution::new(terms, state.into_iter().chain(jump.inputs.iter().copied()));
        let is_uniform = terms.all([enabled, stays_in_range, jump.is_steady(system, &mut in_last)]);
        jump.condition = terms.or(is_none, is_uniform);
        jump.after = (jump.before.iter().zip(&self.round.updates))
            .map(|(&(symbol, old), &(_, new))| {
                (symbol, terms.ite(is_none, old, in_last.apply(new)))
            })
            .collect();
        jump
    }
}

impl Jump<'_> {
    /// That the round with this number, from 0, is made and does not go as the first.
    pub fn deviates(&self, system: &System, round: Term) -> Term {
        let (terms, (state, _)) = (&system.terms, self.state_after(system, round));
        let mut in_round =
            Substitution::new(terms, state.into_iter().chain(self.inputs.iter().copied()));
        terms.and(
            is_below(system, round, self.count),
            terms.not(self.is_steady(system, &mut in_round)),
        )
    }

    fn is_steady(&self, system: &System, in_round: &mut Substitution<'_>) -> Term {
        let pairs = self.acceleration.steady.iter().zip(&self.steady);
        system.terms.all(pairs.map(|(&term, &first)| system.terms.eq(in_round.apply(term), first)))
    }

    /// The closed form, and the condition that no counter has gone round.
    fn state_after(&self, system: &System, rounds: Term) -> (State, Term) {
        let (terms, mut in_range) = (&system.terms, Term::TRUE);
        let state = self.before.iter().zip(&self.motions).map(|(&(symbol, old), motion)| {
            let (moved, fits) = advance(system, symbol, old, motion.amount, rounds);
            in_range = terms.and(in_range, terms.implies(motion.is_relative, fits));
            let set = || terms.ite(terms.is_zero(rounds), old, motion.amount);
            (
                symbol,
                if motion.is_relative == Term::TRUE {
                    moved
                } else {
                    terms.ite(motion.is_relative, moved, set())
                },
            )
        });
        (state.collect(), in_range)
    }
}

fn motion(
    system: &System,
    old: Term,
    new: Term,
    known: &mut FxHashMap<Term, Motion>,
    depth: u32,
) -> Motion {
    let (terms, sort) = (&system.terms, system.terms.sort(new));
    let set = Motion { is_relative: Term::FALSE, amount: new };
    if let Some(&motion) = known.get(&new) {
        return motion;
    } else if depth > MAX_DEPTH || !matches!(sort, Sort::Bits(..=64) | Sort::Int) {
        return set;
    }
    let mut of = |part| motion(system, old, part, known, depth + 1);
    let motion = match terms.kind(new) {
        _ if new == old => Motion { is_relative: Term::TRUE, amount: zero(system, old) },
        Kind::Ite(condition, a, b) => {
            let (a, b) = (of(a), of(b));
            let is_relative = terms.ite(condition, a.is_relative, b.is_relative);
            Motion { is_relative, amount: terms.ite(condition, a.amount, b.amount) }
        }
        _ => {
            let mut rest = Linear::of(terms, new);
            let mut parts =
                rest.parts.iter().enumerate().filter(|(_, it)| it.1 == 1 && it.0 != new);
            match parts.find_map(|(at, it)| {
                Some((at, of(it.0))).filter(|it| it.1.is_relative != Term::FALSE)
            }) {
                Some((at, inner)) => {
                    rest.parts.remove(at);
                    Motion { amount: add(system, inner.amount, rest.term(terms, sort)), ..inner }
                }
                None => set,
            }
        }
    };
    known.insert(new, motion);
    motion
}

/// `old + rounds * stride`, and whether that is so without wrapping.
fn advance(system: &System, symbol: Symbol, old: Term, stride: Term, rounds: Term) -> (Term, Term) {
    let terms = &system.terms;
    let (Sort::Bits(..=64), Sort::Bits(_)) = (terms.sort(old), terms.sort(rounds)) else {
        let is_integer = terms.sort(old) == Sort::Int && terms.sort(rounds) == Sort::Int;
        let moved =
            if is_integer { terms.int_add(old, times(system, rounds, stride, 0)) } else { old };
        return (moved, Term::TRUE);
    };
    let (low, high) = terms.bounds(stride).range();
    let stride_bits = i128::BITS - low.abs().max(high.abs()).leading_zeros();
    let (width, is_signed) = (terms.width(old), system.is_signed(symbol));
    let wide = width.max(COUNT_BITS + stride_bits) + 2;
    let distance =
        times(system, terms.resize(rounds, wide, false), terms.resize(stride, wide, true), 0);
    let exact = terms.add(terms.resize(old, wide, is_signed), distance);
    let moved = terms.resize(exact, width, false);
    (moved, terms.eq(terms.resize(moved, wide, is_signed), exact))
}

/// A product with a choice of constants is a choice of cheap products.
fn times(system: &System, rounds: Term, stride: Term, depth: u32) -> Term {
    const MAX_CHOICES_DEEP: u32 = 5;
    let terms = &system.terms;
    match terms.kind(stride) {
        Kind::Ite(condition, a, b) if depth < MAX_CHOICES_DEEP => terms.ite(
            condition,
            times(system, rounds, a, depth + 1),
            times(system, rounds, b, depth + 1),
        ),
        _ if terms.sort(rounds) == Sort::Int => terms.int_mul(rounds, stride),
        _ => terms.mul(rounds, stride),
    }
}

fn zero(system: &System, like: Term) -> Term {
    system.terms.constant(system.terms.sort(like), 0)
}

pub fn number(system: &System, like: Term, value: i128) -> Term {
    system.terms.constant(system.terms.sort(like), value as u128)
}

fn add(system: &System, a: Term, b: Term) -> Term {
    if system.terms.sort(a) == Sort::Int {
        system.terms.int_add(a, b)
    } else {
        system.terms.add(a, b)
    }
}

fn is_less(system: &System, a: Term, b: Term) -> Term {
    let terms = &system.terms;
    let is_unsigned = system.symbols_of([a, b]).into_iter().any(|it| !system.is_signed(it));
    match terms.sort(a) {
        Sort::Int => terms.int_lt(a, b),
        _ if is_unsigned => terms.ult(a, b),
        _ => terms.slt(a, b),
    }
}

/// `0 <= round < count`.
pub fn is_below(system: &System, round: Term, count: Term) -> Term {
    let terms = &system.terms;
    match terms.sort(round) {
        Sort::Int => terms.and(terms.int_le(terms.integer(0), round), terms.int_lt(round, count)),
        _ => terms.ult(round, count),
    }
}
