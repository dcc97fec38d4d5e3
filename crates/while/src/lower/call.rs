//! Calls of procedures. An array is copied in, and out again if the callee may write it.

use quod_ir::{Action, CheckKind, Role, Type, Variable, VariableId};
use quod_logic::{Sort, Term};

use super::Lowering;
use super::formula::Time;
use super::logic::has_fallen;
use super::statement::span_of;
use crate::resolve::Slot;
use crate::syntax::{Call, ExpressionKind, Span};

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &Call, statement: Span) {
        let symbols = self.symbols;
        let routine = symbols.procedure(&call.procedure);
        let (procedure, callee) = (&self.file.procedures[routine], self.callees[&routine]);
        let parameters = procedure.parameters.iter().map(|it| symbols.slot(&it.name));
        let arguments: Vec<_> = call.arguments.iter().map(|it| self.code(it)).collect();
        let given: Vec<_> = parameters.zip(arguments.iter().copied()).collect();

        if self.is_on(CheckKind::Requires) {
            for formula in &procedure.specification.requires {
                let (name, text) = (&procedure.name, self.text(formula.span));
                let failure = format!("the call breaks the precondition `{text}` of `{name}`");
                let check = self.check_at(call.span, CheckKind::Requires, formula.span, &failure);
                let contract = self.program.specification.contracts.get_mut(&callee);
                contract.expect("it is declared").calls.push(check);
                let clause = self.predicate(formula);
                self.judge(&clause, &given, Role::Claim(check), call.span);
            }
        }
        self.claim_descent(routine, &given, call.span);

        let target = call.target.as_ref().map(|name| self.variable(symbols.slot(name)));
        self.emit(Action::Call { target, callee, arguments }, statement);
        for (&(parameter, _), argument) in given.iter().zip(&call.arguments) {
            if let ExpressionKind::Variable(array) = &argument.kind
                && symbols.routines[routine].writes.contains(&parameter)
            {
                let (target, output) = (self.variable(symbols.slot(array)), self.output(parameter));
                self.emit(Action::Assign { target, value: self.read(output) }, None);
            }
        }
    }

    /// Before a recursive call, the callee's variant is below the caller's at its start.
    fn claim_descent(&mut self, callee: usize, given: &[(Slot, Term)], call: Span) {
        let variant =
            |routine: usize| Some(&self.file.procedures.get(routine)?.specification.variant);
        let Some(caller) = self.frame.routine else { return };
        let Some((own, next)) = variant(caller).zip(variant(callee)) else { return };
        let Some(span) = span_of(own) else { return };
        if !self.is_on(CheckKind::Variant) || !self.symbols.is_recursive_call(caller, callee) {
            return;
        }
        let place = self.span(span);
        let clause = self.clause(span, Type::Bool, |it| {
            let pair = |(own, next)| [it.formula(own, Time::Old), it.formula(next, Time::Now)];
            has_fallen(own.iter().zip(next).map(pair).collect(), place)
        });
        let failure = "the variant is negative, or does not decrease at a recursive call";
        let check = self.check(CheckKind::Variant, span, failure);
        self.judge(&clause, given, Role::Variant(check), call);
    }

    /// A ghost global, which the caller reads as soon as the callee has returned.
    pub(super) fn output(&mut self, parameter: Slot) -> VariableId {
        let name = format!("{}.out", self.name(parameter));
        let variable = Variable { name, sort: Sort::Array, owner: None, shown: None };
        *self.outputs.entry(parameter).or_insert_with(|| self.program.variables.push(variable))
    }
}
