//! The register bytecode.
//!
//! Every variable, constant and temporary has a fixed place in one file of 64-bit registers, so a
//! call saves registers only where it may lead back to its own procedure. A value of up to 64 bits
//! is kept zero-extended. A wider one, or a pointer, takes two registers.

use std::ops::Range;

use quod_ir::{Action, BlockId, Exit, InputId, ProcedureId, Program, Relation, SpanId};
use quod_ir::{CheckId, Table, VariableId};
use quod_logic::{Kind, Sort};
use rustc_hash::FxHashSet;

pub(crate) type Register = u32;

/// It always holds zero.
pub(crate) const ZERO: Register = 0;

/// The two halves of a value. For a pointer, the offset and the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operand {
    pub low: Register,
    pub high: Register,
}

/// `to = a op b`, on operands of `64 - unused` bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Compute {
    pub to: Register,
    pub a: Register,
    pub b: Register,
    pub unused: u8,
}

/// A predicate of `a` and `b`, which must be as `expected`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Require {
    pub a: Register,
    pub b: Register,
    pub unused: u8,
    pub expected: bool,
}

/// A jump on a predicate of `a` and `b`. The targets index [`Code::blocks`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    pub a: Register,
    pub b: Register,
    pub then: u32,
    pub otherwise: u32,
    pub unused: u8,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
#[rustfmt::skip]
pub(crate) enum Op {
    Move { to: Register, from: Register },
    MovePair { to: Operand, from: Operand },
    Add(Compute), Sub(Compute), Mul(Compute),
    UDiv(Compute), SDiv(Compute), URem(Compute), SRem(Compute),
    And(Compute), Or(Compute), Xor(Compute),
    Shl(Compute), LShr(Compute), AShr(Compute),
    Eq(Compute), Ult(Compute), Slt(Compute),
    Concat(Compute),
    /// `b` holds the mask of the result.
    SignExtend(Compute),
    Select { to: Register, condition: Register, a: Register, b: Register },
    /// Indexes [`Code::general`].
    General(u32),
    /// Indexes [`Code::unbounded`].
    Unbounded(u32),
    Aside(Aside),
    RequireEq(Require), RequireUlt(Require), RequireSlt(Require),
    RequireAddOverflows(Require), RequireSubOverflows(Require), RequireMulOverflows(Require),
    Accessible { write: bool, pointer: Operand, size: Register },
    /// These three take 1, 2, 4 or 8 whole bytes.
    Written { bytes: u8, pointer: Operand },
    Load { bytes: u8, to: Register, pointer: Operand },
    Store { bytes: u8, pointer: Operand, value: Register },
    LoadPointer { to: Operand, pointer: Operand },
    StorePointer { pointer: Operand, value: Operand },
    Compare { relation: Relation, to: Register, left: Operand, right: Operand },
    Havoc { sort: Sort, to: Register, input: InputId },
    /// Any other statement, run from the IR. Its terms are at this range of [`Code::operands`].
    Statement { start: u32, end: u32 },
    /// Indexes [`Code::calls`].
    Call(u32),
    Goto(u32),
    IfEq(Branch), IfUlt(Branch), IfSlt(Branch),
    Return(Operand),
    Stop(Option<Operand>),
}

/// An operator that has no instruction of its own.
pub(crate) struct General {
    pub kind: Kind,
    pub sort: Sort,
    /// The sort of the last operand.
    pub from: Sort,
    pub to: Operand,
    pub operands: [Operand; 2],
}

/// An operator on unbounded integers or arrays.
pub(crate) struct Unbounded {
    pub kind: Kind,
    pub to: Operand,
    pub operands: [Operand; 3],
}

/// What annotations need done just before a statement or an exit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Aside {
    /// The preconditions are over.
    Seal,
    ForgetSnapshots,
    /// The loop with this invariant may be entered next.
    EnterLoop(CheckId),
}

pub(crate) struct CallSite {
    /// Where the call instruction is.
    pub at: u32,
    pub start: u32,
    /// The callee's variables.
    pub locals: Range<usize>,
    /// Each register of the parameters, and where its value comes from.
    pub arguments: Vec<(Register, Register)>,
    pub target: Option<Operand>,
    /// What the caller still needs, if the call may enter it again.
    pub saved: Vec<Register>,
}

#[derive(Clone, Copy)]
pub(crate) struct BlockCode {
    pub start: u32,
    /// Its statements, or more if their terms are long; at least 1.
    pub steps: u32,
    /// At least 1.
    pub statements: u32,
}

/// A statement, or with an index past the last statement, the block's exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub procedure: ProcedureId,
    pub block: BlockId,
    pub index: u32,
}

#[derive(Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    /// What each instruction was compiled from.
    pub places: Vec<Place>,
    /// The blocks of all procedures, one procedure after another.
    pub blocks: Vec<BlockCode>,
    pub first_block: Table<ProcedureId, u32>,
    pub general: Vec<General>,
    pub unbounded: Vec<Unbounded>,
    pub operands: Vec<Operand>,
    /// The variables that an execution can go on without.
    pub logical: FxHashSet<VariableId>,
    /// That of a caller's pointer whose type is not known.
    pub least_alignment: u32,
    pub calls: Vec<CallSite>,
    pub variables: Table<VariableId, Operand>,
    pub globals: Range<usize>,
    pub locals: Table<ProcedureId, Range<usize>>,
    /// The registers at the start: constants, and zeros.
    pub registers: Vec<u64>,
}

impl Operand {
    pub fn narrow(low: Register) -> Operand {
        Operand { low, high: ZERO }
    }

    #[inline(always)]
    pub fn read(self, registers: &[u64]) -> u128 {
        u128::from(registers[self.high as usize]) << 64 | u128::from(registers[self.low as usize])
    }

    /// A narrow value has no high bits, so this leaves [`ZERO`] as it is.
    #[inline(always)]
    pub fn write(self, registers: &mut [u64], value: u128) {
        registers[self.low as usize] = value as u64;
        registers[self.high as usize] = (value >> 64) as u64;
    }

    pub fn registers(self) -> impl Iterator<Item = Register> {
        [self.low, self.high].into_iter().filter(|&register| register != ZERO)
    }
}

pub(crate) fn is_narrow(sort: Sort) -> bool {
    !sort.is_pointer() && sort.width() <= 64
}

impl Place {
    /// `None` for an exit.
    pub fn action(self, program: &Program) -> Option<&Action> {
        let block = &program.procedures[self.procedure].blocks[self.block];
        block.statements.get(self.index as usize).map(|statement| &statement.action)
    }

    pub fn exit(self, program: &Program) -> Exit {
        program.procedures[self.procedure].blocks[self.block].exit
    }

    pub fn span(self, program: &Program) -> Option<SpanId> {
        let block = &program.procedures[self.procedure].blocks[self.block];
        block.statements.get(self.index as usize).map_or(block.span, |statement| statement.span)
    }
}

impl Code {
    pub fn starts_statement(&self, at: usize) -> bool {
        at == 0 || self.places[at] != self.places[at - 1]
    }
}
