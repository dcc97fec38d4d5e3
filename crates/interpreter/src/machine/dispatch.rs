//! The loop that runs bytecode.

use quod_logic::{Kind, apply_binary, apply_unary};

use super::{Ending, Frame, MAX_DEPTH, MAX_SAVED, Machine, SLICE, unbounded};
use crate::code::{Aside, General, Op};
use crate::memory::{Pointer, Refusal};
use crate::{Doubt, Oracle};

/// Why the inner loop was left. Unless it is paused, `at` is the instruction that left it.
enum Exit {
    Paused,
    Refused(Refusal),
    Stopped(Option<i32>),
    /// An [`Op::Statement`] is to be run.
    Statement(u32, u32),
    /// This stack object must end before the return can go ahead.
    Release(u32),
    Aside(Aside),
}

#[inline(always)]
fn ones(unused: u8) -> u64 {
    u64::MAX >> unused
}

/// The value moved to the top of the word, where the machine's own sign and overflow apply.
#[inline(always)]
fn raised(value: u64, unused: u8) -> i64 {
    (value << unused) as i64
}

#[inline(always)]
fn extended(value: u64, unused: u8) -> i64 {
    raised(value, unused) >> unused
}

#[inline(never)]
fn compute_general(general: &General, registers: &mut [u64]) {
    let [a, b] = general.operands.map(|operand| operand.read(registers));
    let value = match general.kind {
        Kind::Unary(op, _) => apply_unary(op, general.from, general.sort, a),
        Kind::Binary(op, ..) => apply_binary(op, general.from.width(), a, b),
        _ => unreachable!("other terms have instructions of their own"),
    };
    general.to.write(registers, value);
}

