//! The formulas of annotations as expressions. A part that has no exact one is an unknown.

mod integers;
mod quantifiers;

use std::cell::Cell;

use integers::Integers;
use quod_ir::{
    Binder, BinderId, ByteState, Formula, FunctionId, Label, Meaning, Node, Operator, Program,
    Type, object,
};

use crate::facts::Question;
use crate::smt::{Expr, Exprs, Op, Sort};
use crate::terms::Value;

/// Functions are inlined until a formula has had this many nodes.
const FUEL: u32 = 20_000;
const MAX_CALLS: usize = 100;

pub trait Reader {
    fn ask(&self, label: Label, question: Question, pointer: Value) -> Expr;
    fn binder(&self, id: BinderId) -> &Binder;
    /// Whether the formula must keep its exact meaning, as a claim must. If not, no load is
    /// invalid, and numbers may wrap, as suits a guess.
    fn is_strict(&self) -> bool;
}

/// In its values, the offset of a pointer is an integer.
pub struct Translator<'a> {
    program: &'a Program,
    exprs: &'a Exprs,
    reader: &'a dyn Reader,
    integers: Integers<'a>,
    fuel: Cell<u32>,
}

#[derive(Clone)]
struct Scope {
    values: Vec<(BinderId, Value)>,
    labels: Vec<Label>,
    /// The functions that are being inlined.
    calls: Vec<FunctionId>,
}

impl<'a> Translator<'a> {
    pub fn new(program: &'a Program, exprs: &'a Exprs, reader: &'a dyn Reader) -> Self {
        Self {
            program,
            exprs,
            reader,
            integers: Integers { exprs, may_wrap: !reader.is_strict() },
            fuel: FUEL.into(),
        }
    }

    /// `values` are as the program has them. An integer comes out as signed bits, or as an `Int`.
    pub fn translate(&self, formula: &Formula, values: &[(BinderId, Value)], labels: u32) -> Expr {
        let values = values
            .iter()
            .map(|&(id, value)| (id, self.import(value, self.reader.binder(id).ty)))
            .collect();
        self.value(
            formula,
            &Scope { values, labels: (0..labels).map(Label).collect(), calls: Vec::new() },
        )
        .plain
    }

    pub fn unbounded(&self, integer: Expr) -> Expr {
        self.integers.unbounded(integer)
    }

    fn import(&self, value: Value, ty: Type) -> Value {
        match ty {
            Type::Machine { is_signed, .. } if value.plain.width() > 0 => {
                self.integers.of_bits(value.plain, is_signed).into()
            }
            _ => value,
        }
    }

    pub fn unknown(&self, ty: Type) -> Value {
        let any = |sort| self.exprs.unknown("formula", sort);
        match ty {
            Type::Bool => any(Sort::Bool).into(),
            Type::Integer | Type::Abstract(_) => any(Sort::Int).into(),
            Type::Array => any(Sort::Array).into(),
            Type::Machine { bits, .. } => self.import(any(Sort::Bits(bits.into())).into(), ty),
            Type::Pointer { .. } => {
                Value::pointer(any(Sort::Bits(quod_logic::OBJECT_BITS)), any(Sort::Int))
            }
        }
    }

    fn plain(&self, formula: &Formula, scope: &Scope) -> Expr {
        self.value(formula, scope).plain
    }

