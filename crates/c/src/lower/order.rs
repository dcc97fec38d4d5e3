//! The order of evaluation, and keeping a value through the side effects that follow it.

use quod_c_syntax::tree::{BinaryOp, ExprId, ExprKind};
use quod_ir::Fill;
use quod_logic::{Kind, Term};

use super::Lowerer;
use crate::shape::Shape;

/// What evaluating an expression may change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effects {
    None,
    /// Memory and globals.
    Shared,
    /// Locals too.
    Any,
}

impl Lowerer<'_> {
    pub fn effects(&mut self, id: ExprId) -> Effects {
        let kind = &self.tree[id].kind;
        let mut effects = match kind {
            ExprKind::Int(_) | ExprKind::Symbol(_) => return Effects::None,
            &ExprKind::Load(place) => return self.effects(place),
            ExprKind::Assign { .. } | ExprKind::Update { .. } | ExprKind::Statements { .. } => {
                return Effects::Any;
            }
            ExprKind::Call { .. } | ExprKind::Builtin(..) => Effects::Shared,
            _ => Effects::None,
        };
        if let Some(&known) = self.frame.effects.get(&id) {
            return known;
        }
        kind.for_each_operand(|operand| effects = effects.max(self.effects(operand)));
        self.frame.effects.insert(id, effects);
        effects
    }

    /// A value that stays the same through later `effects`.
    pub fn keep(&mut self, value: Term, shape: Shape, effects: Effects) -> Term {
        match (effects, shape) {
            (Effects::None, ..) => value,
            (_, Shape::Aggregate { size, align }) if !self.frame.temporaries.contains(&value) => {
                let copy = self.temporary_object(size, align, Fill::Unwritten);
                self.copy(copy, value, size);
                copy
            }
            (Effects::Shared, _) if !self.reads_global(value) => value,
            _ => self.snapshot(value),
        }
    }

    /// False only if `term` reads no global. A large term is not searched.
    fn reads_global(&self, term: Term) -> bool {
        const MOST_NODES: usize = 256;
        let mut pending = vec![term];
        for _ in 0..MOST_NODES {
            match pending.pop().map(|term| self.terms.kind(term)) {
                None => return false,
                Some(Kind::Symbol(id)) if self.program.variables[id.into()].owner.is_none() => {
                    break;
                }
                Some(kind) => pending.extend(kind.operands()),
            }
        }
        true
    }

    /// The value of `id`, which is to be used after `later` has been evaluated.
    pub fn value_before(&mut self, id: ExprId, later: ExprId) -> Term {
        let (value, effects) = (self.value(id), self.effects(later));
        self.keep(value, self.shape_of(id), effects)
    }

    /// The operands of `op`. Where it can swap them, gcc reads a plain variable last.
    pub fn pair(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> (Term, Term) {
        use BinaryOp::*;
        let is_variable = matches!(self.tree[left].kind,
            ExprKind::Load(place) if matches!(self.tree[place].kind, ExprKind::Symbol(_)));
        let swaps = op.is_comparison() || matches!(op, Add | Mul | BitAnd | BitOr | BitXor);
        if is_variable && swaps && self.effects(right) != Effects::None {
            let second = self.value(right);
            return (self.value(left), second);
        }
        (self.value_before(left, right), self.value(right))
    }

    /// The values of all operands, evaluated from the last to the first, as gcc does.
    pub fn values(&mut self, operands: &[ExprId]) -> Vec<Term> {
        let mut later = vec![Effects::None];
        for &operand in operands.iter().take(operands.len().saturating_sub(1)) {
            later.push(self.effects(operand).max(later[later.len() - 1]));
        }
        let mut values = vec![Term::FALSE; operands.len()];
        for (index, &operand) in operands.iter().enumerate().rev() {
            let value = self.value(operand);
            values[index] = self.keep(value, self.shape_of(operand), later[index]);
        }
        values
    }
}