impl Machine<'_> {
    pub(super) fn run<const STEPPING: bool>(
        &mut self,
        oracle: &mut dyn Oracle,
        mut until: u64,
    ) -> Option<Ending> {
        let effort_limit = self.memory.effort + SLICE;
        loop {
            match self.dispatch::<STEPPING>(oracle, until, effort_limit) {
                Exit::Paused => return None,
                Exit::Refused(refusal) => return Some(self.ending(refusal, oracle)),
                Exit::Stopped(status) => return Some(Ending::Stopped(status)),
                Exit::Release(object) => self.release(object),
                Exit::Aside(aside) => match self.aside(aside, oracle) {
                    Ok(()) => self.at += 1,
                    Err(refusal) => return Some(self.ending(refusal, oracle)),
                },
                Exit::Statement(start, end) => {
                    if let Err(refusal) = self.statement(start as usize..end as usize, oracle) {
                        return Some(self.ending(refusal, oracle));
                    }
                    self.at += 1;
                    if STEPPING {
                        return None;
                    } else if self.memory.effort > effort_limit {
                        until = 0;
                    }
                }
            }
        }
    }

    fn dispatch<const STEPPING: bool>(
        &mut self,
        oracle: &mut dyn Oracle,
        mut until: u64,
        effort_limit: u64,
    ) -> Exit {
        let (code, memory) = (self.code, &mut self.memory);
        let (ops, registers) = (&code.ops[..], &mut self.registers[..]);
        let (mut at, mut steps) = (self.at, self.steps);
        let exit = 'run: loop {
            macro_rules! r {
                ($register:expr) => {
                    registers[$register as usize]
                };
            }
            macro_rules! pointer {
                ($operand:expr) => {
                    Pointer { object: r![$operand.high] as u32, offset: r![$operand.low] }
                };
            }
            macro_rules! attempt {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(error) => break 'run Exit::Refused(error.into()),
                    }
                };
            }
            macro_rules! compute {
                ($op:ident, |$a:ident, $b:ident| $value:expr) => {{
                    let ($a, $b) = (r![$op.a], r![$op.b]);
                    r![$op.to] = $value;
                }};
            }
            macro_rules! require {
                ($op:ident, |$a:ident, $b:ident| $holds:expr) => {{
                    let ($a, $b) = (r![$op.a], r![$op.b]);
                    if ($holds) != $op.expected {
                        break 'run Exit::Refused(Refusal::Violated);
                    }
                }};
            }
            macro_rules! enter {
                ($block:expr) => {{
                    let index = $block as usize;
                    let block = code.blocks[index];
                    self.visits[index] = self.visits[index].wrapping_add(1);
                    self.statements += u64::from(block.statements);
                    let is_due = STEPPING || steps >= until;
                    (at, steps) = (block.start as usize, steps + u64::from(block.steps));
                    if is_due {
                        break 'run Exit::Paused;
                    }
                    continue 'run;
                }};
            }
            macro_rules! branch {
                ($op:ident, |$a:ident, $b:ident| $holds:expr) => {{
                    let ($a, $b) = (r![$op.a], r![$op.b]);
                    if $holds { enter!($op.then) } else { enter!($op.otherwise) }
                }};
            }
            match &ops[at] {
                &Op::Move { to, from } => r![to] = r![from],
                &Op::MovePair { to, from } => to.write(registers, from.read(registers)),
                Op::Add(op) => compute!(op, |a, b| a.wrapping_add(b) & ones(op.unused)),
                Op::Sub(op) => compute!(op, |a, b| a.wrapping_sub(b) & ones(op.unused)),
                Op::Mul(op) => compute!(op, |a, b| a.wrapping_mul(b) & ones(op.unused)),
                Op::UDiv(op) => compute!(op, |a, b| a.checked_div(b).unwrap_or(ones(op.unused))),
                Op::URem(op) => compute!(op, |a, b| a.checked_rem(b).unwrap_or(a)),
                Op::SDiv(op) => compute!(op, |a, b| {
                    let quotient = match (extended(a, op.unused), extended(b, op.unused)) {
                        (..0, 0) => 1,
                        (_, 0) => -1,
                        (a, b) => a.wrapping_div(b),
                    };
                    quotient as u64 & ones(op.unused)
                }),
                Op::SRem(op) => compute!(op, |a, b| match extended(b, op.unused) {
                    0 => a,
                    b => extended(a, op.unused).wrapping_rem(b) as u64 & ones(op.unused),
                }),
                Op::And(op) => compute!(op, |a, b| a & b),
                Op::Or(op) => compute!(op, |a, b| a | b),
                Op::Xor(op) => compute!(op, |a, b| a ^ b),
                Op::Shl(op) => {
                    compute!(op, |a, b| if b < 64 { a << b & ones(op.unused) } else { 0 })
                }
                Op::LShr(op) => compute!(op, |a, b| if b < 64 { a >> b } else { 0 }),
                Op::AShr(op) => {
                    compute!(op, |a, b| (extended(a, op.unused) >> b.min(63)) as u64
                        & ones(op.unused))
                }
                Op::Eq(op) => compute!(op, |a, b| (a == b).into()),
                Op::Ult(op) => compute!(op, |a, b| (a < b).into()),
                Op::Slt(op) => {
                    compute!(op, |a, b| (raised(a, op.unused) < raised(b, op.unused)).into())
                }
                Op::Concat(op) => compute!(op, |a, b| a << (64 - op.unused) | b),
                Op::SignExtend(op) => compute!(op, |a, b| extended(a, op.unused) as u64 & b),
                &Op::Select { to, condition, a, b } => {
                    r![to] = r![if r![condition] != 0 { a } else { b }]
                }
                &Op::General(index) => compute_general(&code.general[index as usize], registers),
                &Op::Unbounded(index) => {
                    let op = &code.unbounded[index as usize];
                    let state = (&mut self.arrays, &mut self.allowance);
                    memory.effort += attempt!(unbounded::compute(op, registers, state, oracle));
                    if memory.effort > effort_limit {
                        until = 0;
                    }
                }
                &Op::Aside(aside) => break Exit::Aside(aside),
                Op::RequireEq(op) => require!(op, |a, b| a == b),
                Op::RequireUlt(op) => require!(op, |a, b| a < b),
                Op::RequireSlt(op) => {
                    require!(op, |a, b| raised(a, op.unused) < raised(b, op.unused))
                }
                Op::RequireAddOverflows(op) => {
                    require!(op, |a, b| raised(a, op.unused)
                        .overflowing_add(raised(b, op.unused))
                        .1)
                }
                Op::RequireSubOverflows(op) => {
                    require!(op, |a, b| raised(a, op.unused)
                        .overflowing_sub(raised(b, op.unused))
                        .1)
                }
                Op::RequireMulOverflows(op) => {
                    require!(op, |a, b| raised(a, op.unused)
                        .overflowing_mul(extended(b, op.unused))
                        .1)
                }
                &Op::Accessible { write, pointer, size } => {
                    attempt!(memory.accessible(pointer!(pointer), r![size], write))
                }
                &Op::Written { bytes, pointer } => {
                    if !attempt!(memory.is_word_written(pointer!(pointer), bytes)) {
                        break Exit::Refused(Refusal::Violated);
                    }
                }
                &Op::Load { bytes, to, pointer } => {
                    r![to] = attempt!(memory.load_word(pointer!(pointer), bytes, oracle))
                }
                &Op::Store { bytes, pointer, value } => {
                    attempt!(memory.store_word(pointer!(pointer), bytes, r![value]))
                }
                &Op::LoadPointer { to, pointer } => {
                    let value = attempt!(memory.load_pointer(pointer!(pointer), oracle));
                    to.write(registers, value.into())
                }
                &Op::StorePointer { pointer, value } => {
                    attempt!(memory.store_pointer(pointer!(pointer), pointer!(value)))
                }
                &Op::Compare { relation, to, left, right } => {
                    r![to] =
                        attempt!(memory.compare(relation, pointer!(left), pointer!(right), oracle))
                }
                &Op::Havoc { sort, to, input } => {
                    let value = sort.truncate(oracle.input(input, sort));
                    if let Some(history) = &mut self.history {
                        history.inputs.push(quod_ledger::InputValue { input, sort, value });
                    }
                    r![to] = value as u64;
                }
                &Op::Statement { start, end } => break Exit::Statement(start, end),
                &Op::Call(index) => {
                    if self.frames.len() >= MAX_DEPTH || self.saved.len() >= MAX_SAVED {
                        break Exit::Refused(Doubt::TooDeep.into());
                    }
                    let site = &code.calls[index as usize];
                    self.frames
                        .push(Frame { site: index, first_object: memory.objects.len() as u32 });
                    self.saved.extend(site.saved.iter().map(|&register| r![register]));
                    // In a recursive call, the arguments are read from the callee's own registers.
                    self.arguments.clear();
                    self.arguments.extend(site.arguments.iter().map(|&(_, from)| r![from]));
                    registers[site.locals.clone()].fill(0);
                    for (&(to, _), &value) in site.arguments.iter().zip(&self.arguments) {
                        r![to] = value;
                    }
                    enter!(site.start)
                }
                &Op::Return(value) => {
                    let Some(&frame) = self.frames.last() else { break Exit::Stopped(Some(0)) };
                    if let Some(object) = memory.newest_stack_object(frame.first_object) {
                        break Exit::Release(object);
                    }
                    self.frames.pop();
                    let (site, value) = (&code.calls[frame.site as usize], value.read(registers));
                    let kept = self.saved.len() - site.saved.len();
                    for (&register, &value) in site.saved.iter().zip(&self.saved[kept..]) {
                        r![register] = value;
                    }
                    self.saved.truncate(kept);
                    if let Some(target) = site.target {
                        target.write(registers, value);
                    }
                    at = site.at as usize;
                }
                &Op::Goto(block) => enter!(block),
                Op::IfEq(op) => branch!(op, |a, b| a == b),
                Op::IfUlt(op) => branch!(op, |a, b| a < b),
                Op::IfSlt(op) => branch!(op, |a, b| raised(a, op.unused) < raised(b, op.unused)),
                &Op::Stop(status) => {
                    break Exit::Stopped(status.map(|status| r![status.low] as i32));
                }
            }
            at += 1;
            if STEPPING && code.starts_statement(at) {
                break Exit::Paused;
            }
        };
        (self.at, self.steps) = (at, steps);
        exit
    }
}
