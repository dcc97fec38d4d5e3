//! Assertions and statement contracts.

use std::collections::BTreeSet;
use std::rc::Rc;

use quod_c_syntax::Span;
use quod_c_syntax::acsl::Contract;
use quod_c_syntax::tree::{LabelId, StmtId, SymbolId};
use quod_ir::{BlockId, CheckKind, Formula, Role};

use super::contract::clauses;
use super::state::{View, When};
use crate::lower::Lowerer;
use crate::survey::Survey;

/// A contract whose statement is being lowered.
#[derive(Clone)]
pub struct OpenContract<'a> {
    pub contract: &'a Contract,
    pub view: View,
    written: Rc<BTreeSet<SymbolId>>,
    span: Span,
    /// Where a `break` and a `continue` that leave the statement go.
    targets: [Option<BlockId>; 2],
}

/// A jump that may leave statements.
#[derive(Clone, Copy)]
pub enum Departure {
    To(BlockId),
    Goto(LabelId),
    Return,
}

impl<'a> Lowerer<'a> {
    pub fn annotated_assertion(&mut self, statement: StmtId) {
        let Some(clause) = self.tree.acsl.assertions.get(&statement) else { return };
        match clause.assumed_as {
            Some((name, _)) => self.assumed(statement, name),
            None if self.has_checks() => self.judge_here(CheckKind::Assert, clause, Role::Assert),
            None => {}
        }
    }

    /// Lowers a statement, within its contract if it has one.
    pub fn under_contract(&mut self, statement: StmtId, lower: impl FnOnce(&mut Self)) {
        let contracts = &self.tree.acsl.statement_contracts;
        let Some(contract) = contracts.get(&statement).filter(|_| self.has_checks()) else {
            return lower(self);
        };
        let before = View { old: When::Now, ..self.frame.notes.view.clone() };
        for (behavior, clause) in clauses(contract, |it| &it.requires) {
            let role = self.role(CheckKind::Requires, clause, Role::Claim);
            self.judge_in_behavior(role, &before, &contract.for_behaviors, behavior, clause);
        }
        self.claim_behaviors(contract, &before);
        self.claim_the_rest(statement, contract);
        let view = View { old: self.mark("Old"), ..before };
        let written = Rc::new(self.written_by_statement(statement));
        let targets = [self.frame.break_target, self.frame.continue_target];
        self.frame.notes.open.push(OpenContract {
            contract,
            view: view.clone(),
            written: written.clone(),
            span: self.tree[statement].span,
            targets: targets.map(|target| Some(target?.block)),
        });
        lower(self);
        self.frame.notes.open.pop();
        self.claim_frames(contract, &view, &written);
        self.claim_postconditions(contract, &view);
    }

    /// The clauses that are modelled only for functions.
    fn claim_the_rest(&mut self, statement: StmtId, contract: &Contract) {
        self.leave_all_open(&contract.unmodelled, self.frame.notes.function);
        if let Some(clause) = &contract.terminates {
            self.leave_open(CheckKind::Termination, "`terminates` on a statement", clause.span);
        }
        for (_, clause) in clauses(contract, |it| &it.exits) {
            let reached = self.reached_by(&Survey::of_statement(self.user, statement));
            if self.any_exits(&reached) {
                self.leave_open(
                    CheckKind::Exits,
                    "`exits` on a statement that may exit",
                    clause.span,
                );
            } else if let Some(role) = self.role(CheckKind::Exits, clause, Role::Observe) {
                self.judge(role, &View::default(), [clause.span; 2], |_| Formula::truth(true));
            }
        }
    }

    /// A statement's frame holds however it is left.
    pub fn depart(&mut self, departure: Departure) {
        let all = self.frame.notes.open.clone();
        while let Some(open) = self.frame.notes.open.pop() {
            let is_left = match departure {
                Departure::To(block) => open.targets.contains(&Some(block)),
                Departure::Goto(label) => open.span.to(self.tree[label].span) != open.span,
                Departure::Return => true,
            };
            if is_left {
                self.claim_frames(open.contract, &open.view, &open.written);
            }
        }
        self.frame.notes.open = all;
    }
}