    fn value(&self, formula: &Formula, scope: &Scope) -> Value {
        self.fuel.set(self.fuel.get().saturating_sub(1));
        let (exprs, integers, zero) = (self.exprs, &self.integers, Integers::constant(0));
        let (value, plain) = (|it| self.value(it, scope), |it| self.plain(it, scope));
        let ask = |label: &Label, question, pointer| {
            self.ask(scope.labels[label.0 as usize], question, pointer)
        };
        match &*formula.node {
            &Node::Bool(truth) => Expr::truth(truth).into(),
            Node::Integer(number) => i128::try_from(number)
                .map_or_else(|_| self.unknown(Type::Integer), |it| Integers::constant(it).into()),
            Node::Null => Value::pointer(Value::object_number(object::NULL), zero),
            Node::Static(id) => Value::pointer(Value::object_number(id.object()), zero),
            Node::Variable(id) => scope
                .values
                .iter()
                .rfind(|it| it.0 == *id)
                .map_or_else(|| self.unknown(self.reader.binder(*id).ty), |it| it.1),
            Node::Not(a) => exprs.not(plain(a)).into(),
            Node::Binary(operator, a, b) => self.binary(*operator, value(a), || value(b)),
            Node::Ite(condition, a, b) => match plain(condition) {
                Expr::TRUE => value(a),
                Expr::FALSE => value(b),
                condition => {
                    let [a, b] = self.alike(value(a), value(b));
                    Value::choose(exprs, condition, a, b)
                }
            },
            Node::Let(id, first, body) => self.value(body, &scope.with(*id, value(first))),
            Node::Quantified(kind, binders, body) => self
                .quantified(*kind, binders, body, scope)
                .unwrap_or_else(|| self.unknown(Type::Bool).plain)
                .into(),
            Node::Apply { function, labels, arguments } => {
                let labels = labels.iter().map(|it| scope.labels[it.0 as usize]).collect();
                self.call(*function, labels, arguments.iter().map(value), scope)
            }
            Node::Wrap { value, bits, is_signed } => {
                integers.of_bits(integers.low_bits(plain(value), (*bits).into()), *is_signed).into()
            }
            Node::Base(pointer) => Value { plain: zero, ..value(pointer) },
            Node::Offset(pointer) => plain(pointer).into(),
            Node::Load { label, pointer, access, ty } => {
                let (pointer, bytes) = (value(pointer), access.bytes());
                let loaded = match ty {
                    Type::Pointer { .. } => Value::pointer(
                        ask(label, Question::Object, pointer),
                        ask(label, Question::Offset, pointer),
                    ),
                    _ => self.import(
                        exprs
                            .extract(
                                ask(label, Question::Number(bytes), pointer),
                                access.shift.into(),
                                access.width.into(),
                            )
                            .into(),
                        *ty,
                    ),
                };
                if !self.reader.is_strict() {
                    return loaded;
                }
                let is_valid = self.are(
                    scope.labels[label.0 as usize],
                    ByteState::Written,
                    pointer,
                    Integers::constant(bytes.into()),
                );
                let other = |it: Expr| exprs.unknown("invalid", it.sort);
                let invalid =
                    Value { object: loaded.object.map(other), plain: other(loaded.plain) };
                Value::choose(exprs, is_valid, loaded, invalid)
            }
            Node::SizeOf(label, pointer) => ask(label, Question::Size, value(pointer)).into(),
            Node::Bytes { state, label, pointer, size } => {
                self.are(scope.labels[label.0 as usize], *state, value(pointer), plain(size)).into()
            }
            Node::Freeable(label, pointer) => {
                let pointer = value(pointer);
                exprs
                    .and(
                        integers.fits(pointer.plain, self.program.pointer_width),
                        ask(label, Question::Block, pointer),
                    )
                    .into()
            }
            Node::Separated([a, size], [b, length]) => {
                let (a, size, b, length) = (value(a), plain(size), value(b), plain(length));
                let ends_before = |first: Value, size, second: Value| {
                    integers.at_most(integers.exact(Op::Add, first.plain, size), second.plain)
                };
                let is_apart = exprs.not(exprs.eq(a.object(), b.object()));
                let is_empty = [size, length].map(|it| integers.at_most(it, zero));
                exprs
                    .any(
                        [is_apart, ends_before(a, size, b), ends_before(b, length, a)]
                            .into_iter()
                            .chain(is_empty),
                    )
                    .into()
            }
            Node::Unchanged { .. } => self.unknown(Type::Bool),
            Node::Unmodelled(_, ty) => self.unknown(*ty),
        }
    }

    fn ask(&self, label: Label, question: Question, pointer: Value) -> Expr {
        let offset = self.integers.low_bits(pointer.plain, self.program.pointer_width);
        self.reader.ask(label, question, Value { plain: offset, ..pointer })
    }

    fn are(&self, label: Label, state: ByteState, pointer: Value, size: Expr) -> Expr {
        let (exprs, integers, width) = (self.exprs, &self.integers, self.program.pointer_width);
        let question =
            if state == ByteState::Writable { Question::Writable } else { Question::Readable };
        let is_written = match (state, size.signed_value()) {
            (ByteState::Written, Some(bytes @ 1..=16)) => {
                self.ask(label, Question::Written(bytes as u32), pointer)
            }
            (ByteState::Written, _) => self.unknown(Type::Bool).plain,
            _ => Expr::TRUE,
        };
        let is_accessible = self.ask(label, question(integers.low_bits(size, width)), pointer);
        let are_so = exprs.all([
            integers.fits(pointer.plain, width),
            integers.fits(size, width),
            is_accessible,
            is_written,
        ]);
        exprs.or(integers.at_most(size, Integers::constant(0)), are_so)
    }

