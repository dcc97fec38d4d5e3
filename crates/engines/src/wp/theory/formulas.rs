//! The meaning of formulas.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use quod_ir::{
    Binder, BinderId, ByteState, Formula, FunctionId, Label, Meaning, Node, Operator, Quantifier,
    Region, Type, Vocabulary,
};
use quod_ledger::Cause;
use quod_solver::quantified::{Expr, Sort};
use rustc_hash::FxHashMap;

use super::{ARRAY, BuiltIn, Memory, Pointer, Range, Theory, Treatment, Value};

/// How many applications to constants are worked out, and how many inlined, in one formula.
const MAX_EVALUATIONS: u32 = 500;
const MAX_INLININGS: u32 = 100_000;

#[derive(Clone, Default)]
pub struct Scope {
    pub values: FxHashMap<BinderId, Value>,
    pub memories: Vec<Memory>,
    /// The variables that are bound around here.
    pub variables: Vec<Expr>,
    /// The further binders of a guessed formula.
    pub vocabulary: Option<Arc<Vocabulary>>,
}

/// What a formula is needed for. It may then be put in a form that says the same, but is easier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Exact,
    Proved,
    /// Assumed, after code that has left no new object alive, and has ended no old one.
    AssumedOfSameObjects,
}

struct Translation<'a> {
    theory: &'a Theory,
    /// The constants that applications to constants came to.
    evaluated: RefCell<FxHashMap<(FunctionId, Vec<Expr>), Value>>,
    evaluations: Cell<u32>,
    inlinings: Cell<u32>,
}

impl Theory {
    pub fn formula(&self, formula: &Formula, scope: &Scope, purpose: Use) -> Value {
        self.translation().value(formula, scope, purpose)
    }

    pub fn condition(&self, formula: &Formula, scope: &Scope) -> Expr {
        self.formula(formula, scope, Use::Exact).scalar()
    }

    fn translation(&self) -> Translation<'_> {
        Translation {
            theory: self,
            evaluated: RefCell::default(),
            evaluations: Cell::new(0),
            inlinings: Cell::new(0),
        }
    }

    /// A scope whose states of memory are variables.
    pub fn any_state(&self, labels: u32) -> Scope {
        let memories: Vec<_> =
            (0..labels).map(|_| self.memory(|it| self.pool.variable(it))).collect();
        let variables = memories.iter().flat_map(|memory| memory.0.clone()).collect();
        Scope { values: FxHashMap::default(), memories, variables, vocabulary: None }
    }

    pub fn binder<'a>(&self, scope: &'a Scope, id: BinderId) -> &'a Binder {
        let logic = &self.program.specification.logic;
        scope.vocabulary.as_ref().map_or_else(|| &logic.binders[id], |it| it.binder(logic, id))
    }

    /// Gives the binders fresh variables. Returns those, and what their types say of them.
    pub fn bind(&self, scope: &mut Scope, binders: &[BinderId]) -> (Vec<Expr>, Expr) {
        let (mut variables, mut types) = (Vec::new(), Vec::new());
        for &binder in binders {
            let ty = self.binder(scope, binder).ty;
            let (value, parts, is_typed) = self.assemble(ty, |sort| self.pool.variable(sort));
            scope.values.insert(binder, value);
            variables.extend(parts);
            types.push(is_typed);
        }
        scope.variables.extend(&variables);
        (variables, self.pool.and(types))
    }

    /// The scope of a function's body, in an application.
    pub fn callee_scope(
        &self,
        id: FunctionId,
        labels: &[Label],
        arguments: &[Formula],
        scope: &Scope,
    ) -> Scope {
        self.translation().callee_scope(id, labels, arguments, scope)
    }

    /// Whether one of the regions has any of `bits`.
    pub fn touch(&self, regions: &[&Region], scope: &Scope, bits: Range) -> Expr {
        let pool = &self.pool;
        pool.or(regions.iter().map(|region| {
            let mut scope = scope.clone();
            let (variables, is_typed) = self.bind(&mut scope, &region.binders);
            let [guard, start, size] =
                region.formulas().map(|it| self.formula(it, &scope, Use::Exact));
            let range = self.range(start.pointer(), size.scalar());
            let touches = pool.and([is_typed, guard.scalar(), self.overlap(range, bits)]);
            match self.elements_near(&variables, range, bits) {
                Some(near) => pool.or(near.map(|it| pool.substitute(touches, &variables, &[it]))),
                None => pool.exists(&variables, touches),
            }
        }))
    }

    /// For a range that steps with one variable, by no less than its size and that of `bits`: the
    /// two values of the variable at which it may meet them.
    fn elements_near(&self, variables: &[Expr], range: Range, bits: Range) -> Option<[Expr; 2]> {
        let (pool, &[variable]) = (&self.pool, variables) else { return None };
        let step = pool.as_sum(range.low).factor(variable)?.clone();
        let is_short =
            |it: Range| pool.value(pool.sub(it.high, it.low)).is_some_and(|size| size <= step);
        let last = pool.solve(pool.sub(range.low, pool.plus(bits.high, -1)), variable)?;
        (step > 0.into() && is_short(range) && is_short(bits)).then(|| [last, pool.plus(last, -1)])
    }
}

