//! The value of an expression in a state.

use quod_ir::{ByteState, FunctionId, Label, Operator, Type, object};

use super::Simulator;
use super::machine::Moment;
use super::memory::{Memory, Value, bytes_of};
use super::world::World;
use crate::candidates::expr::{Definition, Expr, Name, Op};

/// The operators that one evaluation may apply, and how deep its calls may nest.
const FUEL: u64 = 40_000;
const MAX_DEPTH: u32 = 48;

/// The memory that each label stands for.
pub type Memories<'a> = [&'a Memory; 4];

pub struct Evaluator<'a> {
    pub simulator: &'a Simulator<'a>,
    pub world: &'a World,
    /// By [`Time`](quod_ir::Time).
    moments: [&'a Moment; 3],
    pub names: Vec<(Name, Value)>,
    /// In a precondition, what is called valid becomes so.
    pub is_demanding: bool,
    /// While it is there, it collects the integers that are read.
    pub readings: Option<Vec<i128>>,
    pub work: u64,
    depth: u32,
}

impl Drop for Evaluator<'_> {
    fn drop(&mut self) {
        self.simulator.spend(self.work + 4);
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(simulator: &'a Simulator<'a>, world: &'a World, moments: [&'a Moment; 3]) -> Self {
        let names = Vec::new();
        Evaluator {
            simulator,
            world,
            moments,
            names,
            is_demanding: false,
            readings: None,
            work: 0,
            depth: 0,
        }
    }

    /// The labels are times.
    pub fn evaluate(&mut self, expr: &Expr) -> Value {
        let [here, pre, entry] = self.moments.map(|it| &*it.memory);
        self.value(expr, &[here, pre, entry, here])
    }

    pub fn is_exhausted(&self) -> bool {
        self.work > FUEL
    }

    pub fn int(&mut self, expr: &Expr, at: &Memories<'a>) -> Option<i128> {
        self.value(expr, at).int()
    }

    pub fn value(&mut self, expr: &Expr, at: &Memories<'a>) -> Value {
        self.work += 1;
        let operands = expr.operands();
        match *expr.op() {
            Op::Variable(variable, time, ty) => {
                self.moments[time as usize].get(self.simulator, variable).clone().read_as(ty)
            }
            Op::Name(name) => {
                self.names.iter().rfind(|it| it.0 == name).map_or(Value::Unknown, |it| it.1.clone())
            }
            Op::Sum(ref factors, constant) => self.sum(operands, factors, constant, at).into(),
            Op::Binary(operator) => self.binary(operator, &operands[0], &operands[1], at),
            Op::Load(label, ty) => self.load(&operands[0], label, ty, at).unwrap_or(Value::Unknown),
            Op::Bool(value) => Value::Int(value.into()),
            Op::Not => self.int(&operands[0], at).map(|it| it == 0).into(),
            Op::Ite => match self.int(&operands[0], at) {
                Some(condition) => self.value(&operands[if condition != 0 { 1 } else { 2 }], at),
                None => Value::Unknown,
            },
            Op::Quantified(quantifier, ref names) => {
                self.quantified(quantifier, names, &operands[1..], &operands[0], at).into()
            }
            Op::Apply(function, ref labels) => {
                let mut inner = *at;
                inner.iter_mut().zip(labels).for_each(|(it, label)| *it = at[label.0 as usize % 4]);
                let arguments: Vec<_> = operands.iter().map(|it| self.value(it, at)).collect();
                let numbers = || arguments.iter().map(Value::int).collect::<Option<Vec<_>>>();
                let Some(key) = labels.is_empty().then(numbers).flatten().map(|it| (function, it))
                else {
                    return self.apply(function, arguments, &inner);
                };
                let known = self.simulator.memo.borrow().get(&key).copied();
                let value = known.or_else(|| self.apply(function, arguments, &inner).int());
                self.simulator.memo.borrow_mut().extend(value.map(|it| (key, it)));
                value.into()
            }
            Op::Wrap(bits, is_signed) => {
                self.value(&operands[0], at).read_as(Type::Machine { bits, is_signed })
            }
            Op::Null => Value::Pointer(object::NULL, 0),
            Op::Static(id) => Value::Pointer(id.object(), 0),
            _ => self.of_memory(expr, at).unwrap_or(Value::Unknown),
        }
    }

    pub fn apply(
        &mut self,
        function: FunctionId,
        arguments: Vec<Value>,
        at: &Memories<'a>,
    ) -> Value {
        if self.depth == MAX_DEPTH || self.is_exhausted() {
            return Value::Unknown;
        }
        let outer = self.names.len();
        self.depth += 1;
        let value = match self.simulator.theory.definition(function) {
            Definition::Body(names, body) => {
                self.names.extend(names.iter().copied().zip(arguments));
                self.value(body, at)
            }
            Definition::Rules(rules) => {
                let mut values = rules.iter().filter_map(|rule| {
                    self.names.truncate(outer);
                    let mut pairs = rule.patterns.iter().zip(&arguments);
                    let fits =
                        pairs.all(|(pattern, value)| self.matches(pattern, value, outer, at));
                    (fits && self.int(&rule.guard, at) == Some(1))
                        .then(|| self.value(&rule.value, at))
                });
                values.find(|it| *it != Value::Unknown).unwrap_or(Value::Unknown)
            }
        };
        self.depth -= 1;
        self.names.truncate(outer);
        value
    }

    /// Binds a pattern's name, unless one of the names from `first` on has done so.
    fn matches(&mut self, pattern: &Expr, value: &Value, first: usize, at: &Memories<'a>) -> bool {
        let (name, step) = match (pattern.op(), pattern.operands()) {
            (Op::Sum(factors, step), [only]) if factors[0] == 1 => (only.op(), *step),
            (other, _) => (other, 0),
        };
        match *name {
            Op::Name(name) if self.names[first..].iter().all(|it| it.0 != name) => {
                let moved = value.int().map(|it| it.checked_sub(step).into());
                self.names.push((name, moved.unwrap_or_else(|| value.clone())));
                true
            }
            _ => self.value(pattern, at) == *value,
        }
    }

    fn sum(
        &mut self,
        terms: &[Expr],
        factors: &[i128],
        constant: i128,
        at: &Memories<'a>,
    ) -> Option<i128> {
        let (scale, small) = (&self.simulator.scale, self.world.small_size);
        let mut total = scale.shrunk(constant, small);
        for (term, &factor) in terms.iter().zip(factors) {
            total =
                total.checked_add(product(self.int(term, at)?, scale.shrunk(factor, small))?)?;
        }
        Some(total)
    }

    fn binary(&mut self, operator: Operator, a: &Expr, b: &Expr, at: &Memories<'a>) -> Value {
        use Operator::*;
        let left = self.value(a, at);
        if let And | Or | Implies = operator {
            let (left, deciding) =
                (left.truth().map(|it| it != (operator == Implies)), operator != And);
            let right = if left == Some(deciding) { left } else { self.value(b, at).truth() };
            return if right == Some(deciding) { right } else { left.and(right) }.into();
        }
        match (operator, left, self.value(b, at)) {
            (_, Value::Int(a), Value::Int(b)) => arithmetic(operator, a, b).into(),
            (Advance, Value::Pointer(object, offset), Value::Int(bytes)) => {
                let moved = i64::try_from(bytes).ok().and_then(|it| it.checked_add(offset));
                moved.map_or(Value::Unknown, |it| Value::Pointer(object, it))
            }
            (Element, Value::Array(array), Value::Int(index)) => {
                self.noted(self.world.read(&array, index as i64, Type::Integer))
            }
            (Eq, a @ Value::Pointer(..), b @ Value::Pointer(..)) => Some(a == b).into(),
            (Eq, Value::Array(a), Value::Array(b)) => {
                let read = |array, &index| self.world.read(array, index, Type::Integer);
                let mut indices = a.cells.keys().chain(b.cells.keys());
                Some(a.seed == b.seed && indices.all(|it| read(&a, it) == read(&b, it))).into()
            }
            _ => Value::Unknown,
        }
    }

    fn pointer(&mut self, expr: &Expr, at: &Memories<'a>) -> Option<(u32, i64)> {
        if let Value::Pointer(object, offset) = self.value(expr, at) {
            Some((object, offset))
        } else {
            None
        }
    }

    /// The object and the bytes of a pointer and a size.
    pub fn range(
        &mut self,
        pair: &[Expr],
        at: &Memories<'a>,
    ) -> Option<(u32, std::ops::Range<i64>)> {
        let ((object, start), size) = (self.pointer(&pair[0], at)?, self.int(&pair[1], at)?);
        Some((object, start..start.checked_add(size.try_into().ok()?)?))
    }

    fn load(&mut self, pointer: &Expr, label: Label, ty: Type, at: &Memories<'a>) -> Option<Value> {
        let ((object, offset), memory) = (self.pointer(pointer, at)?, at[label.0 as usize % 4]);
        let end = offset.checked_add(bytes_of(ty, self.simulator.program.pointer_width))?;
        self.work += 3;
        (self.is_demanding || self.world.is_valid(memory, object, offset..end))
            .then(|| self.noted(self.world.load(memory, object, offset, ty).read_as(ty)))
    }

    fn noted(&mut self, value: Value) -> Value {
        if let Some(readings) = &mut self.readings {
            readings.extend(value.int());
        }
        value
    }

    fn of_memory(&mut self, expr: &Expr, at: &Memories<'a>) -> Option<Value> {
        let operands = expr.operands();
        let truth = match *expr.op() {
            Op::Base => return Some(Value::Pointer(self.pointer(&operands[0], at)?.0, 0)),
            Op::Offset => return Some(Value::Int(self.pointer(&operands[0], at)?.1.into())),
            Op::Distance(size) => {
                let (to, from) = (self.pointer(&operands[0], at)?, self.pointer(&operands[1], at)?);
                return Some(Value::Int((i128::from(to.1) - i128::from(from.1)) / size));
            }
            Op::Bytes(state, label) => {
                let ((object, bytes), memory) =
                    (self.range(operands, at)?, at[label.0 as usize % 4]);
                if self.is_demanding {
                    self.world.demand(object, bytes.clone());
                }
                let is_written = memory.get(&object).is_none_or(|it| it.has_written(bytes.start));
                bytes.is_empty()
                    || (self.world.is_valid(memory, object, bytes)
                        && (is_written || state != ByteState::Written))
            }
            Op::Separated => {
                let ((p, a), (q, b)) = (self.range(operands, at)?, self.range(&operands[2..], at)?);
                p != q || a.is_empty() || b.is_empty() || a.end <= b.start || b.end <= a.start
            }
            Op::Unchanged(since, until) => {
                let regions: Option<Vec<_>> =
                    operands.chunks(2).map(|it| self.range(it, at)).collect();
                let (regions, [since, until]) =
                    (regions?, [since, until].map(|it| at[it.0 as usize % 4]));
                self.world.changes(since, until).iter().all(|(object, offset)| {
                    regions.iter().any(|it| it.0 == *object && it.1.contains(offset))
                })
            }
            _ => return None,
        };
        Some(Some(truth).into())
    }
}

/// Most numbers are small, and the checked product of two `i128`s is slow.
#[inline]
fn product(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

pub fn arithmetic(operator: Operator, a: i128, b: i128) -> Option<i128> {
    use Operator::*;
    match operator {
        Eq => Some((a == b).into()),
        Lt => Some((a < b).into()),
        Le => Some((a <= b).into()),
        Add => a.checked_add(b),
        Sub => a.checked_sub(b),
        Mul => product(a, b),
        Div => a.checked_div(b),
        Rem => a.checked_rem(b),
        BitAnd => Some(a & b),
        BitOr => Some(a | b),
        BitXor => Some(a ^ b),
        Shl => product(a, 2_i128.checked_pow(b.try_into().ok()?)?),
        Shr => a.checked_shr(b.try_into().ok()?),
        And | Or | Implies | Advance | Element => None,
    }
}
