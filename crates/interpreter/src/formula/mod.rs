//! The value of a formula in a concrete state, in Kleene's three-valued logic.
//!
//! A value that is known is the formula's value whatever the unknown parts are. A recursive
//! function gets one only from finitely many unfoldings, so it holds of every solution of its
//! equation, and so of the least one.

mod bounds;
mod calls;
mod explain;
mod linear;
mod memory;
mod quantifiers;
mod theory;
mod value;

use quod_ir::{BinderId, Formula, FunctionId, Label, Node, Operator, Program, Table, object};
use rustc_hash::FxHashMap;

use crate::Oracle;
use crate::arrays::Arrays;
use crate::memory::{Memory, When};
pub(crate) use explain::Explanation;
pub(crate) use theory::Theory;
pub(crate) use value::Value;

/// The deepest nesting of formulas on the native stack.
const MAX_NESTING: u32 = 800;
/// Past this many results, those that outlast an evaluation are forgotten.
const MAX_LASTING: usize = 1 << 18;
/// The work between two calls of `keep_going`.
const PACE: u64 = 1 << 14;

/// A function, applied to values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub function: FunctionId,
    pub states: Vec<When>,
    pub arguments: Vec<Value>,
}

/// Why an evaluation was given up.
pub(crate) enum Stop {
    Exhausted,
    Interrupted,
    /// This call must be evaluated first, from a shallower stack.
    TooDeep(Box<Call>),
}

type Outcome<T> = Result<T, Stop>;

/// What evaluations keep from one to the next, within one execution.
#[derive(Default)]
pub(crate) struct Workspace {
    values: Table<BinderId, Value>,
    /// The values that inner bindings hide.
    hidden: Vec<(BinderId, Value)>,
    /// The results of the recursive functions that read no memory.
    lasting: FxHashMap<Call, Value>,
    /// The operands of the latest comparison of small integers.
    pub compared: Option<(i64, i64)>,
}

pub(crate) struct Evaluation<'e, 'p> {
    program: &'p Program,
    theory: &'p Theory,
    memory: &'e mut Memory<'p>,
    arrays: &'e mut Arrays,
    oracle: &'e mut dyn Oracle,
    workspace: &'e mut Workspace,
    limits: Limits<'e>,
    work: u64,
    next_pause: u64,
    nesting: u32,
    /// Whether the whole formula is the likelier to hold if the present part does.
    is_positive: bool,
    /// Whether to look for a witness that would make the whole formula false, where there are too
    /// many values to try them all.
    pub is_sceptical: bool,
    /// Whether some variables are bound to linear forms.
    is_bounding: bool,
    /// The results of the other recursive functions.
    passing: FxHashMap<Call, Value>,
    /// What each stranger has been compared with.
    strangers: Vec<quantifiers::Acquaintances>,
    /// The values that decided the latest quantifier.
    witness: Vec<(BinderId, Value)>,
    /// The byte that made the latest `Unchanged` false.
    changed: Option<(u32, u64)>,
    /// The small integers among the arguments of the whole formula.
    likely: Vec<i64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Limits<'k> {
    /// About how many operators one evaluation may apply.
    pub work: u64,
    pub keep_going: &'k dyn Fn() -> bool,
}

impl Workspace {
    pub fn new(program: &Program) -> Workspace {
        let values = program.specification.logic.binders.map(|_| Value::Unknown);
        Workspace { values, ..Workspace::default() }
    }

    pub fn forget(&mut self) {
        self.lasting = FxHashMap::default();
    }
}

impl Drop for Evaluation<'_, '_> {
    fn drop(&mut self) {
        const STEPS_PER_OPERATOR: u64 = 3;
        self.unbind(0);
        if self.workspace.lasting.len() > MAX_LASTING {
            self.workspace.forget();
        }
        self.memory.effort += STEPS_PER_OPERATOR * self.work;
    }
}

