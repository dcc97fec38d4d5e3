//! Conditions and the operators that evaluate an operand only sometimes.
//!
//! Such an operand is lowered into a block of its own. If that stays empty, the operand has no
//! effect and no check, so the block is dropped and the operator becomes part of a term.

use quod_c_syntax::tree::{BinaryOp, Conversion, ExprId, ExprKind, UnaryOp};
use quod_ir::{BlockId, is_null};
use quod_logic::{Sort, Term};

use super::Lowerer;
use crate::shape::Shape;

/// A condition that is partly decided: in the current block it is `term`, and executions that
/// already know the answer are in one of two open blocks.
#[derive(Clone, Copy)]
pub(super) struct Test {
    term: Term,
    known_true: Option<BlockId>,
    known_false: Option<BlockId>,
}

impl From<Term> for Test {
    fn from(term: Term) -> Self {
        Self { term, known_true: None, known_false: None }
    }
}

impl Test {
    fn as_term(self) -> Option<Term> {
        (self.known_true.is_none() && self.known_false.is_none()).then_some(self.term)
    }
}

impl Lowerer<'_> {
    /// Whether a scalar is not zero.
    pub fn truth(&self, value: Term, shape: Shape) -> Term {
        let terms = self.terms;
        terms.not(match shape {
            Shape::Pointer | Shape::Aggregate { .. } => is_null(terms, value),
            Shape::Float(format) => terms.is_zero(self.magnitude(value, format)),
            _ => terms.is_zero(value),
        })
    }

    pub fn test(&mut self, id: ExprId) -> Test {
        let expr = &self.tree[id];
        match expr.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let test = self.test(operand);
                self.negated(test)
            }
            ExprKind::And(left, right) => self.conjunction(left, right, false),
            ExprKind::Or(left, right) => self.conjunction(left, right, true),
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                let (a, b) = self.pair(op, left, right);
                if self.shape_of(left) == Shape::Pointer
                    && !matches!(op, BinaryOp::Eq | BinaryOp::Ne)
                {
                    self.check_same_object([a, b], expr.span);
                }
                self.compare(op, a, b, self.shape_of(left)).into()
            }
            ExprKind::Convert { conversion: Conversion::ToBool, operand, .. } => self.test(operand),
            ExprKind::Convert { conversion: Conversion::Integer, operand, .. }
                if self.sort(self.shape_of(operand)) <= self.sort(self.shape_of(id)) =>
            {
                self.test(operand)
            }
            _ => {
                let (value, shape) = (self.value(id), self.shape_of(id));
                if shape.is_aggregate() {
                    self.unmodelled(expr.span, "complex arithmetic");
                    let choice = self.indeterminate(Shape::Bool, expr.span);
                    return self.truth(choice, Shape::Bool).into();
                }
                self.truth(value, shape).into()
            }
        }
    }

    fn negated(&self, test: Test) -> Test {
        let term = self.terms.not(test.term);
        Test { term, known_true: test.known_false, known_false: test.known_true }
    }

    /// `left && right`; or by De Morgan's law, if `is_dual`, `left || right`.
    fn conjunction(&mut self, left: ExprId, right: ExprId, is_dual: bool) -> Test {
        let oriented = |this: &Self, test| if is_dual { this.negated(test) } else { test };
        let first = self.test(left);
        let first = oriented(self, first);
        let (before, second_block) = (self.frame.current, self.new_block());
        self.frame.current = second_block;
        let second = self.test(right);
        let second = oriented(self, second);
        if self.is_untouched(second_block) && first.known_true.is_none() {
            self.frame.blocks.pop();
            self.frame.current = before;
            return oriented(self, Test { term: self.terms.and(first.term, second.term), ..first });
        }
        let known_false = first.known_false.unwrap_or_else(|| self.new_block());
        // Traces show this branch as the left operand and its value.
        let outer = self.frame.span;
        self.frame.span = outer.and(Some(self.tree[left].span));
        match is_dual {
            true => self.set_branch(before, self.terms.not(first.term), known_false, second_block),
            false => self.set_branch(before, first.term, second_block, known_false),
        }
        self.frame.span = outer;
        first.known_true.into_iter().for_each(|block| self.connect(block, second_block));
        second.known_false.into_iter().for_each(|block| self.connect(block, known_false));
        oriented(self, Test { known_false: Some(known_false), ..second })
    }

    /// Ends the current block with a jump on `test`.
    pub fn branch(&mut self, test: Test, then: BlockId, otherwise: BlockId) {
        self.branch_from(self.frame.current, test, then, otherwise);
    }

    fn branch_from(&mut self, from: BlockId, test: Test, then: BlockId, otherwise: BlockId) {
        self.set_branch(from, test.term, then, otherwise);
        test.known_true.into_iter().for_each(|block| self.connect(block, then));
        test.known_false.into_iter().for_each(|block| self.connect(block, otherwise));
    }

    /// The Boolean that `test` stands for.
    pub fn settle(&mut self, test: Test) -> Term {
        if let Some(term) = test.as_term() {
            return term;
        }
        let ways = [
            (Some(self.frame.current), test.term),
            (test.known_true, Term::TRUE),
            (test.known_false, Term::FALSE),
        ];
        self.merge(Sort::Bool, ways.into_iter().filter_map(|(block, term)| Some((block?, term))))
    }

    /// Joins open blocks, each of which gives a value.
    fn merge(&mut self, sort: Sort, ways: impl IntoIterator<Item = (BlockId, Term)>) -> Term {
        let (result, after) = (self.temporary(sort), self.new_block());
        for (block, value) in ways {
            self.frame.current = block;
            self.assign(result, value);
            self.fall_into(after);
        }
        self.read(result)
    }

    /// `test ? then : otherwise`, for its value.
    pub fn choose(
        &mut self,
        test: Test,
        then: impl FnOnce(&mut Self) -> Term,
        otherwise: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        match test.as_term() {
            Some(Term::TRUE) => return then(self),
            Some(Term::FALSE) => return otherwise(self),
            _ => {}
        }
        let (before, then_block) = (self.frame.current, self.new_block());
        self.frame.current = then_block;
        let first = then(self);
        let (is_pure, then_end) = (self.is_untouched(then_block), self.frame.current);
        let otherwise_block = self.new_block();
        self.frame.current = otherwise_block;
        let second = otherwise(self);
        if let Some(condition) = test.as_term()
            && is_pure
            && self.is_untouched(otherwise_block)
        {
            self.frame.blocks.truncate(then_block.0 as usize);
            self.frame.current = before;
            return self.terms.ite(condition, first, second);
        }
        self.branch_from(before, test, then_block, otherwise_block);
        self.merge(self.terms.sort(first), [(then_end, first), (self.frame.current, second)])
    }

    /// `test ? then : otherwise`, for its effects. Either operand may be missing.
    pub fn discard_either(&mut self, test: Test, then: Option<ExprId>, otherwise: Option<ExprId>) {
        let [then_block, otherwise_block, after] = [(); 3].map(|()| self.new_block());
        self.branch(test, then_block, otherwise_block);
        for (block, operand) in [(then_block, then), (otherwise_block, otherwise)] {
            self.frame.current = block;
            operand.into_iter().for_each(|operand| self.discard(operand));
            self.fall_into(after);
        }
    }
}