    fn alike(&self, a: Value, b: Value) -> [Value; 2] {
        let [first, second] = if a.plain.sort == b.plain.sort {
            [a.plain, b.plain]
        } else {
            self.integers.alike(a.plain, b.plain, 0)
        };
        [Value { plain: first, ..a }, Value { plain: second, ..b }]
    }

    fn binary(&self, operator: Operator, left: Value, right: impl FnOnce() -> Value) -> Value {
        let (exprs, integers, a) = (self.exprs, &self.integers, left.plain);
        let right = match (operator, a) {
            (Operator::And, Expr::FALSE) | (Operator::Or, Expr::TRUE) => return left,
            (Operator::Implies, Expr::FALSE) => return Expr::TRUE.into(),
            _ => right(),
        };
        let (b, exact) = (right.plain, |op| integers.exact(op, a, right.plain));
        let plain = match operator {
            Operator::And => exprs.and(a, b),
            Operator::Or => exprs.or(a, b),
            Operator::Implies => exprs.or(exprs.not(a), b),
            Operator::Eq => {
                exprs.and(exprs.eq(left.object(), right.object()), integers.equal(a, b))
            }
            Operator::Lt => exact(Op::Less),
            Operator::Le => integers.at_most(a, b),
            Operator::Add => exact(Op::Add),
            Operator::Sub => exact(Op::Sub),
            Operator::Mul => exact(Op::Mul),
            Operator::BitAnd => exact(Op::And),
            Operator::BitOr => exact(Op::Or),
            Operator::BitXor => exact(Op::Xor),
            Operator::Div | Operator::Rem => {
                let op = if operator == Operator::Div { Op::SDiv } else { Op::SRem };
                match exprs.is_zero(b) {
                    Expr::FALSE => exact(op),
                    _ if integers.may_wrap => exact(op),
                    is_zero => {
                        let by_zero = exprs.function(
                            &format!("{op:?} by zero"),
                            &[integers.unbounded(a)],
                            Sort::Int,
                        );
                        exprs.ite(is_zero, by_zero, integers.unbounded(exact(op)))
                    }
                }
            }
            Operator::Shl | Operator::Shr => match (b.signed_value(), operator) {
                (Some(count @ 0..127), Operator::Shl) => {
                    integers.exact(Op::Mul, a, Integers::constant(1 << count))
                }
                (Some(count @ 0..127), _) if a.sort == Sort::Int => {
                    exprs.apply(Op::Div, &[a, Expr::int(1 << count)])
                }
                (Some(0..), Operator::Shr) => exact(Op::AShr),
                _ => self.unknown(Type::Integer).plain,
            },
            Operator::Advance => return Value { plain: exact(Op::Add), ..left },
            Operator::Element => exprs.apply(Op::Select, &[a, integers.unbounded(b)]),
        };
        plain.into()
    }

    /// A recursion is followed only on constants. If it ends there, its value is well defined.
    fn call(
        &self,
        id: FunctionId,
        labels: Vec<Label>,
        arguments: impl Iterator<Item = Value>,
        outer: &Scope,
    ) -> Value {
        let function = &self.program.specification.logic.functions[id];
        let values = Vec::from_iter(function.parameters.iter().copied().zip(arguments));
        let is_wanted =
            !outer.calls.contains(&id) || values.iter().all(|it| it.1.plain.value().is_some());
        match &function.meaning {
            Meaning::Defined(body)
                if is_wanted && self.fuel.get() > 0 && outer.calls.len() < MAX_CALLS =>
            {
                self.value(
                    body,
                    &Scope { values, labels, calls: [&outer.calls[..], &[id]].concat() },
                )
            }
            _ => self.unknown(function.result),
        }
    }
}

impl Scope {
    fn with(&self, binder: BinderId, value: Value) -> Self {
        let mut inner = self.clone();
        inner.values.push((binder, value));
        inner
    }
}