impl<'e, 'p> Evaluation<'e, 'p> {
    pub fn new(
        (program, theory): (&'p Program, &'p Theory),
        (memory, arrays): (&'e mut Memory<'p>, &'e mut Arrays),
        oracle: &'e mut dyn Oracle,
        workspace: &'e mut Workspace,
        limits: Limits<'e>,
    ) -> Self {
        Evaluation {
            program,
            theory,
            memory,
            arrays,
            oracle,
            workspace,
            limits,
            work: 0,
            next_pause: PACE.min(limits.work),
            nesting: 0,
            is_positive: true,
            is_sceptical: true,
            is_bounding: false,
            passing: FxHashMap::default(),
            strangers: Vec::new(),
            witness: Vec::new(),
            changed: None,
            likely: Vec::new(),
        }
    }

    pub fn evaluate(&mut self, call: &Call) -> Outcome<Value> {
        self.note_likely(call);
        self.with_deep_calls(|this| this.enter(call))
    }

    fn note_likely(&mut self, call: &Call) {
        let small = |value: &Value| if let Value::Small(it) = *value { Some(it) } else { None };
        self.likely.clear();
        self.likely.extend(call.arguments.iter().filter_map(small));
    }

    #[inline]
    fn spend(&mut self, work: u64) -> Outcome<()> {
        self.work += work;
        if self.work < self.next_pause {
            return Ok(());
        } else if self.work >= self.limits.work {
            return Err(Stop::Exhausted);
        }
        self.next_pause = self.limits.work.min(self.work + PACE);
        if (self.limits.keep_going)() { Ok(()) } else { Err(Stop::Interrupted) }
    }

    fn bind(&mut self, binder: BinderId, value: Value) {
        let old = std::mem::replace(&mut self.workspace.values[binder], value);
        self.workspace.hidden.push((binder, old));
    }

    /// Undoes all bindings but the first `kept`.
    fn unbind(&mut self, kept: usize) {
        let Workspace { values, hidden, .. } = &mut *self.workspace;
        hidden.drain(kept..).rev().for_each(|(binder, value)| values[binder] = value);
    }

    /// Runs `work`, and then undoes its bindings.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let kept = self.workspace.hidden.len();
        let result = work(self);
        self.unbind(kept);
        result
    }

    fn truth(&mut self, formula: &'p Formula, states: &[When]) -> Outcome<Option<bool>> {
        Ok(self.value(formula, states)?.truth())
    }

    fn negation(&mut self, formula: &'p Formula, states: &[When]) -> Outcome<Option<bool>> {
        self.is_positive = !self.is_positive;
        let truth = self.truth(formula, states);
        self.is_positive = !self.is_positive;
        Ok(truth?.map(|truth| !truth))
    }

    fn value(&mut self, formula: &'p Formula, states: &[When]) -> Outcome<Value> {
        self.spend(1)?;
        if let Node::Variable(binder) = *formula.node {
            return Ok(self.workspace.values[binder].clone());
        } else if self.nesting >= MAX_NESTING {
            return Ok(Value::Unknown);
        }
        self.nesting += 1;
        let value = self.node(&formula.node, states);
        self.nesting -= 1;
        value
    }

