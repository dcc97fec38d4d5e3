//! Statements, and the annotations among them.

use quod_ir::{Action, Assumed, CheckKind, Exit, Origin, Property, Role, Type};

use super::Lowering;
use super::formula::Time;
use super::logic::has_fallen;
use crate::syntax::{Expression, Loop, Span, Statement, StatementKind as S};

pub(super) fn midcondition(statement: &Statement) -> Option<&Expression> {
    match &statement.kind {
        S::Midcondition(formula) => Some(formula),
        _ => None,
    }
}

/// Of all the terms of a variant.
pub(super) fn span_of(terms: &[Expression]) -> Option<Span> {
    Some(terms.first()?.span.to(terms.last()?.span))
}

impl Lowering<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        let mut before = None;
        for statement in statements {
            match &statement.kind {
                S::While(inner) => self.repetition(inner, before),
                _ => self.statement(statement),
            }
            before = midcondition(statement);
        }
    }

    fn statement(&mut self, &Statement { ref kind, span }: &Statement) {
        match kind {
            S::Skip => {}
            S::Assign { target, index, value } => {
                let (index, value) = (index.as_ref().map(|it| self.code(it)), self.code(value));
                let target = self.variable(self.symbols.slot(target));
                let value =
                    index.map_or(value, |at| self.terms.store(self.read(target), at, value));
                self.emit(Action::Assign { target, value }, span);
            }
            S::Call(call) => self.call(call, span),
            S::Block(statements) => self.statements(statements),
            S::If { arms, otherwise } => {
                let join = self.new_block();
                for (condition, then) in arms {
                    let test = self.code(condition);
                    let next = self.branch(test, Some(condition.span));
                    self.statement(then);
                    self.jump(join, next);
                }
                otherwise.iter().for_each(|otherwise| self.statement(otherwise));
                self.jump(join, join);
            }
            S::While(inner) => self.repetition(inner, None),
            S::Havoc(name) => {
                let origin = Origin::Call("havoc".into());
                let action = self.havoc(self.symbols.slot(name), origin, span);
                self.emit(action, span);
            }
            S::Assume(formula) => {
                self.trust("assume", self.text(formula.span), Some(formula.span));
                self.assumption(formula);
            }
            S::Assumed(formula, name) => self.assumed(formula, name),
            S::Assert(formula) => self.assertion(formula),
            S::Midcondition(formula) if self.is_on(CheckKind::Assert) => {
                let failure = "the midcondition does not hold";
                let check = self.check(CheckKind::Assert, formula.span, failure);
                self.judge_formula(formula, Role::Cut(check));
            }
            S::Midcondition(_) => {}
            S::Choose(choices) => {
                let (tests, join) = (self.choice("choose", choices.len(), span), self.new_block());
                for (index, choice) in choices.iter().enumerate() {
                    let next = tests.get(index).map_or(join, |&test| self.branch(test, None));
                    self.statement(choice);
                    self.jump(join, next);
                }
            }
        }
    }

    pub(super) fn assumption(&mut self, formula: &Expression) {
        if !self.is_plain(formula) {
            return self.judge_formula(formula, Role::Assume);
        }
        let property = Property::Holds(self.code(formula));
        self.emit(Action::Assume { property, reason: Assumed::Stated }, formula.span);
    }

    fn assertion(&mut self, formula: &Expression) {
        let check = (self.is_on(CheckKind::Assert))
            .then(|| self.check(CheckKind::Assert, formula.span, "the assertion does not hold"));
        if let Some(check) = check {
            self.trust_results(check, formula.span, |it| it.assumption(formula));
        }
        match (check, self.is_plain(formula)) {
            (Some(check), true) => {
                let property = Property::Holds(self.code(formula));
                self.emit(Action::Assert { check, property }, formula.span);
            }
            (Some(check), false) => self.judge_formula(formula, Role::Assert(check)),
            // As in C, one that is switched off still aborts.
            (None, true) => {
                let holds = self.code(formula);
                self.branch(holds, Some(formula.span));
            }
            (None, false) => {}
        }
    }

    /// In a tableau, the midcondition just `before` a loop is its invariant.
    fn repetition(&mut self, repetition: &Loop, before: Option<&Expression>) {
        let Loop { condition, invariants, variant, body } = repetition;
        let rounds = self.start_counting(condition.span);
        let head = self.next_block();
        if self.is_on(CheckKind::Invariant) {
            for formula in invariants.iter().chain(before.filter(|_| invariants.is_empty())) {
                let failure = "the invariant does not hold";
                let check = self.check(CheckKind::Invariant, formula.span, failure);
                self.judge_formula(formula, Role::Invariant(check));
            }
        }
        let test = self.code(condition);
        let done = self.branch(test, Some(condition.span));
        rounds.into_iter().for_each(|action| self.emit(action, None));
        // Midconditions may name the measure, whether or not it is claimed to fall.
        if self.is_on(CheckKind::Variant) || self.is_on(CheckKind::Assert) {
            for term in variant {
                let (value, target) =
                    (self.unchecked(term), self.variable(self.symbols.measure(term)));
                self.emit(Action::Assign { target, value }, None);
            }
        }
        self.statement(body);
        if let Some(span) = span_of(variant).filter(|_| self.is_on(CheckKind::Variant)) {
            let (symbols, place) = (self.symbols, self.span(span));
            let clause = self.clause(span, Type::Bool, |it| {
                let pair = |term| {
                    [it.variable(symbols.measure(term), Time::Now), it.formula(term, Time::Now)]
                };
                has_fallen(variant.iter().map(pair).collect(), place)
            });
            let failure = "the variant is negative, or does not decrease";
            let check = self.check(CheckKind::Variant, span, failure);
            self.judge(&clause, &[], Role::Variant(check), span);
        }
        self.exit(Exit::Goto(head), None);
        self.frame.block = done;
    }
}
