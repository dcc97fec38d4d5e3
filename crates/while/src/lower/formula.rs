//! Expressions as formulas of the logic.

use quod_ir::Operator::*;
use quod_ir::{Binder, BinderId, Formula, FunctionId, Node, Operator};
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::resolve::{Callee, Slot, Storage, Type};
use crate::syntax::{self, Connective, Expression, ExpressionKind as E, Relation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Time {
    Now,
    /// The start of the procedure.
    Old,
}

/// Makes formulas, and collects their free variables.
pub(super) struct Translator<'l, 'a> {
    pub lowering: &'l mut Lowering<'a>,
    binders: FxHashMap<(Slot, Time), BinderId>,
    /// In the order in which they were met.
    pub free: Vec<(Slot, Time, BinderId)>,
}

pub(super) fn logic_type(ty: Type) -> quod_ir::Type {
    match ty {
        Type::Bool => quod_ir::Type::Bool,
        Type::Integer => quod_ir::Type::Integer,
        Type::Array => quod_ir::Type::Array,
    }
}

/// Folds with an associative operation: from the left, but a long list by halves, so that the result
/// is shallow.
pub(super) fn fold<T: Clone>(items: &[T], join: &impl Fn(T, T) -> T) -> T {
    const SHORT: usize = 8;
    if items.len() <= SHORT {
        return items.iter().cloned().reduce(join).expect("a chain has an operand");
    }
    let (left, right) = items.split_at(items.len() / 2);
    join(fold(left, join), fold(right, join))
}

/// A chain of one precedence, such as `a - b + c` or `a * b / c`.
pub(super) struct Chain<T> {
    /// The operands since the last division, and whether each is subtracted.
    run: Vec<(bool, T)>,
    is_product: bool,
}

impl<T: Clone> Chain<T> {
    pub fn new(first: T) -> Self {
        Self { run: vec![(false, first)], is_product: false }
    }

    pub fn push(
        &mut self,
        sign: syntax::Operator,
        operand: T,
        apply: &impl Fn(Operator, T, T) -> T,
    ) {
        if sign.divides() {
            let operator = if sign == syntax::Operator::Div { Div } else { Rem };
            *self = Self::new(apply(operator, self.value(apply), operand));
        } else {
            self.is_product = sign == syntax::Operator::Mul;
            self.run.push((sign == syntax::Operator::Sub, operand));
        }
    }

    pub fn value(&self, apply: &impl Fn(Operator, T, T) -> T) -> T {
        let join = |(is_minus, left): (bool, T), (next_is_minus, right): (bool, T)| {
            let sum = if is_minus == next_is_minus { Add } else { Sub };
            (is_minus, apply(if self.is_product { Mul } else { sum }, left, right))
        };
        fold(&self.run, &join).1
    }
}

pub(super) fn joined(operator: Operator, operands: &[Formula]) -> Formula {
    fold(operands, &|left, right| Formula::binary(operator, left, right))
}

impl<'l, 'a> Translator<'l, 'a> {
    pub fn new(lowering: &'l mut Lowering<'a>) -> Self {
        Self { lowering, binders: FxHashMap::default(), free: Vec::new() }
    }

    fn binder(&mut self, name: String, ty: Type) -> BinderId {
        self.lowering.program.specification.logic.binders.push(Binder { name, ty: logic_type(ty) })
    }

    pub fn variable(&mut self, slot: Slot, time: Time) -> Formula {
        let symbols = self.lowering.symbols;
        let is_state = matches!(symbols.variable(slot).storage, Storage::Global | Storage::Local);
        let time = if is_state { time } else { Time::Now };
        if !self.binders.contains_key(&(slot, time)) {
            let name = self.lowering.name(slot);
            let name = if time == Time::Old { format!("old({name})") } else { name };
            let binder = self.binder(name, symbols.type_of(slot));
            self.binders.insert((slot, time), binder);
            self.free.push((slot, time, binder));
        }
        Node::Variable(self.binders[&(slot, time)]).into()
    }

    pub fn formula(&mut self, expression: &Expression, time: Time) -> Formula {
        let formula = self.unplaced(expression, time);
        formula.at(self.lowering.span(expression.span))
    }

    fn each<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expression>,
        time: Time,
    ) -> Vec<Formula> {
        all.into_iter().map(|expression| self.formula(expression, time)).collect()
    }

    fn unplaced(&mut self, expression: &Expression, time: Time) -> Formula {
        let symbols = self.lowering.symbols;
        match &expression.kind {
            E::Bool(value) => Formula::truth(*value),
            E::Integer(value) => Formula::integer(value.clone()),
            E::Variable(name) => self.variable(symbols.slot(name), time),
            E::Element(..) => joined(Element, &self.each(expression.operands(), time)),
            E::Apply(name, arguments) => {
                let arguments = self.each(arguments, time);
                self.application(symbols.callee(name).expect("it is resolved"), arguments, time)
            }
            E::Old(inner) => self.unplaced(inner, Time::Old),
            E::Not(inner) => Node::Not(self.formula(inner, time)).into(),
            E::Negate(inner) => match &inner.kind {
                E::Integer(value) => Formula::integer(-value),
                _ => Formula::binary(Sub, Formula::integer(0), self.formula(inner, time)),
            },
            E::Factorial(inner) => {
                apply(self.lowering.factorial(), vec![self.formula(inner, time)])
            }
            E::Logical(connective, operands) => logical(*connective, &self.each(operands, time)),
            E::Comparison(first, rest) => self.comparison(first, rest, time),
            E::Arithmetic(first, rest) => {
                let mut chain = Chain::new(self.formula(first, time));
                for (sign, operand) in rest {
                    chain.push(*sign, self.formula(operand, time), &Formula::binary);
                }
                chain.value(&Formula::binary)
            }
            E::Conditional(operands) => {
                let [condition, a, b] = operands.each_ref().map(|it| self.formula(it, time));
                Node::Ite(condition, a, b).into()
            }
            E::Quantified(quantifier, names, body) => {
                let bind = |name: &syntax::Name| {
                    let binder = self.binder(name.text.clone(), Type::Integer);
                    self.binders.insert((symbols.slot(name), Time::Now), binder);
                    binder
                };
                let binders = names.iter().map(bind).collect();
                Node::Quantified(*quantifier, binders, self.formula(body, time)).into()
            }
        }
    }

    fn comparison(
        &mut self,
        first: &Expression,
        rest: &[(Relation, Expression)],
        time: Time,
    ) -> Formula {
        let (mut left, mut start) = (self.formula(first, time), first.span);
        let (mut links, mut shared) = (Vec::new(), Vec::new());
        for (index, (relation, operand)) in rest.iter().enumerate() {
            let mut right = self.formula(operand, time);
            // Chains within the middles of chains would double in size at each level.
            if index + 1 < rest.len() && operand.contains(&|it| matches!(it, E::Comparison(..))) {
                right = self.share(right, &mut shared);
            }
            let (a, b) = (left, right.clone());
            // `a > b` becomes `b < a`. The spans tell a diagnosis which side was written first.
            let (a, b) = match relation {
                Relation::Gt | Relation::Ge => {
                    (a.at(self.lowering.span(start)), b.at(self.lowering.span(operand.span)))
                }
                _ => (a, b),
            };
            let link = match relation {
                Relation::Eq => Formula::binary(Eq, a, b),
                Relation::Ne => Node::Not(Formula::binary(Eq, a, b)).into(),
                Relation::Lt => Formula::binary(Lt, a, b),
                Relation::Le => Formula::binary(Le, a, b),
                Relation::Gt => Formula::binary(Lt, b, a),
                Relation::Ge => Formula::binary(Le, b, a),
            };
            links.push(link.at(self.lowering.span(start.to(operand.span))));
            (left, start) = (right, operand.span);
        }
        within(shared, joined(And, &links))
    }

    fn application(&mut self, callee: Callee, mut arguments: Vec<Formula>, time: Time) -> Formula {
        if let Callee::Function(index) = callee {
            let hidden = &self.lowering.symbols.functions[index].mentions;
            arguments.extend(hidden.iter().map(|&slot| self.variable(slot, time)));
            return apply(FunctionId(index as u32), arguments);
        }
        let mut shared = Vec::new();
        let mut operands = arguments.into_iter().map(|it| self.share(it, &mut shared));
        let (a, zero) = (operands.next().expect("it is resolved"), Formula::integer(0));
        let b = operands.next().unwrap_or_else(|| Formula::binary(Sub, zero, a.clone()));
        let is_less = Formula::binary(Lt, a.clone(), b.clone());
        let (then, otherwise) = if callee == Callee::Min { (a, b) } else { (b, a) };
        within(shared, Node::Ite(is_less, then, otherwise).into())
    }

    /// A formula for this integer that may be repeated, `within` the definitions in `shared`.
    fn share(&mut self, value: Formula, shared: &mut Vec<(BinderId, Formula)>) -> Formula {
        if value.operands().iter().all(|operand| operand.operands().is_empty()) {
            return value;
        }
        let binder = self.binder("value".into(), Type::Integer);
        shared.push((binder, value));
        Node::Variable(binder).into()
    }
}

fn within(shared: Vec<(BinderId, Formula)>, body: Formula) -> Formula {
    shared.into_iter().rfold(body, |body, (binder, value)| Node::Let(binder, value, body).into())
}

pub(super) fn apply(function: FunctionId, arguments: Vec<Formula>) -> Formula {
    Node::Apply { function, labels: Vec::new(), arguments }.into()
}

fn logical(connective: Connective, operands: &[Formula]) -> Formula {
    match connective {
        Connective::And => joined(And, operands),
        Connective::Or => joined(Or, operands),
        Connective::Iff => joined(Eq, operands),
        Connective::Implies => {
            let (conclusion, premises) = operands.split_last().expect("a chain has an operand");
            Formula::binary(Implies, joined(And, premises), conclusion.clone())
        }
    }
}