    fn node(&mut self, node: &'p Node, states: &[When]) -> Outcome<Value> {
        Ok(match node {
            Node::Bool(truth) => Value::Bool(*truth),
            Node::Integer(number) => {
                i64::try_from(number).map_or_else(|_| number.clone().into(), Value::Small)
            }
            Node::Null => Value::Pointer(object::NULL, 0),
            Node::Static(id) => Value::Pointer(id.object(), 0),
            Node::Not(inner) => self.negation(inner, states)?.into(),
            Node::Binary(operator @ (Operator::And | Operator::Or | Operator::Implies), a, b) => {
                let decisive = Some(*operator != Operator::And);
                let left = match operator {
                    Operator::Implies => self.negation(a, states)?,
                    _ => self.truth(a, states)?,
                };
                let right = if left == decisive { left } else { self.truth(b, states)? };
                if right == decisive { right } else { left.and(right) }.into()
            }
            Node::Binary(operator, a, b) => {
                // A call comes last, since an operand that is unknown spares all its recursion.
                let is_swapped = matches!(*a.node, Node::Apply { .. });
                let (first, second) = if is_swapped { (b, a) } else { (a, b) };
                let first = self.value(first, states)?;
                if first == Value::Unknown {
                    return Ok(first);
                }
                let second = self.value(second, states)?;
                let (a, b) = if is_swapped { (&second, &first) } else { (&first, &second) };
                self.binary(*operator, a, b)?
            }
            Node::Ite(condition, then, otherwise) => match self.truth(condition, states)? {
                Some(truth) => self.value(if truth { then } else { otherwise }, states)?,
                None => Value::Unknown,
            },
            Node::Let(binder, value, body) => {
                let value = self.value(value, states)?;
                self.scoped(|this| {
                    this.bind(*binder, value);
                    this.value(body, states)
                })?
            }
            Node::Quantified(quantifier, binders, body) => {
                self.quantified(*quantifier, binders, body, states)?.into()
            }
            Node::Apply { function, labels, arguments } => {
                let call = self.call_of(*function, labels, arguments, states)?;
                self.apply(call)?
            }
            Node::Wrap { value, bits, is_signed } => {
                self.value(value, states)?.wrapped(*bits, *is_signed)
            }
            Node::Variable(_) | Node::Unmodelled(..) => Value::Unknown,
            _ => self.about_memory(node, states)?,
        })
    }

    #[inline(never)]
    fn binary(&mut self, operator: Operator, a: &Value, b: &Value) -> Outcome<Value> {
        use {Operator::*, Value::*};
        if let (Eq | Lt | Le, &Small(a), &Small(b)) = (operator, a, b) {
            self.workspace.compared = Some((a, b));
        }
        self.spend(a.weight() + b.weight())?;
        Ok(match (operator, a, b) {
            (_, Unknown, _) | (_, _, Unknown) => Unknown,
            (_, Linear(_), _) | (_, _, Linear(_)) => {
                linear::Linear::apply(operator, a, b).unwrap_or(Unknown)
            }
            (_, Stranger(..), _) | (_, _, Stranger(..)) => {
                self.with_stranger(operator, a, b).unwrap_or(Unknown)
            }
            (Eq, Array(..), Array(..)) => self.are_equal_arrays(a, b)?.into(),
            (Eq, &Pointer(a, at), &Pointer(b, offset)) => {
                Bool(at == offset && (a == b || a.max(b) < object::FIXED))
            }
            (Eq, ..) => Bool(a == b),
            (Advance, &Pointer(object, offset), &Small(bytes)) => {
                offset.checked_add(bytes).map_or(Unknown, |offset| Pointer(object, offset))
            }
            (Element, ..) => {
                let read = |(array, index)| self.arrays.read(array, index, self.oracle).ok();
                a.array().zip(b.code()).and_then(read).map_or(Unknown, Value::from_code)
            }
            _ => value::arithmetic(operator, a, b),
        })
    }

    fn are_equal_arrays(&mut self, a: &Value, b: &Value) -> Outcome<Option<bool>> {
        let (Some(a), Some(b)) = (a.array(), b.array()) else { return Ok(None) };
        let ((left, these), (right, those)) = (self.arrays.support(a), self.arrays.support(b));
        self.spend((left.len() + right.len()) as u64)?;
        for index in left.into_iter().chain(right).chain([0]) {
            match [a, b].map(|array| self.arrays.read(array, index, self.oracle)) {
                [Ok(a), Ok(b)] if a == b => {}
                [Ok(_), Ok(_)] => return Ok(Some(false)),
                _ => return Ok(None),
            }
        }
        let share_base = self.arrays.base(a) == self.arrays.base(b);
        Ok(if share_base { Some(true) } else { these.zip(those).map(|(a, b)| a == b) })
    }
}

fn state(states: &[When], label: Label) -> When {
    states.get(label.0 as usize).copied().unwrap_or(When::Unspecified)
}
