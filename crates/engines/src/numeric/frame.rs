//! The effect of one procedure's blocks. Nothing is known of memory.

use quod_domains::fixpoint::{Edges, Node, Step, System, Unfinished};
use quod_ir::*;
use quod_logic::Term;

use super::analysis::{Analysis, Finding};
use super::cases::Cases;
use super::outline::Outline;
use crate::Shape;
use crate::abstraction::annotations::{Translation, translate};

/// A block's node is its position in the order.
pub struct Frame<'f, 'r, 'a> {
    pub analysis: &'f mut Analysis<'r, 'a>,
    pub procedure: ProcedureId,
    pub shape: &'a Shape,
    pub outline: &'f Outline,
    /// Where its result goes.
    pub result: Option<VariableId>,
}

impl<'a> System for Frame<'_, '_, 'a> {
    type State = Cases<'a>;

    fn size(&self) -> Node {
        self.shape.order.blocks.len() as Node
    }

    fn run(
        &mut self,
        node: Node,
        mut cases: Cases<'a>,
        edges: &mut Edges<Cases<'a>>,
    ) -> Result<(), Unfinished> {
        let (id, program) = (self.block(node), self.analysis.request.subject.program);
        let (block, plan) =
            (&program.procedures[self.procedure].blocks[id], &self.outline.plan.blocks[id]);
        for (index, Statement { action, .. }) in block.statements.iter().enumerate() {
            self.analysis.step(&cases)?;
            cases = self.execute(cases, action)?;
            if cases.is_empty() {
                return Ok(());
            }
            cases.for_each(|state| plan.dying_at(index).for_each(|it| state.forget(it.into())));
        }
        self.analysis.step(&cases)?;
        match block.exit {
            Exit::Goto(target) => self.jump(id, target, cases, edges),
            Exit::Branch { condition, then, otherwise } => {
                let [first, second] = self.branch(id, condition, cases);
                self.jump(id, then, first, edges);
                self.jump(id, otherwise, second, edges);
            }
            Exit::Return(value) => {
                if let Some((result, value)) = self.result.zip(value) {
                    self.analysis.assign(&mut cases, result, value);
                }
                cases.for_each(|state| plan.at_exit.iter().for_each(|&it| state.forget(it.into())));
                self.forget_origins(&mut cases);
                if !cases.is_empty() {
                    edges.leave(0, cases);
                }
            }
            Exit::Stop(_) => {}
        }
        Ok(())
    }

    fn loop_end(&self, node: Node) -> Option<Node> {
        self.shape.order.loops[self.block(node)].map(|range| range.end)
    }

    fn thresholds(&self, head: Node) -> &[i128] {
        self.outline.thresholds.get(&self.block(head)).map_or(&[], Vec::as_slice)
    }

    fn settle(&mut self, head: Node, cases: Cases<'a>) {
        let head = self.block(head);
        self.analysis.findings.push(Finding::Head(self.procedure, head, cases));
    }

    fn findings(&self) -> usize {
        self.analysis.findings.len()
    }

    fn retract(&mut self, count: usize) {
        self.analysis.findings.truncate(count);
    }

    fn observe(&mut self, step: Step<'_, Cases<'a>>) {
        let block = self.block(step.node);
        (self.analysis.observer)(self.procedure, block, step);
    }
}

impl<'a> Frame<'_, '_, 'a> {
    fn block(&self, node: Node) -> BlockId {
        self.shape.order.blocks[node as usize]
    }

    fn execute(
        &mut self,
        mut cases: Cases<'a>,
        action: &'a Action,
    ) -> Result<Cases<'a>, Unfinished> {
        match *action {
            Action::Assign { target, value } => self.analysis.assign(&mut cases, target, value),
            Action::Assume { property: Property::Holds(condition), .. } => {
                cases.apply(|state| state.assume(condition, true))
            }
            Action::Assert { check, property: Property::Holds(condition) } => {
                self.judge(&mut cases, Some(check), condition, Some(condition))
            }
            Action::Call { target, callee, ref arguments } => {
                return self.analysis.call(cases, callee, arguments, target);
            }
            Action::Annotation(ref annotation) => self.annotate(&mut cases, annotation),
            _ => {
                self.analysis.findings.extend(action.check().map(Finding::Doubt));
                cases.for_each(|state| {
                    action.target().into_iter().for_each(|it| state.forget(it.into()))
                });
            }
        }
        Ok(cases)
    }

    /// Doubts the check unless `enough` holds. The executions that go on then have `passed`.
    fn judge(
        &mut self,
        cases: &mut Cases<'a>,
        check: Option<CheckId>,
        enough: Term,
        passed: Option<Term>,
    ) {
        cases.apply(|state| {
            if check.is_some() && state.proves(enough) {
                return Some(());
            }
            self.analysis.findings.extend(check.map(Finding::Doubt));
            passed.map_or(Some(()), |condition| state.assume(condition, true))
        });
    }

    /// Only what a formula says of variables is used, and no claim is.
    fn annotate(&mut self, cases: &mut Cases<'a>, annotation: &'a Annotation) {
        let formula = match annotation {
            Annotation::Judge { role: Role::Given, .. }
            | Annotation::Snapshot(_)
            | Annotation::Overwrite { .. } => return,
            Annotation::Judge { formula, .. } | Annotation::Evaluate { formula, .. } => formula,
        };
        let Analysis { request, space, scope, translations, .. } = &mut *self.analysis;
        let new = || translate(request.subject.program, scope, &space.terms, annotation, formula);
        match (annotation, translations.entry(annotation).or_insert_with(new).clone()) {
            (&Annotation::Judge { role, .. }, Translation::Truth(truth)) => {
                let ends = matches!(role, Role::Assert(_) | Role::Assume | Role::Precondition);
                self.judge(cases, role.check(), truth.must, ends.then_some(truth.may));
            }
            (&Annotation::Evaluate { target, .. }, Translation::Value(Some(value))) => {
                self.analysis.assign(cases, target, value)
            }
            (&Annotation::Evaluate { target, .. }, _) => {
                cases.for_each(|it| it.forget(target.into()))
            }
            _ => unreachable!("each annotation has its own kind of translation"),
        }
    }
}
