//! Statements.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{Asm, Block, ExprId, StmtId, StmtKind};
use quod_ir::{BlockId, Exit};

use super::Lowerer;
use super::acsl::Departure;
use super::place::Place;
use super::scope::{Owned, ScopeId, Target};
use crate::shape::Shape;

impl<'a> Lowerer<'a> {
    pub fn statement(&mut self, id: StmtId) {
        let statement = &self.tree[id];
        let span = statement.span;
        self.frame.span = Some(span);
        match &statement.kind {
            StmtKind::Empty => self.annotated_assertion(id),
            &StmtKind::Expr(value) => self.full_expression(|this| this.discard(value)),
            StmtKind::Block(block) => self.under_contract(id, |this| {
                let outer = this.open_block(block);
                this.close_scopes(outer);
            }),
            StmtKind::Declare { symbol, initializer } => {
                self.declare(*symbol, initializer.as_ref(), span)
            }
            &StmtKind::Bind(binding) => self.full_expression(|this| this.bind(binding)),
            &StmtKind::If { condition, then, otherwise } => {
                self.if_statement(condition, then, otherwise)
            }
            &StmtKind::While { condition, body } => self.for_loop(id, Some(condition), None, body),
            &StmtKind::For { condition, step, body } => self.for_loop(id, condition, step, body),
            &StmtKind::DoWhile { body, condition } => self.do_loop(id, body, condition),
            StmtKind::Switch { value, cases, default, body } => {
                self.switch(*value, cases, *default, *body)
            }
            &StmtKind::Label(label) => self.place_label(label),
            &StmtKind::Goto(label) => {
                self.depart(Departure::Goto(label));
                let way = self.way_to(label);
                self.finish(Exit::Goto(way));
            }
            &StmtKind::ComputedGoto(pointer) => self.computed_goto(pointer, span),
            StmtKind::Break => self.jump(self.frame.break_target.expect("the parser checks this")),
            StmtKind::Continue => {
                self.jump(self.frame.continue_target.expect("the parser checks this"))
            }
            &StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Asm(asm) => self.full_expression(|this| this.assembly(asm, span)),
        }
    }

    /// Lowers a block but for its end, and gives the scope around it.
    pub fn open_block(&mut self, block: &'a Block) -> ScopeId {
        let outer = self.frame.scopes.current;
        if !block.locals.is_empty() {
            self.open_scope(Owned::Locals(&block.locals));
        }
        block.statements.iter().for_each(|&statement| self.statement(statement));
        outer
    }

    /// Evaluates a controlling expression, and ends the current block.
    fn control(&mut self, condition: ExprId, then: BlockId, otherwise: BlockId) {
        self.frame.span = Some(self.tree[condition].span);
        let mark = self.frame.temporaries.len();
        let mut test = self.test(condition);
        if self.frame.temporaries.len() > mark {
            test = self.settle(test).into();
            self.release_temporaries(mark);
        }
        self.branch(test, then, otherwise);
    }

    fn if_statement(&mut self, mut condition: ExprId, mut then: StmtId, mut rest: Option<StmtId>) {
        let after = self.new_block();
        // A chain of `else if` shares one block to go on in.
        loop {
            let taken = self.new_block();
            let not_taken = if rest.is_some() { self.new_block() } else { after };
            self.control(condition, taken, not_taken);
            self.frame.current = taken;
            self.statement(then);
            self.connect(self.frame.current, after);
            self.frame.current = not_taken;
            let Some(next) = rest else { return };
            let StmtKind::If { condition: c, then: t, otherwise } = self.tree[next].kind else {
                self.statement(next);
                return self.fall_into(after);
            };
            (condition, then, rest) = (c, t, otherwise);
        }
    }

    fn for_loop(
        &mut self,
        id: StmtId,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    ) {
        let rounds = self.start_counting(id);
        let current = self.enter_loop(id);
        let (next, after) = (self.target_here(), self.target_here());
        if let Some(condition) = condition {
            let inside = self.new_block();
            self.control(condition, inside, after.block);
            self.frame.current = inside;
        }
        self.count_rounds(&rounds);
        self.loop_body(body, next, after);
        if let Some(step) = step {
            self.frame.span = Some(self.tree[step].span);
            self.full_expression(|this| this.discard(step));
        }
        self.repeat(&current);
        self.leave_loop(current);
        self.frame.current = after.block;
    }

    fn do_loop(&mut self, id: StmtId, body: StmtId, condition: ExprId) {
        let rounds = self.start_counting(id);
        let current = self.enter_loop(id);
        let (next, after) = (self.target_here(), self.target_here());
        self.count_rounds(&rounds);
        self.loop_body(body, next, after);
        if current.needs_latch() {
            let latch = self.new_block();
            self.control(condition, latch, after.block);
            self.frame.current = latch;
            self.repeat(&current);
        } else {
            self.control(condition, current.head, after.block);
        }
        self.leave_loop(current);
        self.frame.current = after.block;
    }

    /// Lowers `body`, and goes on at `next`.
    fn loop_body(&mut self, body: StmtId, next: Target, after: Target) {
        let outer =
            (self.frame.continue_target.replace(next), self.frame.break_target.replace(after));
        self.statement(body);
        (self.frame.continue_target, self.frame.break_target) = outer;
        self.fall_into(next.block);
    }

    fn assembly(&mut self, asm: &Asm, span: Span) {
        let outputs: Vec<_> = asm.outputs.iter().map(|output| self.place(output.expr)).collect();
        asm.inputs.iter().for_each(|input| self.discard(input.expr));
        // A compiler barrier: it has no instruction, and every output keeps its value.
        if asm.template.trim().is_empty() && asm.outputs.iter().all(|o| o.constraint.contains('+'))
        {
            return;
        }
        self.unmodelled(span, "inline assembly");
        for (place, output) in outputs.iter().zip(&asm.outputs) {
            if let Place::Variable { .. } = place {
                let shape = self.shape_of(output.expr);
                let value = self.indeterminate(shape, span);
                self.write(place, value, shape);
            }
        }
        for &label in &asm.labels {
            let (way, choice) = (self.way_to(label), self.indeterminate(Shape::Bool, span));
            let jumps = self.truth(choice, Shape::Bool);
            self.leave_if(jumps, way);
        }
    }
}
