//! One clause: its check, its conditions, and the statement that judges it.

use quod_c_syntax::acsl::{Behavior, Clause, Usage};
use quod_c_syntax::{Name, Span};
use quod_ir::*;

use super::build::{all, any, implies, unmodelled};
use super::state::View;
use super::translator::Translator;
use crate::lower::Lowerer;

fn failure(kind: CheckKind) -> &'static str {
    match kind {
        CheckKind::Requires => "the precondition is false",
        CheckKind::Ensures => "the postcondition is false",
        CheckKind::Assigns => "a location that is not listed has changed",
        CheckKind::Exits => "the program exits, and the clause is false",
        CheckKind::Behaviors => "the behaviours leave out a case, or overlap",
        CheckKind::Invariant => "the invariant is false",
        CheckKind::Variant => "the measure is negative, or does not decrease",
        CheckKind::Termination => "the function does not terminate",
        _ => "the assertion is false",
    }
}

impl<'a> Lowerer<'a> {
    /// Whether the code being lowered is not behind a trusted contract.
    pub fn has_checks(&self) -> bool {
        self.annotations.checked.as_ref().is_none_or(|names| names.contains(self.frame.function))
    }

    /// The one check of a clause at a place, which is the clause itself or a call.
    pub(super) fn clause_check(&mut self, kind: CheckKind, at: Span, clause: Span) -> CheckId {
        self.annotations.checks.get(&(kind, at, clause)).copied().unwrap_or_else(|| {
            let check = Check {
                name: String::new(),
                kind,
                function: self.frame.function.to_owned(),
                span: self.span_id(at),
                text: self.clause_text(clause),
                failure: failure(kind).to_owned(),
            };
            let check = self.program.checks.push(check);
            self.annotations.checks.insert((kind, at, clause), check);
            check
        })
    }

    /// Without the padding that lines clauses up.
    pub(super) fn clause_text(&self, clause: Span) -> String {
        let text = self.text(clause);
        text.split_whitespace().filter(|&word| word != "@").collect::<Vec<_>>().join(" ")
    }

    /// What a clause is, where `claim` is for one that is proved and then used.
    pub(super) fn role(
        &mut self,
        kind: CheckKind,
        clause: &Clause,
        claim: fn(CheckId) -> Role,
    ) -> Option<Role> {
        if !self.options.is_on(kind) {
            return None;
        }
        Some(match clause.usage {
            Usage::Assert => claim(self.clause_check(kind, clause.span, clause.span)),
            Usage::Check => Role::Observe(self.clause_check(kind, clause.span, clause.span)),
            Usage::Admit => {
                self.trust_at("assume", self.clause_text(clause.span), clause.span);
                Role::Assume
            }
        })
    }

    pub(super) fn applied(
        &mut self,
        view: &View,
        clause: Span,
        translate: impl FnOnce(&mut Translator<'_, 'a>) -> Formula,
    ) -> Applied {
        let mut translator = Translator::new(self, view.clone());
        let body = translate(&mut translator);
        translator.apply(body, clause)
    }

    /// Judges the formula of the clause at `clause`, in a statement at `at`.
    pub(super) fn judge(
        &mut self,
        role: Role,
        view: &View,
        [at, clause]: [Span; 2],
        translate: impl FnOnce(&mut Translator<'_, 'a>) -> Formula,
    ) {
        let formula = self.applied(view, clause, translate);
        let outer = self.frame.span.replace(at);
        self.emit(Action::Annotation(Annotation::Judge { formula, role }));
        self.frame.span = outer;
    }

    /// Judges an assertion or an invariant in the current state.
    pub(super) fn judge_here(
        &mut self,
        kind: CheckKind,
        clause: &Clause,
        claim: fn(CheckId) -> Role,
    ) {
        if let Some(role) = self.role(kind, clause, claim) {
            let view = self.frame.notes.view.clone();
            let translate = |it: &mut Translator<'_, 'a>| {
                implies(it.applies(&clause.behaviors), it.term(clause.predicate))
            };
            if let Some(check) = role.check() {
                self.trust_results((check, clause), &view, translate);
            }
            self.judge(role, &view, [clause.span; 2], translate);
        }
    }
}

impl Translator<'_, '_> {
    /// Whether the behaviour's assumptions held when its function or statement started.
    pub fn assumes(&mut self, behavior: &Behavior) -> Formula {
        self.viewing(self.view.at(self.view.old), |this| {
            all(behavior.assumes.iter().map(|clause| this.term(clause.predicate)))
        })
    }

    /// A clause of a behaviour.
    pub fn under(&mut self, behavior: &Behavior, clause: &Clause) -> Formula {
        implies(self.assumes(behavior), self.term(clause.predicate))
    }

    /// The condition of a clause that starts with `for a, b:`.
    pub fn applies(&mut self, names: &[Name]) -> Formula {
        if names.is_empty() {
            return Formula::truth(true);
        }
        let notes = &self.lowerer.frame.notes;
        let own = notes.function.and_then(|function| self.tree.acsl.contract(function));
        let mut scopes: Vec<_> =
            notes.open.iter().rev().map(|open| (open.contract, open.view.clone())).collect();
        scopes.extend(own.map(|contract| (contract, notes.view.since(notes.view.pre))));
        any(names.iter().map(|&name| {
            let found = scopes.iter().find_map(|(contract, view)| {
                Some((contract.behaviors.iter().find(|it| it.name == Some(name))?, view))
            });
            match found {
                Some((behavior, view)) => self.viewing(view.clone(), |it| it.assumes(behavior)),
                None => unmodelled("a behaviour that is not in scope", Type::Bool),
            }
        }))
    }
}
