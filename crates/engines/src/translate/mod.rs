//! Formulas as terms, for the engines that have no logic of their own.
//!
//! The translation is three-valued. Each value comes with the condition under which it is exact, so
//! what is not specified, not unfolded or not modelled can be taken for neither true nor false.

mod host;
mod memory;
mod number;
mod quantifier;
mod scope;
mod value;

pub use host::{Host, NoMemory};
pub use memory::Extent;
use quod_ir::{
    Applied, BinderId, Formula, FunctionId, Label, Meaning, Moment, Node, Operator, Program, Type,
};
use quod_logic::{Sort, Term, Terms};
use rustc_hash::FxHashMap;
pub use scope::Scope;
pub use value::Truth;

use self::number::{Arithmetic, Number};
use self::value::{Partial, Value};

/// How many nodes one translation visits. Past that, they are unknown.
const FUEL: u32 = 20_000;
const MAX_NESTED_CALLS: usize = 400;

/// What a formula is translated for, which says what quantifiers may become fresh symbols.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aim {
    /// It is true if [`Truth::must`] holds for all values of the fresh symbols.
    Prove,
    /// If it is true, [`Truth::may`] holds for some values of the fresh symbols.
    Assume,
    /// There are no fresh symbols.
    Evaluate,
}

/// How far to unfold what no constant bounds.
#[derive(Clone, Copy)]
pub struct Unfolding {
    /// The instances of one quantified variable.
    pub instances: u32,
    /// The calls of one function within itself.
    pub depth: u32,
}

pub struct Translator<'a> {
    program: &'a Program,
    terms: &'a Terms,
    arithmetic: Arithmetic<'a>,
    host: &'a mut dyn Host,
    unfolding: Unfolding,
    /// The innermost last.
    bindings: Vec<(BinderId, Value)>,
    calls: Vec<Call>,
    results: FxHashMap<(FunctionId, Vec<Moment>, Vec<Value>), Value>,
    /// How many of the enclosing conditions are not constants.
    undecided: u32,
    fuel: u32,
    fresh_symbols: u32,
}

struct Call {
    function: FunctionId,
    moments: Vec<Moment>,
    undecided: u32,
    /// How many of the enclosing calls of the function count against the unfolding.
    depth: u32,
}

impl Aim {
    fn negated(self) -> Aim {
        match self {
            Aim::Prove => Aim::Assume,
            Aim::Assume => Aim::Prove,
            Aim::Evaluate => Aim::Evaluate,
        }
    }
}

impl<'a> Translator<'a> {
    pub fn new(
        program: &'a Program,
        scope: &Scope,
        terms: &'a Terms,
        host: &'a mut dyn Host,
        unfolding: Unfolding,
    ) -> Self {
        Translator {
            program,
            terms,
            arithmetic: Arithmetic { terms, prefers_integers: scope.prefers_integers },
            host,
            unfolding,
            bindings: Vec::new(),
            calls: Vec::new(),
            results: FxHashMap::default(),
            undecided: 0,
            fuel: FUEL,
            fresh_symbols: 0,
        }
    }

    /// The arguments of `formula` are terms of the translator's own table.
    pub fn truth(&mut self, formula: &Applied, aim: Aim) -> Truth {
        let arguments = self.arguments(formula);
        self.apply(formula.function, formula.moments.clone(), arguments, aim).truth()
    }

    /// The value in a variable of this sort, and where it is exact. An integer in bits is a
    /// [measure](Scope::sort), which is always exact, since it has a value for "not known".
    pub fn value(&mut self, formula: &Applied, sort: Sort) -> (Term, Term) {
        let arguments = self.arguments(formula);
        let value = self.apply(formula.function, formula.moments.clone(), arguments, Aim::Evaluate);
        match sort {
            Sort::Bool => (value.truth().must, value.truth().is_exact(self.terms)),
            Sort::Int => (self.arithmetic.unbounded(&value.number()), value.number().known),
            _ => (self.arithmetic.to_measure(&value.number()), Term::TRUE),
        }
    }

    /// How many nodes it has visited.
    pub fn work(&self) -> u64 {
        (FUEL - self.fuel).into()
    }

