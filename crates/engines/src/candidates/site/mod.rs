//! One loop, with its samples and the stock of terms that guesses about it are built from.

mod conditions;
mod scope;
mod stock;

use std::rc::Rc;

use quod_ir::{Label, Operator, Time, Type};

use super::expr::{Expr, Name, Op};
use super::reading::Reading;
use super::simulation::{Machine, Place, Simulator, Value};
use super::traces::Samples;
pub use conditions::gap;
pub use scope::Scope;

/// How many samples all guesses are screened on. Those that are chosen must pass the rest too.
pub const SCREEN: usize = 72;

pub struct Site<'s> {
    pub simulator: &'s Simulator<'s>,
    pub place: Place,
    pub samples: Rc<Samples>,
    pub scope: Scope,
    pub reading: Rc<Reading>,
    /// The integer variables and cells, and those of their earlier values that differ from all these.
    pub scalars: Vec<Scalar>,
    /// What a range of indices may start or end at, simplest first.
    pub ends: Vec<Term>,
    /// What an element may be compared with.
    pub data: Vec<Term>,
    pub arrays: Vec<Array>,
    /// What a guess may be conditional on. The first is `true`.
    pub conditions: Vec<Expr>,
    /// For each sample, the conditions that hold in it.
    truths: Vec<Conditions>,
}

/// A set of [`Site::conditions`].
pub type Conditions = u32;

#[derive(Clone)]
pub struct Term {
    pub expr: Expr,
    /// How far-fetched it is.
    pub cost: u32,
    /// In the first samples.
    pub values: Vec<Option<i128>>,
}

pub struct Scalar {
    pub term: Term,
    pub is_changing: bool,
    /// Whether it counts or indexes, rather than holds data.
    pub is_index: bool,
    /// What it is when the loop is entered, if the loop changes it.
    pub start: Option<Expr>,
}

#[derive(Clone, PartialEq)]
pub struct Array {
    /// A pointer, or an array of While.
    pub start: Expr,
    /// The bytes from one element to the next, and the type of one. `None` in While.
    pub layout: Option<(i128, Type)>,
}

impl Array {
    pub fn element(&self, index: &Expr) -> Expr {
        match self.layout {
            Some((_, ty)) => Expr::new(Op::Load(Time::Here.label(), ty), vec![self.address(index)]),
            None => self.start.with(Operator::Element, index),
        }
    }

    pub fn address(&self, index: &Expr) -> Expr {
        self.start.with(Operator::Advance, &index.times(self.layout.map_or(1, |it| it.0)))
    }

    /// The array that a read is in, and its index.
    pub fn of(read: &Expr) -> Option<(Array, Expr)> {
        let &Op::Load(_, ty) = read.op() else {
            let [array, index] = read.operands() else { return None };
            return Some((Array { start: array.clone(), layout: None }, index.clone()));
        };
        let (start, bytes) = read.operands()[0].split_pointer();
        let (terms, constant) = bytes.linear();
        let stride = match (terms.iter().fold(0, |all, it| num_integer::gcd(all, it.1)), ty) {
            (0, _) | (_, Type::Pointer { .. }) => return None,
            // A wider stride that passes no other field is a factor of the index.
            (stride, Type::Machine { bits, .. })
                if constant == 0 || stride % i128::from(bits / 8) == 0 =>
            {
                num_integer::gcd(stride, (bits / 8).into())
            }
            (stride, _) => stride,
        };
        let field = Expr::integer(constant.rem_euclid(stride));
        let index = bytes.minus(&field).divided(stride)?;
        Some((
            Array { start: start.with(Operator::Advance, &field), layout: Some((stride, ty)) },
            index,
        ))
    }
}

impl<'s> Site<'s> {
    pub fn new(
        simulator: &'s Simulator<'s>,
        place: Place,
        samples: Rc<Samples>,
        reading: Rc<Reading>,
    ) -> Self {
        let mut site = Site {
            simulator,
            place,
            scope: Scope::of(simulator, place, &samples.states, &reading),
            samples,
            reading,
            scalars: Vec::new(),
            ends: Vec::new(),
            data: Vec::new(),
            arrays: Vec::new(),
            conditions: vec![Expr::truth(true)],
            truths: Vec::new(),
        };
        site.take_stock();
        site.truths = site.samples.states.iter().map(|it| site.conditions_in(it)).collect();
        site
    }

