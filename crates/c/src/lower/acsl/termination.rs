//! `terminates`, and the measures of loops and recursive calls.

use quod_c_syntax::Span;
use quod_c_syntax::acsl::{self, Measure, TermKind};
use quod_c_syntax::tree::{Definition, Storage, SymbolId};
use quod_ir::{CheckId, CheckKind, Formula, Operator, Role, Type};
use rustc_hash::FxHashSet;

use super::build::{all, any, equal, implies, is_constant, unmodelled};
use super::state::View;
use super::translator::Translator;
use crate::lower::Lowerer;

/// That `new` is below `old`, in the lexicographic order of the natural numbers.
fn decreases(old: Vec<Formula>, new: Vec<Formula>) -> Formula {
    old.into_iter().zip(new).rev().fold(Formula::truth(false), |later, (old, new)| {
        let is_natural = Formula::binary(Operator::Le, Formula::integer(0), old.clone());
        let falls = all([is_natural, Formula::binary(Operator::Lt, new.clone(), old.clone())]);
        if is_constant(&later, false) { falls } else { any([falls, all([equal(new, old), later])]) }
    })
}

impl<'a> Lowerer<'a> {
    fn own_contract(&self) -> Option<&'a acsl::Contract> {
        self.user.acsl.contract(self.frame.notes.function?)
    }

    pub(super) fn terminates_check(&mut self, contract: &acsl::Contract) -> Option<CheckId> {
        let clause = contract.terminates.as_ref()?;
        let check = (self.options.is_on(CheckKind::Termination))
            .then(|| self.clause_check(CheckKind::Termination, clause.span, clause.span))?;
        if !matches!(self.user[clause.predicate].kind, TermKind::Bool(true)) {
            self.program.cycles.conditional.insert(check);
        }
        Some(check)
    }

    /// Where every execution is to end, claims that a call meets the condition under which its
    /// callee does. A caller with a clause of its own claims that as part of the clause's check.
    pub(super) fn claim_ending(&mut self, callee: SymbolId, call: &View, at: Span) {
        let tree = self.user;
        let clause = tree.acsl.contract(callee).and_then(|contract| contract.terminates.as_ref());
        if let Some(clause) = clause
            && self.options.checks_cycles()
            && self.has_checks()
            && self.terminates_sometimes(callee)
            && self.own_contract().is_none_or(|own| own.terminates.is_none())
        {
            let check = self.clause_check(CheckKind::Termination, at, clause.span);
            self.program.checks[check].failure =
                format!("this call of `{}` need not end", &tree[tree[callee].name]);
            self.judge(Role::Observe(check), call, [at, clause.span], |it| {
                it.term(clause.predicate)
            });
        }
    }

    /// Claims that a call is one that terminates, and that a recursive one has a smaller measure.
    pub(super) fn claim_progress(&mut self, callee: SymbolId, call: &View, at: Span) {
        let (Some(caller), Some(own), true) =
            (self.frame.notes.function, self.own_contract(), self.has_checks())
        else {
            return;
        };
        let (spec, view) = (&self.user.acsl, self.frame.notes.view.clone());
        for check in self.checks_of_cycle(caller) {
            let clause = spec.contract(callee).and_then(|contract| contract.terminates.as_ref());
            if let Some(clause) = clause.filter(|_| self.terminates_sometimes(callee)) {
                self.judge(Role::Observe(check), &view, [at, clause.span], |it| {
                    let condition = it.viewing(call.clone(), |it| it.term(clause.predicate));
                    implies(it.must_terminate(), condition)
                });
            } else if clause.is_none() && own.terminates.is_some() && self.hides_a_condition(callee)
            {
                let what = "a `terminates` condition behind a function that has none";
                self.judge(Role::Observe(check), &view, [at; 2], |it| {
                    implies(it.must_terminate(), unmodelled(what, Type::Bool))
                });
            }
        }
        let next = spec.contract(callee).and_then(|contract| contract.decreases.as_ref());
        if let (Some(old), Some(new)) = (&own.decreases, next)
            && self.options.is_on(CheckKind::Variant)
            && self.reached_from(callee).contains(&caller)
        {
            let check = self.clause_check(CheckKind::Variant, at, old.span);
            let role = if self.is_measured(caller) { Role::Variant } else { Role::Observe };
            self.judge(role(check), &view, [at, old.span], |it| {
                let old = it.measure(old, view.since(view.pre).at(view.pre));
                implies(it.must_terminate(), decreases(old, it.measure(new, call.clone())))
            });
        }
    }

    /// The `termination` checks of a function, and of those that are recursive with it: each of
    /// them ends only if all do.
    fn checks_of_cycle(&mut self, function: SymbolId) -> Vec<CheckId> {
        let (tree, own_name, mut checks) = (self.user, self.frame.function, Vec::new());
        let reached = self.reached_from(function);
        for &member in reached.iter().filter(|&&other| other != function).chain([&function]) {
            let Some(contract) = tree.acsl.contract(member) else { continue };
            self.frame.function = &tree[tree[member].name];
            if self.has_checks()
                && (member == function || self.reached_from(member).contains(&function))
            {
                checks.extend(self.terminates_check(contract));
            }
        }
        self.frame.function = own_name;
        checks
    }

    fn terminates_sometimes(&self, function: SymbolId) -> bool {
        let clause = self.user.acsl.contract(function).and_then(|it| it.terminates.as_ref());
        clause.is_some_and(|it| !matches!(self.user[it.predicate].kind, TermKind::Bool(true)))
    }

    /// Whether a function with no `terminates` clause leads to a call whose condition no one claims.
    fn hides_a_condition(&mut self, function: SymbolId) -> bool {
        let tree = self.user;
        let (mut pending, mut seen) = (vec![function], FxHashSet::default());
        while let Some(symbol) = pending.pop().map(|symbol| self.links.resolve(symbol)) {
            if self.terminates_sometimes(symbol) {
                return true;
            }
            let has_clause = tree.acsl.contract(symbol).is_some_and(|it| it.terminates.is_some());
            if !has_clause && seen.insert(symbol) {
                let survey = self.surveys.get(tree, symbol);
                pending.extend(survey.uses.iter().chain(&survey.addressed));
                pending.extend(self.reach.addressed.iter().filter(|_| survey.calls_indirectly));
            }
        }
        false
    }

    /// Whether all that are recursive with `function` have measures of one length. Otherwise a
    /// measure that falls at one call may rise at the next.
    fn is_measured(&mut self, function: SymbolId) -> bool {
        let tree = self.user;
        let length = |id| Some(tree.acsl.contract(id)?.decreases.as_ref()?.terms.len());
        self.reached_from(function).iter().all(|&other| {
            tree[other].storage != Storage::Function
                || !matches!(tree[other].definition, Definition::Function(_))
                || length(other) == length(function)
                || !self.reached_from(other).contains(&function)
        })
    }

    /// At the end of a round of a loop.
    pub(super) fn claim_variant(&mut self, measure: &Measure) {
        if self.options.is_on(CheckKind::Variant) {
            let check = self.clause_check(CheckKind::Variant, measure.span, measure.span);
            let view = self.frame.notes.view.clone();
            self.judge(Role::Variant(check), &view, [measure.span; 2], |it| {
                let old = it.measure(measure, view.at(view.loop_current));
                // In a loop's own clauses, `LoopCurrent` is `Here`.
                let new = it.measure(measure, View { loop_current: view.here, ..view.clone() });
                implies(it.must_terminate(), decreases(old, new))
            });
        }
    }
}

impl Translator<'_, '_> {
    fn measure(&mut self, measure: &Measure, view: View) -> Vec<Formula> {
        self.viewing(view, |this| measure.terms.iter().map(|&term| this.term(term)).collect())
    }

    /// The current function's `terminates` condition, at its start.
    fn must_terminate(&mut self) -> Formula {
        let clause = self.lowerer.own_contract().and_then(|contract| contract.terminates.as_ref());
        let Some(clause) = clause else { return Formula::truth(true) };
        let view = &self.lowerer.frame.notes.view;
        self.viewing(view.since(view.pre).at(view.pre), |this| this.term(clause.predicate))
    }
}
