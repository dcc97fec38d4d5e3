//! Terms to bytecode. A value is reused within a block until a variable that it reads changes.

use quod_ir::VariableId;
use quod_logic::{BinaryOp, Kind, Sort, Term, UnaryOp, mask};

use super::Compiler;
use crate::code::*;

/// Past this many values at hand, all are forgotten, so that compiling stays linear.
const MAX_COMPUTED: usize = 96;

fn hashed(variable: VariableId) -> u64 {
    1 << (variable.0 % 64)
}

impl Compiler<'_> {
    pub(super) fn term(&mut self, root: Term) -> Operand {
        let done = |compiler: &Self, term| compiler.computed.contains_key(&term);
        self.program.terms.post_order(root, self, done, |compiler, term| {
            let reads = match compiler.program.terms.kind(term) {
                Kind::Symbol(symbol) => hashed(symbol.into()),
                kind => kind.operands().fold(0, |reads, part| reads | compiler.computed[&part].1),
            };
            let operand = compiler.node(term);
            compiler.computed.insert(term, (operand, reads));
        });
        self.computed[&root].0
    }

    /// Ends a statement, which may have written a variable.
    pub(super) fn forget(&mut self, written: Option<VariableId>) {
        if self.computed.len() > MAX_COMPUTED {
            self.forget_all();
        } else if let Some(variable) = written {
            self.computed.retain(|_, (_, reads)| *reads & hashed(variable) == 0);
        }
    }

    pub(super) fn forget_all(&mut self) {
        self.computed.clear();
        self.computed.shrink_to(2 * MAX_COMPUTED);
        self.temporaries_used = 0;
    }

    pub(super) fn assign(&mut self, target: VariableId, value: Term) {
        let (to, start) = (self.code.variables[target], self.code.ops.len());
        let from = self.term(value);
        let last = self.code.ops[start..].last_mut().and_then(result);
        match last {
            _ if from.high != to.high => self.code.ops.push(Op::MovePair { to, from }),
            Some(register) if *register == from.low => {
                *register = to.low;
                let holds = |operand: Operand| operand.low == from.low || operand.high == from.low;
                self.computed.retain(|_, (operand, _)| !holds(*operand));
            }
            _ => self.code.ops.push(Op::Move { to: to.low, from: from.low }),
        }
        self.forget(Some(target));
    }

    pub(super) fn require(&mut self, condition: Term) {
        // Conjuncts may be shared, so only the first few are split.
        const MAX_SPLITS: usize = 8;
        let (mut pending, mut splits) = (vec![(condition, true)], 0..MAX_SPLITS);
        while let Some((term, expected)) = pending.pop() {
            let kind = self.program.terms.kind(term);
            let (op, a, b): (fn(Require) -> Op, _, _) = match kind {
                Kind::Unary(UnaryOp::Not, inner) => {
                    pending.push((inner, !expected));
                    continue;
                }
                Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b)
                    if expected == (op == BinaryOp::And) && splits.next().is_some() =>
                {
                    pending.extend([(b, expected), (a, expected)]);
                    continue;
                }
                Kind::Binary(op, a, b) if is_narrow(self.program.terms.sort(a)) => match op {
                    BinaryOp::Eq => (Op::RequireEq, a, b),
                    BinaryOp::Ult => (Op::RequireUlt, a, b),
                    BinaryOp::Slt => (Op::RequireSlt, a, b),
                    BinaryOp::AddOverflows => (Op::RequireAddOverflows, a, b),
                    BinaryOp::SubOverflows => (Op::RequireSubOverflows, a, b),
                    BinaryOp::MulOverflows => (Op::RequireMulOverflows, a, b),
                    _ => (Op::RequireEq, term, Term::TRUE),
                },
                _ => (Op::RequireEq, term, Term::TRUE),
            };
            let (unused, a, b) = (self.unused_bits(a), self.term(a).low, self.term(b).low);
            self.code.ops.push(op(Require { a, b, unused, expected }));
        }
        self.forget(None);
    }

    pub(super) fn branch(&mut self, condition: Term, then: u32, otherwise: u32) -> Op {
        let (op, a, b): (fn(Branch) -> Op, _, _) = match self.program.terms.kind(condition) {
            Kind::Unary(UnaryOp::Not, inner) => return self.branch(inner, otherwise, then),
            Kind::Binary(op, a, b) if is_narrow(self.program.terms.sort(a)) => match op {
                BinaryOp::Eq => (Op::IfEq, a, b),
                BinaryOp::Ult => (Op::IfUlt, a, b),
                BinaryOp::Slt => (Op::IfSlt, a, b),
                _ => (Op::IfEq, condition, Term::TRUE),
            },
            _ => (Op::IfEq, condition, Term::TRUE),
        };
        let (unused, a, b) = (self.unused_bits(a), self.term(a).low, self.term(b).low);
        op(Branch { a, b, then, otherwise, unused })
    }

    /// Compiles a term whose operands are at hand.
    fn node(&mut self, term: Term) -> Operand {
        let terms = &self.program.terms;
        let (kind, sort) = (terms.kind(term), terms.sort(term));
        let mut operands = kind.operands().map(|operand| self.computed[&operand].0);
        let [a, b, c] = [(); 3].map(|()| operands.next().unwrap_or(Operand::narrow(ZERO)));
        drop(operands);
        let from = kind.operands().next_back().map_or(sort, |last| terms.sort(last));
        let low = match kind {
            Kind::Const(1..) if sort == Sort::Array => {
                return self.unbounded(kind, sort, [a, b, c]);
            }
            Kind::Const(value) => {
                return Operand { low: self.constant(value), high: self.constant(value >> 64) };
            }
            Kind::Symbol(symbol) => return self.code.variables[symbol.into()],
            Kind::Store(..) | Kind::Binary(BinaryOp::Integer(_) | BinaryOp::Read, ..) => {
                return self.unbounded(kind, sort, [a, b, c]);
            }
            Kind::Select(..) => unreachable!("a program's terms read only variables"),
            Kind::Unary(UnaryOp::ZeroExtend, _) => return a,
            Kind::Binary(BinaryOp::Pointer, ..) => return Operand { low: b.low, high: a.low },
            Kind::Ite(..) => {
                let high = self.select(a.low, b.high, c.high);
                return Operand { low: self.select(a.low, b.low, c.low), high };
            }
            Kind::Unary(UnaryOp::OffsetOf, _) => Some(a.low),
            Kind::Unary(UnaryOp::ObjectOf, _) => Some(a.high),
            Kind::Binary(BinaryOp::Eq, ..) if !is_narrow(from) => {
                let lows = self.compute(Op::Eq, a.low, b.low, 0);
                let highs = self.compute(Op::Eq, a.high, b.high, 0);
                Some(self.compute(Op::And, lows, highs, 0))
            }
            _ if !is_narrow(from) || !is_narrow(sort) => None,
            Kind::Unary(op, operand) => {
                self.unary(op, a.low, self.unused_bits(operand), sort.width())
            }
            Kind::Binary(op, _, right) => {
                binary(op).map(|op| self.compute(op, a.low, b.low, self.unused_bits(right)))
            }
        };
        low.map(Operand::narrow).unwrap_or_else(|| {
            let high = if is_narrow(sort) { ZERO } else { self.temporary() };
            let to = Operand { low: self.temporary(), high };
            self.code.ops.push(Op::General(self.code.general.len() as u32));
            self.code.general.push(General { kind, sort, from, to, operands: [a, b] });
            to
        })
    }

    fn unbounded(&mut self, kind: Kind, sort: Sort, operands: [Operand; 3]) -> Operand {
        let high = if is_narrow(sort) { ZERO } else { self.temporary() };
        let to = Operand { low: self.temporary(), high };
        self.code.ops.push(Op::Unbounded(self.code.unbounded.len() as u32));
        self.code.unbounded.push(Unbounded { kind, to, operands });
        to
    }

    fn unary(&mut self, op: UnaryOp, a: Register, unused: u8, width: u32) -> Option<Register> {
        let ones = self.constant(mask(width));
        Some(match op {
            UnaryOp::Not => self.compute(Op::Xor, a, ones, unused),
            UnaryOp::Neg => self.compute(Op::Sub, ZERO, a, unused),
            UnaryOp::SignExtend => self.compute(Op::SignExtend, a, ones, unused),
            UnaryOp::Extract(0) => self.compute(Op::And, a, ones, unused),
            UnaryOp::Extract(low) => {
                let low = self.constant(low.into());
                let shifted = self.compute(Op::LShr, a, low, unused);
                self.compute(Op::And, shifted, ones, unused)
            }
            _ => return None,
        })
    }

    fn compute(&mut self, op: fn(Compute) -> Op, a: Register, b: Register, unused: u8) -> Register {
        let to = self.temporary();
        self.code.ops.push(op(Compute { to, a, b, unused }));
        to
    }

    fn select(&mut self, condition: Register, a: Register, b: Register) -> Register {
        if a == b {
            return a;
        }
        let to = self.temporary();
        self.code.ops.push(Op::Select { to, condition, a, b });
        to
    }

    fn unused_bits(&self, term: Term) -> u8 {
        64 - self.program.terms.sort(term).width() as u8
    }

    /// A register that holds the low 64 bits of `value`.
    fn constant(&mut self, value: u128) -> Register {
        *self.constants.entry(value as u64).or_insert_with(|| {
            self.code.registers.push(value as u64);
            self.code.registers.len() as Register - 1
        })
    }

    fn temporary(&mut self) -> Register {
        if self.temporaries_used == self.temporaries.len() {
            self.temporaries.push(self.code.registers.len() as Register);
            self.code.registers.push(0);
        }
        self.temporaries_used += 1;
        self.temporaries[self.temporaries_used - 1]
    }
}

fn binary(op: BinaryOp) -> Option<fn(Compute) -> Op> {
    macro_rules! same_name {
        ($($name:ident)*) => {
            match op {
                $(BinaryOp::$name => Some(Op::$name),)*
                _ => None,
            }
        };
    }
    same_name!(Add Sub Mul UDiv SDiv URem SRem And Or Xor Shl LShr AShr Eq Ult Slt Concat)
}

/// The register that a computation writes.
fn result(op: &mut Op) -> Option<&mut Register> {
    use Op::*;
    match op {
        Add(op) | Sub(op) | Mul(op) | UDiv(op) | SDiv(op) | URem(op) | SRem(op) | And(op)
        | Or(op) | Xor(op) | Shl(op) | LShr(op) | AShr(op) | Eq(op) | Ult(op) | Slt(op)
        | Concat(op) | SignExtend(op) => Some(&mut op.to),
        Select { to, .. } => Some(to),
        _ => None,
    }
}
