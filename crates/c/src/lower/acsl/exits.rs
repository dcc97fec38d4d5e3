//! `exits` clauses. They are claimed where the program exits, for each function that is active.

use std::collections::BTreeSet;

use quod_c_syntax::Span;
use quod_c_syntax::acsl::{Contract, TermKind, Usage};
use quod_c_syntax::tree::{Definition, Storage, SymbolId};
use quod_ir::{Action, Annotation, CheckKind, Formula, Role, Type, Variable, VariableId};
use quod_logic::{Sort, Term};

use super::build::{implies, is_constant};
use super::contract::clauses;
use super::state::{View, When};
use super::translator::{Capture, Translator};
use crate::lower::{Lowerer, models};
use crate::shape::{Prototype, Shape};

/// The ghost globals that tell of the active calls of a function.
#[derive(Clone)]
pub struct Watch<'a> {
    function: SymbolId,
    contract: &'a Contract,
    /// For each behaviour, whether it applies to an active call.
    active: Vec<VariableId>,
    /// The arguments of the active call, unless there may be several.
    arguments: Vec<(VariableId, Shape)>,
}

impl<'a> Lowerer<'a> {
    /// Whether a call of a function with no body may be the end of the program, other than by abort.
    pub(super) fn exits_itself(&self, function: SymbolId) -> bool {
        let (tree, symbol) = (self.user, &self.user[function]);
        if symbol.storage != Storage::Function || !matches!(symbol.definition, Definition::None) {
            return false;
        }
        let mut exits =
            tree.acsl.contract(function).into_iter().flat_map(|it| clauses(it, |it| &it.exits));
        let name = &tree[symbol.name];
        exits.any(|(_, it)| !matches!(tree[it.predicate].kind, TermKind::Bool(false)))
            || matches!(models::plain_name(name), "exit" | "_Exit" | "_exit" | "quick_exit")
            || symbol.attributes.noreturn
                && !models::is_from_library(name)
                && !models::is_error_call(name)
    }

    pub(super) fn any_exits(&self, functions: &BTreeSet<SymbolId>) -> bool {
        functions.iter().any(|&function| self.exits_itself(function))
    }

    /// Makes the ghost globals of each function that has an `exits` clause and may exit.
    pub fn prepare_exits(&mut self) {
        let tree = self.user;
        for &function in self.reach.symbols.iter().filter(|_| self.options.is_on(CheckKind::Exits))
        {
            let name = &tree[tree[function].name];
            let Some(contract) = tree.acsl.contract(function) else { continue };
            if clauses(contract, |it| &it.exits).next().is_none()
                || !self.annotations.checked.as_ref().is_none_or(|names| names.contains(name))
            {
                continue;
            }
            let reached = self.reached_from(function);
            if !self.any_exits(&reached) {
                continue;
            }
            let (width, variables) = (self.width, &mut self.program.variables);
            let mut ghost = |role: &str, sort| {
                variables.push(Variable {
                    name: format!("{name}.{role}"),
                    sort,
                    owner: None,
                    shown: None,
                })
            };
            let active = contract.behaviors.iter().map(|_| ghost("active", Sort::Bool)).collect();
            let shapes = Prototype::of(tree, function).parameters.into_iter();
            let arguments = (shapes.filter(|_| !reached.contains(&function)))
                .map(|shape| (ghost("argument", shape.sort(width)), shape))
                .collect();
            self.annotations.exit_watches.push(Watch { function, contract, active, arguments });
        }
    }

    /// Marks a call as active, and gives the values to restore when it returns.
    pub(super) fn watch_exits(
        &mut self,
        function: SymbolId,
        contract: &Contract,
        call: &View,
    ) -> Vec<(VariableId, Term)> {
        for (_, clause) in clauses(contract, |it| &it.exits) {
            if let Some(role) = self
                .has_checks()
                .then(|| self.role(CheckKind::Exits, clause, Role::Observe))
                .flatten()
            {
                self.judge(role, call, [clause.span; 2], |_| Formula::truth(true));
            }
        }
        let watches = &self.annotations.exit_watches;
        let Some(watch) = watches.iter().find(|it| it.function == function).cloned() else {
            return Vec::new();
        };
        for (&(ghost, _), &(value, _)) in watch.arguments.iter().zip(call.parameters.iter()) {
            self.assign(ghost, value);
        }
        let watched = contract.behaviors.iter().zip(watch.active);
        (watched.filter(|(behavior, _)| !behavior.exits.is_empty()))
            .map(|(behavior, active)| {
                let value = self.read(active);
                let before = self.compute(Sort::Bool, |target| Action::Assign { target, value });
                let applies = self.evaluate(call, behavior.span, |it| it.assumes(behavior));
                self.assign(active, self.terms.or(before, applies));
                (active, before)
            })
            .collect()
    }

    pub(super) fn end_watch(&mut self, saved: Vec<(VariableId, Term)>) {
        saved.into_iter().for_each(|(active, before)| self.assign(active, before));
    }

    /// The truth of a formula, for code to branch on.
    pub(super) fn evaluate(
        &mut self,
        view: &View,
        span: Span,
        translate: impl FnOnce(&mut Translator<'_, 'a>) -> Formula,
    ) -> Term {
        let mut translator = Translator::new(self, view.clone());
        let body = translate(&mut translator);
        if let Some(value) = [false, true].into_iter().find(|&value| is_constant(&body, value)) {
            return if value { Term::TRUE } else { Term::FALSE };
        }
        let formula = translator.apply(body, span);
        self.compute(Sort::Bool, |target| {
            Action::Annotation(Annotation::Evaluate { target, formula })
        })
    }

    /// The program is about to exit, with this status if that is known.
    pub fn claim_exits(&mut self, status: Option<Term>, at: Span) {
        let (tree, caller) = (self.user, self.frame.function);
        for Watch { function, contract, active, arguments } in self.annotations.exit_watches.clone()
        {
            let name = &tree[tree[function].name];
            if name != caller
                && !self.reached_from(function).iter().any(|&id| &tree[tree[id].name] == caller)
            {
                continue;
            }
            let parameters = arguments.iter().map(|&(ghost, shape)| (self.read(ghost), shape));
            let view = View { exit_status: status, ..View::before(parameters).since(When::Lost) };
            for (behavior, active) in contract.behaviors.iter().zip(active) {
                for clause in behavior.exits.iter().filter(|it| it.usage != Usage::Admit) {
                    self.frame.function = name;
                    let check = self.clause_check(CheckKind::Exits, clause.span, clause.span);
                    self.frame.function = caller;
                    let active = Capture::Value(self.read(active));
                    self.judge(Role::Observe(check), &view, [at, clause.span], |it| {
                        let is_active =
                            it.capture(active, &format!("{name} is active"), Type::Bool);
                        implies(is_active, it.term(clause.predicate))
                    });
                }
            }
        }
    }
}
