//! The choices of an execution: small inputs, and effects that a callee's contract may allow.

use std::rc::Rc;

use fastrand::Rng;
use quod_ir::{Action, Applied, Node, ProcedureId, Program, Representation, Type, VariableId};
use quod_logic::{Kind, Sort, signed};

use super::Simulator;
use super::machine::Machine;
use super::memory::{Object, Value};
use super::world::FIRST_CALLERS;
use crate::candidates::expr::{Definition, Op};

/// The most cells that a callee's frame, or its result, may have.
const MAX_CELLS: i64 = 64;
const MAX_ARGUMENT: i128 = 13;
const MAX_CONSTANTS: usize = 64;

/// The size in bytes that memory is most often accessed in, and the small constants.
pub fn survey(program: &Program, procedures: &[ProcedureId]) -> (i64, Vec<i128>) {
    let (mut counts, mut constants) = ([0_u32; 9], Vec::new());
    let mut count = |bytes: u32| counts[bytes.min(8) as usize] += 1;
    for block in procedures.iter().flat_map(|&it| program.procedures[it].blocks.values()) {
        let mut terms: Vec<_> = block.exit.term().into_iter().collect();
        for statement in &block.statements {
            match statement.action {
                Action::Load { access, .. } => count(access.bytes()),
                Action::Store { access, value, .. } => {
                    count(access.bytes());
                    terms.push(value);
                }
                _ => {}
            }
        }
        let (mut seen, table) = (0, &program.terms);
        while let Some(term) = terms.pop().filter(|_| seen < MAX_CONSTANTS) {
            seen += 1;
            match table.kind(term) {
                Kind::Const(bits) => constants.push(signed(bits, table.sort(term).width())),
                kind => terms.extend(kind.operands()),
            }
        }
    }
    for function in program.specification.logic.functions.values() {
        for formula in function.meaning.formulas() {
            formula.walk(&mut |part| match &*part.node {
                Node::Integer(number) => constants.extend(i128::try_from(number).ok()),
                Node::Load { access, .. } => count(access.bytes()),
                _ => {}
            });
        }
    }
    constants.retain(|it| it.unsigned_abs() < 1 << 24);
    constants.sort_unstable_by_key(|it| (it.abs(), *it));
    constants.dedup();
    constants.truncate(MAX_CONSTANTS);
    ([1, 2, 8, 4].into_iter().max_by_key(|&it| counts[it as usize]).unwrap_or(4), constants)
}

impl Machine {
    /// A number that may do for a length, an index or an element.
    pub fn small_number(&self, simulator: &Simulator<'_>, rng: &mut Rng) -> i128 {
        match rng.u32(..20) {
            0..=6 => self.world.length.into(),
            7..=13 => rng.i128(0..=8),
            14..=17 => self.world.datum(rng.u64(..)),
            18 => rng.i128(-3..=12),
            _ => {
                let constant = rng.choice(&simulator.constants).copied().unwrap_or(0);
                simulator.scale.shrunk(constant, self.world.small_size)
            }
        }
    }

    pub(super) fn choose(
        &self,
        simulator: &Simulator<'_>,
        variable: VariableId,
        rng: &mut Rng,
    ) -> Value {
        match simulator.program.variables[variable].sort {
            Sort::Bool => Value::Int(rng.bool().into()),
            sort @ (Sort::Int | Sort::Bits(_)) => {
                let mut number = self.small_number(simulator, rng);
                if simulator.program.variables[variable].shown == Some(Representation::Unsigned) {
                    number = number.abs();
                }
                // An argument may be the length of a range that no loop runs through.
                if self.call.depth == 0 && !simulator.is_bold.get() {
                    number %= MAX_ARGUMENT;
                }
                Value::Int(sort.truncate(number as u128) as i128)
            }
            Sort::Array => Value::Array(Rc::new(Object::new(rng.u64(..), None, true))),
            Sort::Pointer(_) if self.world.has_aliases => {
                let align = simulator.program.specification.pointer_alignment.get(&variable);
                let (align, length) = (align.copied().unwrap_or(1), self.world.length);
                let index = [0, 0, length, rng.i64(0..=8)][rng.usize(..4)];
                Value::Pointer(FIRST_CALLERS + align, index * i64::from(align))
            }
            Sort::Pointer(_) => Value::Pointer(FIRST_CALLERS | rng.u32(..), 0),
        }
    }