    fn arguments(&self, formula: &Applied) -> Vec<Value> {
        let logic = &self.program.specification.logic;
        let parameters = logic.functions[formula.function].parameters.iter();
        let typed = parameters.map(|&binder| logic.binders[binder].ty).zip(&formula.arguments);
        typed.map(|(ty, &term)| self.of_term(term, ty, Term::TRUE)).collect()
    }

    fn of_term(&self, term: Term, ty: Type, known: Term) -> Value {
        let (terms, arithmetic) = (self.terms, self.arithmetic);
        let number = match (terms.sort(term), ty) {
            (Sort::Bool, Type::Bool) => return Value::Truth(Truth::partial(terms, term, known)),
            (Sort::Pointer(_), Type::Pointer { .. }) => {
                return Value::Pointer(Partial { term, known });
            }
            (Sort::Array, Type::Array) => return Value::Array(Partial { term, known }),
            (Sort::Int, _) => arithmetic.integer(term),
            (Sort::Bits(_), Type::Machine { is_signed, .. }) => {
                arithmetic.word(term, is_signed, self.host.bounds(terms, term))
            }
            (Scope::MEASURE, Type::Integer) => arithmetic.of_measure(term),
            _ => return Value::Unknown,
        };
        Value::Number(arithmetic.only_where(number, known))
    }

    fn apply(
        &mut self,
        function: FunctionId,
        moments: Vec<Moment>,
        arguments: Vec<Value>,
        aim: Aim,
    ) -> Value {
        let definition = &self.program.specification.logic.functions[function];
        let Meaning::Defined(body) = &definition.meaning else { return Value::Unknown };
        let key = (function, moments, arguments);
        if let Some(known) = self.results.get(&key) {
            return known.clone();
        }
        let outer = self.calls.iter().rfind(|call| call.function == function);
        let depth = outer.map_or(0, |outer| {
            let is_constant = |value: &Value| match value {
                Value::Number(number) => number.value().is_some(),
                other => *other != Value::Unknown,
            };
            let is_free = outer.undecided == self.undecided || key.2.iter().all(is_constant);
            outer.depth + u32::from(!is_free)
        });
        if depth > self.unfolding.depth || self.calls.len() >= MAX_NESTED_CALLS {
            return Value::Unknown;
        }
        let (bound, fresh_symbols) = (self.bindings.len(), self.fresh_symbols);
        self.bindings.extend(definition.parameters.iter().copied().zip(key.2.iter().cloned()));
        let (moments, undecided) = (key.1.clone(), self.undecided);
        self.calls.push(Call { function, moments, undecided, depth });
        let value = self.translate(body, aim);
        self.calls.pop();
        self.bindings.truncate(bound);
        if fresh_symbols == self.fresh_symbols {
            self.results.insert(key, value.clone());
        }
        value
    }

    fn moment(&self, label: Label) -> Moment {
        self.calls[self.calls.len() - 1].moments[label.0 as usize]
    }

    fn with<T>(&mut self, binder: BinderId, value: Value, then: impl FnOnce(&mut Self) -> T) -> T {
        self.bindings.push((binder, value));
        let result = then(self);
        self.bindings.pop();
        result
    }

    fn operand(&mut self, formula: &Formula) -> Value {
        self.translate(formula, Aim::Evaluate)
    }

    /// Translates a formula that matters only under a condition that is no constant.
    fn guarded(&mut self, formula: &Formula, aim: Aim) -> Value {
        self.undecided += 1;
        let value = self.translate(formula, aim);
        self.undecided -= 1;
        value
    }

