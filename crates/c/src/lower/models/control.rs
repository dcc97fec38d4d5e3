//! Assertions, assumptions, inputs, and the ways to end a program.

use quod_c_syntax::Span;
use quod_ir::{Action, Assumed, CheckKind, Exit, Property};
use quod_logic::Term;

use super::{Call, Lowerer, ModelCall, NOTHING, Outcome, Shape};

pub(super) const FROM_LIBRARY: &[&str] = &[
    "abort",
    "exit",
    "_Exit",
    "_exit",
    "quick_exit",
    "__assert_fail",
    "__assert_perror_fail",
    "__assert",
    "__assert_func",
    "__errno_location",
    "__errno",
];

/// Whether a call of `name` is a failure in itself, even if the function has a body.
pub(in crate::lower) fn is_error_call(name: &str) -> bool {
    matches!(name, "reach_error" | "__VERIFIER_error")
}

impl<'a> Lowerer<'a> {
    pub(super) fn control_model(
        &mut self,
        spelled: &str,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        let span = call.span;
        match spelled {
            "assert"
            | "__CPROVER_assert"
            | "__CPROVER_precondition"
            | "__CPROVER_postcondition"
            | "__VERIFIER_assert" => {
                let condition = self.condition_argument(call)?;
                self.assertion(spelled, condition, span, "the assertion is false");
            }
            "__assert_fail" | "__assert_perror_fail" | "__assert" | "__assert_func" => {
                self.assertion(spelled, Term::FALSE, span, "the assertion is false")
            }
            "reach_error" | "__VERIFIER_error" | "__builtin_unreachable" => {
                self.assertion(spelled, Term::FALSE, span, &format!("`{spelled}` is called"))
            }
            "assume" | "__VERIFIER_assume" | "__CPROVER_assume" | "__builtin_assume" => {
                let condition = self.condition_argument(call)?;
                self.assume(Property::Holds(condition), Assumed::Stated);
                self.trust("assume", self.text(span), Some(span));
            }
            "abort" | "__builtin_abort" | "__builtin_trap" => self.finish(Exit::Stop(None)),
            "exit" | "__builtin_exit" => {
                let [status] = self.arguments(call, [Shape::INT])?;
                self.claim_exits(Some(status), span);
                self.exit(status, span);
            }
            "_Exit" | "_exit" | "quick_exit" | "__builtin__Exit" | "__builtin__exit" => {
                let [status] = self.arguments(call, [Shape::INT])?;
                self.claim_exits(Some(status), span);
                self.finish(Exit::Stop(Some(status)));
            }
            "__errno_location" | "__errno" => return Some((self.errno(), Shape::Pointer)),
            "__builtin_prefetch" => {}
            _ => {
                let kind = spelled.strip_prefix("__VERIFIER_nondet_")?;
                let is_bool =
                    matches!(kind, "bool" | "_Bool") && Shape::Bool.passes_for(call.result);
                let shape = if is_bool { Shape::Bool } else { call.result };
                return Some((self.any_result(model.symbol?, shape, call), shape));
            }
        }
        // Without a declaration, the call has an `int` result that nothing gives.
        Some(if call.result.is_scalar() { (self.zero(call.result), call.result) } else { NOTHING })
    }

    pub(super) fn condition_argument(&self, call: &Call) -> Option<Term> {
        let argument = call.arguments.first().filter(|argument| argument.shape.is_scalar())?;
        Some(self.truth(argument.value, argument.shape))
    }

    pub fn is_checked_assertion(&self, name: &str) -> bool {
        self.options.is_on(CheckKind::Assert)
            && self.has_checks()
            && (self.options.property.is_none() || name == "reach_error")
    }

    /// An assertion that is not checked aborts when it fails.
    pub(super) fn assertion(&mut self, name: &str, condition: Term, span: Span, failure: &str) {
        if !self.is_checked_assertion(name) {
            return self.when(self.terms.not(condition), |this| this.finish(Exit::Stop(None)));
        }
        let check = self.check_id(CheckKind::Assert, span, || failure.to_owned());
        self.emit(Action::Assert { check, property: Property::Holds(condition) });
        if condition == Term::FALSE {
            self.finish(Exit::Stop(None));
        }
    }

    /// Runs the `atexit` handlers and the destructors, and stops.
    pub fn exit(&mut self, mut status: Term, span: Span) {
        if self.uses_atexit || !self.destructors.is_empty() {
            status = self.snapshot(status);
        }
        let (call, caller) = (Call::implicit([], span), self.frame.function);
        let model = ModelCall { name: "exit", symbol: None, span, caller };
        if self.uses_atexit
            && let Some(handlers) = self.library_function("__quod_run_handlers", model)
        {
            self.call_body(handlers, &call);
        }
        for destructor in self.destructors.clone() {
            self.call_function(destructor, &call);
        }
        self.finish(Exit::Stop(Some(status)));
    }
}
