//! The `__atomic_*` and `__sync_*` builtins, as the plain accesses that they are in one thread.

use crate::Span;
use crate::parse::{Parser, Result};
use crate::tree::*;
use crate::types::*;

/// The first argument points to the object. What follows the operands is a memory order or a hint.
#[derive(Clone, Copy)]
pub(crate) enum Atomic {
    Fence,
    /// In these four, an `indirect` form passes each value by a pointer.
    Load {
        indirect: bool,
    },
    Store {
        indirect: bool,
    },
    Exchange {
        indirect: bool,
    },
    CompareExchange {
        indirect: bool,
    },
    CompareAndSwap {
        gives_old: bool,
    },
    Update {
        op: BinaryOp,
        is_negated: bool,
        gives_old: bool,
    },
    /// These two work on one byte.
    TestAndSet,
    Clear,
    Release,
    Other,
}

impl Atomic {
    /// `operation` is the name without its prefix.
    pub fn named(operation: &str) -> Self {
        let indirect = !operation.ends_with("_n");
        match operation.strip_suffix("_n").unwrap_or(operation) {
            "thread_fence" | "signal_fence" | "synchronize" => Self::Fence,
            "load" => Self::Load { indirect },
            "store" => Self::Store { indirect },
            "exchange" => Self::Exchange { indirect },
            "lock_test_and_set" => Self::Exchange { indirect: false },
            "compare_exchange" => Self::CompareExchange { indirect },
            "bool_compare_and_swap" => Self::CompareAndSwap { gives_old: false },
            "val_compare_and_swap" => Self::CompareAndSwap { gives_old: true },
            "test_and_set" => Self::TestAndSet,
            "clear" => Self::Clear,
            "lock_release" => Self::Release,
            name => Self::update(name).unwrap_or(Self::Other),
        }
    }

    fn update(name: &str) -> Option<Self> {
        let before = name.strip_prefix("fetch_and_").or_else(|| name.strip_prefix("fetch_"));
        let word = (before.or_else(|| name.strip_suffix("_and_fetch")))
            .or_else(|| name.strip_suffix("_fetch"))?;
        let op = match word {
            "add" => BinaryOp::Add,
            "sub" => BinaryOp::Sub,
            "and" | "nand" => BinaryOp::BitAnd,
            "or" => BinaryOp::BitOr,
            "xor" => BinaryOp::BitXor,
            _ => return None,
        };
        Some(Self::Update { op, is_negated: word == "nand", gives_old: before.is_some() })
    }

    /// How many arguments are the object's address and operands.
    fn operands(self) -> usize {
        match self {
            Self::Fence | Self::Other => 0,
            Self::Load { indirect } => 1 + usize::from(indirect),
            Self::TestAndSet | Self::Clear | Self::Release => 1,
            Self::Store { .. } | Self::Update { .. } => 2,
            Self::Exchange { indirect } => 2 + usize::from(indirect),
            Self::CompareExchange { .. } | Self::CompareAndSwap { .. } => 3,
        }
    }

    /// `None` if it is that of the object.
    fn result(self) -> Option<TypeId> {
        match self {
            Self::Load { indirect: true } | Self::Exchange { indirect: true } => Some(TypeId::VOID),
            Self::Fence | Self::Store { .. } | Self::Clear | Self::Release => Some(TypeId::VOID),
            Self::CompareExchange { .. } | Self::CompareAndSwap { gives_old: false } => {
                Some(TypeId::BOOL)
            }
            Self::TestAndSet => Some(TypeId::BOOL),
            _ => None,
        }
    }
}