impl Translation<'_> {
    fn value(&self, formula: &Formula, scope: &Scope, purpose: Use) -> Value {
        let (theory, pool) = (self.theory, &self.theory.pool);
        let value = |formula| self.value(formula, scope, Use::Exact);
        let scalar = |formula| value(formula).scalar();
        let memory = |label: &Label| &scope.memories[label.0 as usize];
        let start = |object| Value::Pointer(Pointer { object, offset: pool.number(0) });
        Value::Scalar(match &*formula.node {
            Node::Bool(truth) => (*truth).into(),
            Node::Integer(number) => pool.number(number.clone()),
            Node::Null => return start(theory.object(quod_ir::object::NULL)),
            Node::Static(id) => return start(theory.object(id.object())),
            Node::Variable(binder) => return scope.values[binder],
            Node::Not(operand) => pool.not(scalar(operand)),
            Node::Binary(operator, left, right) => {
                return self.binary(*operator, left, right, scope, purpose);
            }
            Node::Ite(condition, then, otherwise) => {
                return match scalar(condition) {
                    Expr::TRUE => value(then),
                    Expr::FALSE => value(otherwise),
                    condition => theory.choose(condition, value(then), value(otherwise)),
                };
            }
            Node::Let(binder, bound, body) => {
                let mut inner = scope.clone();
                inner.values.insert(*binder, value(bound));
                return self.value(body, &inner, purpose);
            }
            Node::Quantified(quantifier, binders, body) => {
                let mut inner = scope.clone();
                let (variables, is_typed) = theory.bind(&mut inner, binders);
                let body = self.value(body, &inner, Use::Exact).scalar();
                match quantifier {
                    Quantifier::Forall => pool.forall(&variables, pool.implies(is_typed, body)),
                    Quantifier::Exists => pool.exists(&variables, pool.and([is_typed, body])),
                }
            }
            Node::Apply { function, labels, arguments } => {
                return self
                    .apply(*function, &self.callee_scope(*function, labels, arguments, scope));
            }
            Node::Wrap { value, bits, is_signed } => {
                theory.wrap(scalar(value), (*bits).into(), *is_signed)
            }
            Node::Base(pointer) => return start(value(pointer).pointer().object),
            Node::Offset(pointer) => value(pointer).pointer().offset,
            Node::Load { label, pointer, access, ty } => {
                let view = theory.view_of(*access, matches!(ty, Type::Pointer { .. }));
                match (theory.load(memory(label), view, value(pointer).pointer()), *ty) {
                    (Value::Pointer(loaded), Type::Pointer { align }) => {
                        let align = theory.alignment(align);
                        let offset = pool.times(pool.div(loaded.offset, pool.number(align)), align);
                        return Value::Pointer(Pointer { offset, ..loaded });
                    }
                    (loaded, Type::Machine { bits, is_signed })
                        if is_signed != theory.cells[view].is_signed =>
                    {
                        theory.reinterpret(loaded.scalar(), bits.into(), is_signed)
                    }
                    (loaded, _) => return loaded,
                }
            }
            Node::SizeOf(_, pointer) => theory.size(value(pointer).pointer().object),
            Node::Bytes { state, label, pointer, size } => {
                let (memory, pointer, size) =
                    (memory(label), value(pointer).pointer(), scalar(size));
                let mut holds =
                    theory.is_accessible(memory, pointer, size, *state == ByteState::Writable);
                if *state == ByteState::Written {
                    holds = pool.and([holds, theory.are_written(memory, pointer, size)]);
                }
                pool.or([pool.le(size, pool.number(0)), holds])
            }
            Node::Freeable(label, pointer) => {
                theory.is_start_of_block(memory(label), value(pointer).pointer())
            }
            Node::Separated(left, right) => {
                let range = |[start, size]: &[Formula; 2]| {
                    let [start, size] = [start, size].map(|it| self.value(it, scope, Use::Exact));
                    theory.range(start.pointer(), size.scalar())
                };
                pool.not(theory.overlap(range(left), range(right)))
            }
            Node::Unchanged { since, until, except } => {
                self.unchanged(memory(since), memory(until), except, scope, purpose)
            }
            Node::Unmodelled(what, ty) => return self.unknown(what, *ty, scope),
        })
    }

    fn binary(
        &self,
        operator: Operator,
        left: &Formula,
        right: &Formula,
        scope: &Scope,
        purpose: Use,
    ) -> Value {
        use Operator::*;
        let (theory, pool) = (self.theory, &self.theory.pool);
        let kept = |is_kept| if is_kept { purpose } else { Use::Exact };
        let left = self.value(left, scope, kept(matches!(operator, And | Or)));
        // A recursion over constants must stop where its value is decided.
        match (operator, left) {
            (And, Value::Scalar(Expr::FALSE)) | (Or, Value::Scalar(Expr::TRUE)) => return left,
            (Implies, Value::Scalar(Expr::FALSE)) => return Value::Scalar(Expr::TRUE),
            _ => {}
        }
        let right = self.value(right, scope, kept(matches!(operator, And | Or | Implies)));
        let (a, b) = match (operator, left) {
            (Eq, Value::Scalar(array)) if purpose == Use::Proved && pool.sort(array) == ARRAY => {
                let index = pool.variable(Sort::Int);
                let [a, b] = [array, right.scalar()].map(|it| theory.element(it, index));
                return Value::Scalar(
                    pool.or([theory.equal(left, right), pool.forall(&[index], pool.eq(a, b))]),
                );
            }
            (Eq, _) => return Value::Scalar(theory.equal(left, right)),
            (_, Value::Pointer(it)) => {
                return Value::Pointer(Pointer {
                    offset: pool.add(it.offset, right.scalar()),
                    ..it
                });
            }
            (_, Value::Scalar(a)) => (a, right.scalar()),
        };
        let zero = pool.number(0);
        let is_unspecified = match operator {
            Div | Rem => pool.eq(b, zero),
            Shl | Shr => pool.lt(b, zero),
            _ => Expr::FALSE,
        };
        let value = match operator {
            And => pool.and([a, b]),
            Or => pool.or([a, b]),
            Implies => pool.implies(a, b),
            Lt => pool.lt(a, b),
            Le => pool.le(a, b),
            Add => pool.add(a, b),
            Sub => pool.sub(a, b),
            Mul => pool.mul(a, b),
            Div => theory.truncating(a, |a| pool.div(a, b)),
            Rem => theory.truncating(a, |a| pool.modulo(a, b)),
            BitAnd => theory.bit_and(a, b),
            BitOr | BitXor => theory.bit_or(a, b, operator == BitXor),
            Shl => pool.mul(a, theory.power_of_two(b)),
            Shr => pool.div(a, theory.power_of_two(b)),
            Element => theory.element(a, b),
            Eq | Advance => unreachable!("they have been dealt with"),
        };
        if is_unspecified == Expr::FALSE {
            return Value::Scalar(value);
        }
        let any =
            theory.built_in(BuiltIn::Unspecified(operator), &[a, b], Sort::Int, |_, _| Vec::new());
        Value::Scalar(pool.ite(is_unspecified, any, value))
    }

    fn callee_scope(
        &self,
        id: FunctionId,
        labels: &[Label],
        arguments: &[Formula],
        scope: &Scope,
    ) -> Scope {
        let parameters = &self.theory.program.specification.logic.functions[id].parameters;
        let values = arguments.iter().map(|argument| self.value(argument, scope, Use::Exact));
        Scope {
            values: parameters.iter().copied().zip(values).collect(),
            memories: labels.iter().map(|label| scope.memories[label.0 as usize].clone()).collect(),
            variables: scope.variables.clone(),
            vocabulary: None,
        }
    }

    fn apply(&self, id: FunctionId, inner: &Scope) -> Value {
        let (theory, pool) = (self.theory, &self.theory.pool);
        let function = &theory.program.specification.logic.functions[id];
        let spend =
            |counter: &Cell<u32>, most| counter.replace(counter.get().saturating_add(1)) < most;
        let is_constant = |value: Value| value.parts().iter().all(|&it| pool.value(it).is_some());
        let arguments: Vec<_> = function.parameters.iter().map(|it| inner.values[it]).collect();
        match (&theory.functions.treatments[id], &function.meaning) {
            (Treatment::Unknown(what), _) => return self.unknown(what, function.result, inner),
            (Treatment::Inlined, Meaning::Defined(body)) => {
                return match spend(&self.inlinings, MAX_INLININGS) {
                    true => self.value(body, inner, Use::Exact),
                    false => self.unknown("a formula of this size", function.result, inner),
                };
            }
            (Treatment::Symbol, Meaning::Defined(body))
                if arguments.iter().all(|&it| is_constant(it)) =>
            {
                let key = (id, arguments.iter().flat_map(|it| it.parts()).collect());
                if let Some(&known) = self.evaluated.borrow().get(&key) {
                    return known;
                } else if !spend(&self.evaluations, MAX_EVALUATIONS) {
                    return theory.symbol(id, &inner.memories, &arguments);
                }
                // A constant was reached by a recursion that ended, so the definition gives it.
                let value = self.value(body, inner, Use::Exact);
                if is_constant(value) || matches!(value, Value::Scalar(Expr::TRUE | Expr::FALSE)) {
                    if function.labels == 0 {
                        self.evaluated.borrow_mut().insert(key, value);
                    }
                    return value;
                }
            }
            _ => {}
        }
        theory.symbol(id, &inner.memories, &arguments)
    }

    fn unknown(&self, what: &str, ty: Type, scope: &Scope) -> Value {
        let (theory, pool) = (self.theory, &self.theory.pool);
        let sorts: Vec<Sort> = scope.variables.iter().map(|&it| pool.sort(it)).collect();
        let part = |sort| {
            let value = pool.apply(pool.declare(sorts.clone(), sort), &scope.variables[..]);
            theory.doubt(value, Cause::Unmodelled(what.into()));
            value
        };
        theory.assemble(ty, part).0
    }

    fn unchanged(
        &self,
        old: &Memory,
        new: &Memory,
        except: &[Region],
        scope: &Scope,
        purpose: Use,
    ) -> Expr {
        let (theory, pool) = (self.theory, &self.theory.pool);
        if except.is_empty() && purpose == Use::AssumedOfSameObjects {
            // Nothing can depend on what dead objects hold, so they may as well be the same too.
            let views = old.0.iter().zip(&new.0).skip(Memory::FIRST_VIEW);
            return pool.and(views.map(|(&old, &new)| pool.eq(old, new)));
        }
        pool.and(theory.views(purpose == Use::Proved).map(|view| {
            let cell = theory.any_cell(view);
            let is_exempt = match purpose {
                Use::AssumedOfSameObjects => Expr::FALSE,
                _ => pool.not(pool.and([old, new].map(|it| theory.is_alive(it, cell.object)))),
            };
            let touched = theory.touch(&Vec::from_iter(except), scope, cell.bits);
            theory.agree(old, new, &cell, pool.or([is_exempt, touched]))
        }))
    }
}
