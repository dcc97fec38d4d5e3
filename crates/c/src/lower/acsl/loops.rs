//! Loop annotations: what is claimed at the head, and at the end of a round.

use quod_c_syntax::acsl::{LoopAnnotation, Usage};
use quod_c_syntax::tree::StmtId;
use quod_ir::{BlockId, CheckKind, Role};

use super::build::implies;
use super::state::When;
use crate::lower::Lowerer;

/// A loop whose body is being lowered.
pub struct AnnotatedLoop<'a> {
    pub head: BlockId,
    annotation: Option<&'a LoopAnnotation>,
    /// `LoopEntry` and `LoopCurrent` of the loop around it.
    outer: [When; 2],
}

impl AnnotatedLoop<'_> {
    /// Whether something is claimed at the end of a round.
    pub fn needs_latch(&self) -> bool {
        self.annotation.is_some()
    }
}

impl<'a> Lowerer<'a> {
    /// Goes on in the head of a loop, past what is claimed there.
    pub fn enter_loop(&mut self, statement: StmtId) -> AnnotatedLoop<'a> {
        if self.frame.model.is_none() {
            let span = self.span_id(self.tree[statement].span);
            self.program.cycles.statements.push((self.frame.procedure, span));
        }
        let view = &self.frame.notes.view;
        let outer = [view.loop_entry, view.loop_current];
        let is_annotated = self.frame.notes.function.is_some() && self.has_checks();
        if is_annotated {
            self.frame.notes.view.loop_entry = self.mark("LoopEntry");
            self.frame.notes.view.loop_current = When::Now;
        }
        let head = self.new_block();
        self.fall_into(head);
        let annotation = self.tree.acsl.loops.get(&statement).filter(|_| is_annotated);
        if let Some(annotation) = annotation {
            self.claim_invariants(statement, annotation);
        }
        if is_annotated {
            self.frame.notes.view.loop_current = self.mark("LoopCurrent");
        }
        AnnotatedLoop { head, annotation, outer }
    }

    fn claim_invariants(&mut self, statement: StmtId, annotation: &LoopAnnotation) {
        let (inductive, others): (Vec<_>, Vec<_>) =
            annotation.invariants.iter().partition(|clause| clause.usage == Usage::Assert);
        for clause in inductive {
            self.judge_here(CheckKind::Invariant, clause, Role::Invariant);
        }
        for assigns in annotation.assigns.iter().filter(|_| self.options.is_on(CheckKind::Assigns))
        {
            let check = self.clause_check(CheckKind::Assigns, assigns.span, assigns.span);
            let (view, written) =
                (self.frame.notes.view.clone(), self.written_by_statement(statement));
            self.judge(Role::Invariant(check), &view, [assigns.span; 2], |it| {
                implies(
                    it.applies(&assigns.behaviors),
                    it.unchanged(assigns, view.loop_entry, &written),
                )
            });
        }
        for clause in others {
            self.judge_here(CheckKind::Invariant, clause, Role::Invariant);
        }
        self.leave_all_open(&annotation.unmodelled, self.frame.notes.function);
    }

    /// Ends a round, and goes back to the head.
    pub fn repeat(&mut self, current: &AnnotatedLoop<'a>) {
        if let Some(measure) = current.annotation.and_then(|it| it.variant.as_ref()) {
            self.claim_variant(measure);
        }
        self.connect(self.frame.current, current.head);
    }

    pub fn leave_loop(&mut self, finished: AnnotatedLoop<'a>) {
        let view = &mut self.frame.notes.view;
        [view.loop_entry, view.loop_current] = finished.outer;
    }
}