impl Parser<'_> {
    /// `arguments` are values.
    pub fn atomic(&mut self, atomic: Atomic, arguments: Vec<ExprId>, span: Span) -> Result<ExprId> {
        if arguments.len() < atomic.operands() {
            return Err(self.error(span, "this builtin has the wrong number of arguments"));
        }
        let types = &self.program.types;
        let object = match atomic {
            Atomic::Fence | Atomic::TestAndSet | Atomic::Clear => Some(TypeId::int(IntKind::UChar)),
            Atomic::Other => None,
            _ => types.pointee(self.program[arguments[0]].ty),
        };
        let object = object
            .filter(|&ty| types.is_integer(ty) || types.is_pointer(ty))
            .map(|ty| types.unqualified(ty));
        let result = atomic.result().or(object).unwrap_or(TypeId::INT);
        let Some(ty) = object.filter(|&ty| types.size_of(ty) <= Some(8)) else {
            let kind = ExprKind::Unsupported { what: "an atomic operation", operands: arguments };
            return Ok(self.add(kind, result, span));
        };
        let (operands, hints) = arguments.split_at(atomic.operands());
        let mut bindings: Vec<_> =
            operands.iter().map(|&operand| self.bind("(operand)", operand)).collect();
        let mut value = self.atomic_steps(atomic, ty, &mut bindings, span)?;
        value = self.convert(value, result);
        for &hint in hints {
            if !self.program.is_constant(hint) {
                value = self.add(ExprKind::Comma(hint, value), result, span);
            }
        }
        Ok(self.after_bindings(bindings, value))
    }

    /// The operation on an object of type `ty`. `bindings` start as its operands.
    fn atomic_steps(
        &mut self,
        atomic: Atomic,
        ty: TypeId,
        bindings: &mut Vec<Binding>,
        span: Span,
    ) -> Result<ExprId> {
        let operands = bindings.clone();
        // The place that an operand points to; or, if it is not `indirect`, its value.
        let operand = |this: &mut Self, index: usize, indirect: bool| {
            let value = this.bound(operands[index], span)?;
            if !indirect {
                return this.cast(value, ty, span);
            }
            let pointer = this.program.types.pointer_to(ty);
            let pointer = this.cast(value, pointer, span)?;
            this.dereference(pointer, span)
        };
        let store = |this: &mut Self, index: usize, value: ExprId| {
            let place = operand(this, index, true)?;
            let value = this.cast(value, ty, span)?;
            this.assign(place, value, span)
        };
        let number = |this: &mut Self, value| this.integer(value, TypeId::INT, span);
        match atomic {
            Atomic::Fence | Atomic::Other => return Ok(number(self, 0)),
            Atomic::Clear | Atomic::Release => {
                let zero = number(self, 0);
                return store(self, 0, zero);
            }
            Atomic::Store { indirect } => {
                let new = operand(self, 1, indirect)?;
                return store(self, 0, new);
            }
            _ => {}
        }
        let old = operand(self, 0, true)?;
        let old = self.value(old)?;
        let binding = self.bind("(old value)", old);
        bindings.push(binding);
        let old = self.bound(binding, span)?;
        let then = |this: &mut Self, first, second: ExprId| {
            this.add(ExprKind::Comma(first, second), this.program[second].ty, span)
        };
        Ok(match atomic {
            Atomic::Load { indirect: true } => store(self, 1, old)?,
            Atomic::Exchange { indirect } => {
                let new = operand(self, 1, indirect)?;
                let stored = store(self, 0, new)?;
                let result = if indirect { store(self, 2, old)? } else { old };
                then(self, stored, result)
            }
            Atomic::TestAndSet => {
                let one = number(self, 1);
                let stored = store(self, 0, one)?;
                then(self, stored, old)
            }
            Atomic::CompareExchange { .. } | Atomic::CompareAndSwap { .. } => {
                let updates_expected = matches!(atomic, Atomic::CompareExchange { .. });
                let indirect = matches!(atomic, Atomic::CompareExchange { indirect: true });
                let (expected, new) =
                    (operand(self, 1, updates_expected)?, operand(self, 2, indirect)?);
                let is_expected = self.binary(BinaryOp::Eq, old, expected, span)?;
                let (stored, one, mut failure) =
                    (store(self, 0, new)?, number(self, 1), number(self, 0));
                if updates_expected {
                    let updated = store(self, 1, old)?;
                    failure = then(self, updated, failure);
                }
                let success = then(self, stored, one);
                let outcome = self.choice(is_expected, Some(success), failure, span)?;
                match atomic {
                    Atomic::CompareAndSwap { gives_old: true } => then(self, outcome, old),
                    _ => outcome,
                }
            }
            Atomic::Update { op, is_negated, gives_old } => {
                let step = self.bound(operands[1], span)?;
                let mut new = self.wrapping(op, old, step, span)?;
                if is_negated {
                    new = self.arithmetic_unary(Some(UnaryOp::Complement), new, span)?;
                }
                let stored = store(self, 0, new)?;
                if gives_old { then(self, stored, old) } else { stored }
            }
            _ => old,
        })
    }

    fn bound(&mut self, binding: Binding, span: Span) -> Result<ExprId> {
        let variable =
            self.add(ExprKind::Symbol(binding.symbol), self.program[binding.value].ty, span);
        self.value(variable)
    }

    /// `old op step` with no overflow. A pointer moves by bytes.
    fn wrapping(&mut self, op: BinaryOp, old: ExprId, step: ExprId, span: Span) -> Result<ExprId> {
        let (ty, types) = (self.program[old].ty, &mut self.program.types);
        let is_wide = types.size_of(ty) == Some(8);
        let unsigned = TypeId::int(if is_wide { IntKind::ULongLong } else { IntKind::UInt });
        let (left, right) =
            match types.is_pointer(ty) && matches!(op, BinaryOp::Add | BinaryOp::Sub) {
                true => (types.pointer_to(TypeId::CHAR), TypeId::int(IntKind::Long)),
                false => (unsigned, unsigned),
            };
        let (old, step) = (self.cast(old, left, span)?, self.cast(step, right, span)?);
        self.binary(op, old, step, span)
    }
}