    /// The fields of a structure that a callee returns are as likely to be indices as data.
    pub(super) fn scramble_result(
        &mut self,
        simulator: &Simulator<'_>,
        object: u32,
        rng: &mut Rng,
    ) {
        let (word, size) = (simulator.word_size, self.object_mut(object).size.unwrap_or(0));
        for nth in 0..(size / word).min(MAX_CELLS) {
            let value = Value::Int(self.small_number(simulator, rng));
            self.object_mut(object).cells.insert(nth * word, (word as u8, value));
        }
    }

    /// Does to the frame's cells what functions on arrays tend to do.
    pub(super) fn overwrite(
        &mut self,
        simulator: &Simulator<'_>,
        frame: &Applied,
        rng: &mut Rng,
    ) -> Option<()> {
        let Definition::Body(names, body) = simulator.theory.definition(frame.function) else {
            return None;
        };
        matches!(body.op(), Op::Unchanged(..)).then_some(())?;
        let (arguments, memory) = (self.arguments(simulator, frame), self.now.memory.clone());
        let mut evaluator = self.evaluator(simulator);
        evaluator.names.extend(names.iter().copied().zip(arguments));
        let mut cells = Vec::new();
        for pair in body.operands().chunks(2) {
            let (object, bytes) = evaluator.range(pair, &[&*memory; 4])?;
            let factors = pair[1].linear().0.into_iter().map(|it| it.1 as i64);
            let size = factors.fold(bytes.end - bytes.start, num_integer::gcd);
            let size = num_integer::gcd(size, simulator.word_size);
            (bytes.end - bytes.start <= size * MAX_CELLS).then_some(())?;
            let ty = Type::Machine { bits: 8 * size as u8, is_signed: true };
            cells.extend(bytes.step_by(size as usize).map(|offset| (object, offset, ty)));
        }
        drop(evaluator);
        let load = |object, offset, ty| self.world.load(&memory, object, offset, ty).read_as(ty);
        let mut values: Vec<_> =
            cells.iter().map(|&(object, offset, ty)| load(object, offset, ty)).collect();
        let &(_, first, ty) = match cells.first() {
            Some(cell) => cell,
            None => return Some(()),
        };
        let near = self.nearby_value(rng);
        match (rng.u32(..12), near) {
            (0, _) => values.reverse(),
            (1, _) => values.sort_by_key(Value::int),
            (2 | 3, _) => {
                values.sort_by_key(|it| std::cmp::Reverse(it.int()));
                values.rotate_left(rng.usize(..2));
            }
            (4, _) => values.rotate_left(rng.usize(..cells.len())),
            (5, _) => values.swap(rng.usize(..cells.len()), rng.usize(..cells.len())),
            (6 | 7, _) => rng.shuffle(&mut values),
            (8..=10, Value::Pointer(object, start)) => {
                let source =
                    |it: &(u32, i64, Type)| load(object, start.wrapping_add(it.1 - first), ty);
                values = cells.iter().map(source).collect();
            }
            (8..=10, value @ Value::Int(_)) => values.fill(value),
            _ => values.fill_with(|| Value::Int(self.small_number(simulator, rng))),
        }
        simulator.spend(10 * cells.len() as u64);
        for ((object, offset, ty), value) in cells.into_iter().zip(values) {
            self.store(simulator, (object, offset), ty, value);
        }
        Some(())
    }
}
