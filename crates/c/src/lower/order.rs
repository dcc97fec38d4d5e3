//! The order of evaluation, and keeping a value through the side effects that follow it.

use quod_c_syntax::tree::{ExprId, ExprKind};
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
        match (effects, shape, self.terms.kind(value)) {
            (Effects::None, ..) => value,
            (_, Shape::Aggregate { size, align }, _)
                if !self.frame.temporaries.contains(&value) =>
            {
                let copy = self.temporary_object(size, align, Fill::Unwritten);
                self.copy(copy, value, size);
                copy
            }
            (Effects::Shared, _, Kind::Symbol(symbol))
                if self.program.variables[symbol.into()].owner.is_some() =>
            {
                value
            }
            _ => self.snapshot(value),
        }
    }

    /// The value of `id`, which is to be used after `later` has been evaluated.
    pub fn value_before(&mut self, id: ExprId, later: ExprId) -> Term {
        let (value, effects) = (self.value(id), self.effects(later));
        self.keep(value, self.shape_of(id), effects)
    }

    pub fn pair(&mut self, left: ExprId, right: ExprId) -> (Term, Term) {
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