    fn translate(&mut self, formula: &Formula, aim: Aim) -> Value {
        let Some(fuel) = self.fuel.checked_sub(1) else { return Value::Unknown };
        self.fuel = fuel;
        match &*formula.node {
            &Node::Bool(value) => Value::Truth(Truth::exact(value.into())),
            Node::Integer(value) => Value::Number(Number::constant(value.clone())),
            Node::Variable(binder) => {
                let found = self.bindings.iter().rfind(|(bound, _)| bound == binder);
                found.map_or(Value::Unknown, |(_, value)| value.clone())
            }
            Node::Not(a) => Value::Truth(self.translate(a, aim.negated()).truth().not(self.terms)),
            &Node::Binary(
                op @ (Operator::And | Operator::Or | Operator::Implies),
                ref a,
                ref b,
            ) => Value::Truth(self.connective(op, a, b, aim)),
            Node::Binary(op, a, b) => {
                let (a, b) = (self.operand(a), self.operand(b));
                self.binary(*op, a, b)
            }
            Node::Ite(condition, a, b) => match self.operand(condition).truth() {
                Truth::TRUE => self.translate(a, aim),
                Truth::FALSE => self.translate(b, aim),
                condition => {
                    let (a, b) = (self.guarded(a, aim), self.guarded(b, aim));
                    Value::choice(self.arithmetic, condition, a, b)
                }
            },
            Node::Let(binder, value, body) => {
                let value = self.operand(value);
                self.with(*binder, value, |this| this.translate(body, aim))
            }
            Node::Quantified(quantifier, binders, body) => {
                Value::Truth(self.quantified(*quantifier, binders, body, aim))
            }
            Node::Apply { function, labels, arguments } => {
                let moments = labels.iter().map(|&label| self.moment(label)).collect();
                let arguments = arguments.iter().map(|argument| self.operand(argument)).collect();
                self.apply(*function, moments, arguments, aim)
            }
            &Node::Wrap { ref value, bits, is_signed } => {
                let value = self.operand(value).number();
                Value::Number(self.arithmetic.wrap(value, bits.into(), is_signed))
            }
            Node::Unmodelled(..) => Value::Unknown,
            node => self.on_memory(node, aim).unwrap_or(Value::Unknown),
        }
    }

    fn connective(&mut self, op: Operator, a: &Formula, b: &Formula, aim: Aim) -> Truth {
        let terms = self.terms;
        let left = match op {
            Operator::Implies => self.translate(a, aim.negated()).truth().not(terms),
            _ => self.translate(a, aim).truth(),
        };
        match (op == Operator::And, left) {
            (true, Truth::FALSE) | (false, Truth::TRUE) => left,
            (_, Truth::TRUE | Truth::FALSE) => self.translate(b, aim).truth(),
            (true, _) => left.and(terms, self.guarded(b, aim).truth()),
            (false, _) => left.or(terms, self.guarded(b, aim).truth()),
        }
    }

    fn binary(&mut self, op: Operator, a: Value, b: Value) -> Value {
        let terms = self.terms;
        match (op, a, b) {
            (Operator::Eq, Value::Truth(a), Value::Truth(b)) => {
                Value::Truth(Truth::choice(terms, a, b, b.not(terms)))
            }
            (Operator::Eq, Value::Pointer(a), Value::Pointer(b)) => {
                Value::Truth(self.equal_pointers(a, b))
            }
            (Operator::Eq, Value::Array(a), Value::Array(b)) if a.term == b.term => {
                Value::Truth(Truth::partial(terms, Term::TRUE, terms.and(a.known, b.known)))
            }
            (Operator::Eq | Operator::Lt | Operator::Le, Value::Number(a), Value::Number(b)) => {
                Value::Truth(self.compare(op, &a, &b))
            }
            (Operator::Advance, Value::Pointer(a), b) => {
                Value::Pointer(self.advance(a, &b.number()))
            }
            (Operator::Element, Value::Array(array), Value::Number(index)) => {
                let element = terms.read(array.term, self.arithmetic.unbounded(&index));
                self.of_term(element, Type::Integer, terms.and(array.known, index.known))
            }
            (_, Value::Number(a), Value::Number(b)) => {
                Value::Number(self.arithmetic.binary(op, a, b))
            }
            _ => Value::Unknown,
        }
    }

    fn compare(&self, op: Operator, a: &Number, b: &Number) -> Truth {
        let (holds, known) = self.arithmetic.compare(op, a, b);
        let [holds, known] = [holds, known].map(|term| self.host.settle(term));
        Truth::partial(self.terms, holds, known)
    }
}
