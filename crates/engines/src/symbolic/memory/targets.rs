//! What a pointer may point to.

use std::rc::Rc;

use quod_ir::object;
use quod_logic::{Kind, Term, Terms};

use super::Memory;
use super::spot::Spot;
use crate::symbolic::state::State;

/// An offset that is a choice between more values than this is not split into them.
const MAX_OFFSET_CASES: usize = 12;

/// Values in order, each with the condition under which it is the one.
pub type Cases<T> = Rc<[(T, Term)]>;

/// A place that an access may be at.
#[derive(Clone, Copy)]
pub struct Target {
    pub object: u32,
    pub spot: Spot,
    /// Of an access that is valid, whether it is here.
    pub condition: Term,
}

/// The cases of a choice between two terms with these cases.
fn combine<T: Copy + Ord>(
    terms: &Terms,
    choice: Term,
    a: &[(T, Term)],
    b: &[(T, Term)],
) -> Cases<T> {
    let mut values: Vec<T> = a.iter().chain(b).map(|&(value, _)| value).collect();
    values.sort();
    values.dedup();
    let within = |cases: &[(T, Term)], value| {
        cases.binary_search_by_key(&value, |case| case.0).map_or(Term::FALSE, |at| cases[at].1)
    };
    let cases = values.into_iter().map(|v| (v, terms.ite(choice, within(a, v), within(b, v))));
    cases.filter(|&(_, condition)| condition != Term::FALSE).collect()
}

impl Memory<'_> {
    pub fn objects_of(&mut self, pointer: Term) -> Cases<u32> {
        self.object_cases(self.terms.object_of(pointer))
    }

    pub(super) fn object_cases(&mut self, object: Term) -> Cases<u32> {
        if let Some(known) = self.cases.get(&object) {
            return known.clone();
        }
        let cases = match self.terms.kind(object) {
            Kind::Const(number) => Rc::from([(number as u32, Term::TRUE)]),
            Kind::Ite(choice, a, b) => {
                let arms = self.descend(|memory| (memory.object_cases(a), memory.object_cases(b)));
                arms.map_or_else(Rc::default, |(a, b)| combine(self.terms, choice, &a, &b))
            }
            other => unreachable!("a pointer's object is computed: {other:?}"),
        };
        self.work += cases.len() as u64;
        self.stored += cases.len() / 8;
        self.cases.insert(object, cases.clone());
        cases
    }

    /// Whether `object` is `number`.
    pub(super) fn is_object(&mut self, object: Term, number: u32) -> Term {
        let cases = self.object_cases(object);
        cases.iter().find(|case| case.0 == number).map_or(Term::FALSE, |case| case.1)
    }

    /// As [`objects_of`](Self::objects_of), without what the state's facts rule out.
    pub(super) fn possible_objects(&mut self, state: &State, pointer: Term) -> Vec<(u32, Term)> {
        let cases = self.objects_of(pointer);
        self.possible(state, &cases)
    }

    fn possible<T: Copy>(&self, state: &State, cases: &[(T, Term)]) -> Vec<(T, Term)> {
        let settled =
            cases.iter().map(|&(value, when)| (value, state.facts.settle(self.terms, when)));
        let mut possible: Vec<_> = settled.filter(|case| case.1 != Term::FALSE).collect();
        if let [(_, only)] = &mut possible[..] {
            *only = Term::TRUE;
        }
        possible
    }

    fn offset_cases(&mut self, offset: Term) -> Option<Cases<Term>> {
        let Kind::Ite(choice, a, b) = self.terms.kind(offset) else {
            return Some(Rc::from([(offset, Term::TRUE)]));
        };
        if let Some(known) = self.offset_cases.get(&offset) {
            return known.clone();
        }
        let cases =
            self.descend(|memory| memory.offset_cases(a).zip(memory.offset_cases(b))).flatten();
        let cases = cases.map(|(a, b)| combine(self.terms, choice, &a, &b));
        let cases = cases.filter(|cases| cases.len() <= MAX_OFFSET_CASES);
        self.offset_cases.insert(offset, cases.clone());
        cases
    }

    /// Where a valid access of at least `bytes` may be, and when it is at a fixed address instead.
    pub(super) fn targets(
        &mut self,
        state: &State,
        pointer: Term,
        bytes: u64,
    ) -> (Vec<Target>, Term) {
        let (terms, offset) = (self.terms, self.terms.offset_of(pointer));
        let mut offsets = vec![(offset, Term::TRUE)];
        // Known offsets keep the contents in cells, where later accesses are cheap.
        if matches!(terms.kind(offset), Kind::Ite(..))
            && let Some(cases) = self.offset_cases(offset)
            && cases.iter().filter(|case| terms.value(case.0).is_none()).count() <= 1
        {
            offsets = self.possible(state, &cases);
        }
        let (mut targets, mut is_fixed) = (Vec::new(), Term::FALSE);
        for (number, condition) in self.possible_objects(state, pointer) {
            if number == object::FIXED {
                is_fixed = condition;
            }
            if number < object::FIRST_STATIC || self.is_alive(&state.heap, number) == Term::FALSE {
                continue;
            }
            let size = self.object(number).size;
            let last = i128::from(state.facts.bounds(terms, size).high) - i128::from(bytes);
            let first = targets.len();
            targets.extend(offsets.iter().filter_map(|&(offset, is_here)| {
                let spot = Spot::of(terms, &state.facts, offset, last)?;
                Some(Target { object: number, spot, condition: terms.and(condition, is_here) })
            }));
            if let [only] = &mut targets[first..] {
                only.condition = condition;
            }
        }
        if let ([only], Term::FALSE) = (&mut targets[..], is_fixed) {
            only.condition = Term::TRUE;
        }
        self.work += targets.len().saturating_sub(1) as u64;
        (targets, is_fixed)
    }

    /// The object that `selector` picks; each of `objects` is picked by some value.
    pub fn one_of(&self, selector: Term, objects: &[u32]) -> Term {
        self.pick(selector, objects, 0)
    }

    fn pick(&self, selector: Term, objects: &[u32], bit: u32) -> Term {
        if objects.len() < 2 {
            return self.number(objects.first().copied().unwrap_or(object::FIXED));
        }
        let (low, high) = objects.split_at(objects.len() / 2);
        let is_low = self.terms.is_zero(self.terms.extract(selector, bit, 1));
        self.terms.ite(
            is_low,
            self.pick(selector, low, bit + 1),
            self.pick(selector, high, bit + 1),
        )
    }
}