    pub fn screen(&self) -> &[Machine] {
        &self.samples.states[..self.samples.states.len().min(SCREEN)]
    }

    pub fn term(&self, expr: Expr, cost: u32) -> Term {
        let values = self.screen().iter().map(|it| it.value(self.simulator, &expr).int()).collect();
        Term { expr, cost, values }
    }

    pub fn conditions_in(&self, state: &Machine) -> Conditions {
        let holds = |it: &(u32, &Expr)| state.value(self.simulator, it.1) != Value::Int(0);
        (0..).zip(&self.conditions).filter(holds).map(|it| 1 << it.0).sum()
    }

    pub fn all_conditions(&self) -> Conditions {
        (1 << self.conditions.len()) - 1
    }

    /// Those of the conditions that exclude this sample.
    pub fn excluding(&self, sample: usize, conditions: Conditions) -> Conditions {
        conditions & !self.truths[sample]
    }

    /// Those of the conditions under which `holds` is true of all these samples.
    pub fn surviving(
        &self,
        samples: std::ops::Range<usize>,
        mut conditions: Conditions,
        holds: impl Fn(usize) -> bool,
    ) -> Conditions {
        for sample in samples {
            if self.truths[sample] & conditions != 0 && !holds(sample) {
                conditions = self.excluding(sample, conditions);
                if conditions == 0 {
                    break;
                }
            }
        }
        conditions
    }

    pub fn always(&self, formula: &Expr) -> bool {
        self.samples.states.iter().all(|it| it.satisfies(self.simulator, formula))
    }

    /// Whether some round has changed an element, where no other array could be the cause.
    pub fn writes(&self, array: &Array) -> bool {
        let element = array.element(&Expr::name(Name::K));
        let value = |state: &Machine, index| {
            state.value_with(self.simulator, &element, [(Name::K, Value::Int(index))])
        };
        let mut rounds =
            self.samples.rounds.iter().filter(|it| self.is_apart(array, &it[0])).take(SCREEN);
        self.scope.may_change(&element)
            && rounds.any(|[before, after]| {
                (0..10).any(|index| value(before, index) != value(after, index))
            })
    }

    /// Whether no other array is in its object.
    pub fn is_apart(&self, array: &Array, state: &Machine) -> bool {
        let object = |it: &Expr| match state.value(self.simulator, it) {
            Value::Pointer(object, _) => Some(object),
            _ => None,
        };
        let (own, start) = (object(&array.start), array.start.split_pointer().0);
        let mut others = self.arrays.iter().filter(|it| it.start.split_pointer().0 != start);
        own.is_none() || !state.has_aliases() || others.all(|it| object(&it.start) != own)
    }

    pub fn changing(&self) -> impl Iterator<Item = &Scalar> {
        self.scalars.iter().filter(|it| it.is_changing)
    }

    /// The conditions under which this loop goes on.
    pub fn guards(&self) -> impl Iterator<Item = Expr> {
        let own = self.reading.guards.iter().filter(|it| it.0 == self.place.1);
        own.map(|it| self.scope.localise(&it.1)).filter(|it| self.scope.admits(it))
    }

    /// `expr` with its arrays as they were at each earlier time that may differ from now.
    pub fn earlier(&self, expr: &Expr) -> Vec<Expr> {
        let at = |&time: &Time| {
            let label = |it: Label| if it == Time::Here.label() { time.label() } else { it };
            let old = expr.relabel(&label).rewrite(&|it| match *it.op() {
                Op::Variable(id, Time::Here, Type::Array) => {
                    Some(Expr::leaf(Op::Variable(id, time, Type::Array)))
                }
                _ => None,
            });
            self.scope.localise(&old)
        };
        self.scope.earlier_times.iter().map(at).filter(|it| it != expr).collect()
    }
}
