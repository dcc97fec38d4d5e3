//! Calls through pointers, which branch over the functions whose address is taken.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{Definition, SymbolId};
use quod_ir::{Action, CheckKind, Exit, Property, object};
use quod_logic::{OBJECT_BITS, Sort, Term};

use super::Lowerer;
use super::builder::Frame;
use super::call::Call;
use super::function::Instance;
use crate::shape::{Prototype, Shape};

impl Lowerer<'_> {
    pub fn call_indirectly(&mut self, pointer: Term, call: &Call) -> Term {
        let terms = self.terms;
        let result = call.is_used.then(|| self.temporary(self.sort(call.result)));
        let after = self.new_block();
        let give = |this: &mut Self, value| {
            result.into_iter().for_each(|result| this.assign(result, value));
            this.connect(this.frame.current, after);
        };
        let mut is_mismatched = Term::FALSE;
        for &function in &self.reach.addressed {
            let is_callee = terms.eq(pointer, self.function_address(function));
            if !self.can_answer(function, call) {
                is_mismatched = terms.or(is_mismatched, is_callee);
                continue;
            }
            let next = self.new_block();
            self.leave_if(terms.not(is_callee), next);
            let value = self.call_function(function, call);
            give(self, value);
            self.frame.current = next;
        }
        self.call_stranger(pointer, is_mismatched, call.span);
        let value =
            if call.is_used { self.indeterminate(call.result, call.span) } else { Term::FALSE };
        give(self, value);
        self.frame.current = after;
        result.map_or(Term::FALSE, |result| self.read(result))
    }

    /// Whether the call's arguments and result suit the function.
    fn can_answer(&self, function: SymbolId, call: &Call) -> bool {
        let Prototype { parameters, result, variadic } = Prototype::of(self.user, function);
        let is_open = variadic || parameters.is_empty();
        // An integer for a pointer would take the addresses of objects in calls that never happen.
        let suits = |from: Shape, to: Shape| {
            from.passes_for(to) && (from == Shape::Pointer) == (to == Shape::Pointer)
        };
        (parameters.len() == call.arguments.len()
            || is_open && parameters.len() < call.arguments.len())
            && call
                .arguments
                .iter()
                .zip(parameters)
                .all(|(given, wanted)| suits(given.shape, wanted))
            && (!call.is_used || suits(result, call.result))
    }

    /// The pointer is none of the functions that suit the call.
    fn call_stranger(&mut self, pointer: Term, is_mismatched: Term, span: Span) {
        let terms = self.terms;
        let failure = || "the pointer that is called is null or is not a function".to_owned();
        let fixed = terms.bits(OBJECT_BITS, object::FIXED.into());
        let mut may_be_code = terms.or(is_mismatched, terms.eq(terms.object_of(pointer), fixed));
        if self.has_callers {
            let accessible = Property::Accessible { pointer, size: self.size(0), write: false };
            self.require(CheckKind::Pointer, span, accessible, failure);
            // Only a caller's object has the greatest size.
            let size =
                self.compute(Sort::bits(self.width), |target| Action::SizeOf { target, pointer });
            may_be_code = terms.or(may_be_code, terms.eq(size, self.size(self.program.max_size())));
        }
        self.require(CheckKind::Pointer, span, Property::Holds(may_be_code), failure);
        self.unmodelled(span, "a call through a pointer to an unknown or mismatched function");
        if self.has_callers || is_mismatched != Term::FALSE {
            self.call_back(span);
        }
    }

    /// Calls every function whose address is taken. It follows an unmodelled construct, so it never
    /// runs: it only shows that their checks could be affected.
    pub fn call_back(&mut self, span: Span) {
        let callee = self.callbacks.unwrap_or_else(|| {
            let (procedure, tree) = (self.new_procedure("(callbacks)"), self.user);
            self.callbacks = Some(procedure);
            self.build(Frame::new(procedure, self.frame.function), |this| {
                for &symbol in &this.reach.addressed {
                    if let Definition::Function(_) = tree[symbol].definition {
                        let parameters = Prototype::of(tree, symbol).parameters;
                        let call = Call::implicit(
                            parameters.into_iter().map(|shape| (this.zero(shape), shape)),
                            span,
                        );
                        let choice = this.indeterminate(Shape::Bool, span);
                        this.when(this.truth(choice, Shape::Bool), |this| {
                            this.call_body(Instance { tree, symbol, model: None }, &call);
                        });
                    }
                }
                this.set_exit(this.frame.current, Exit::Return(None));
            });
            procedure
        });
        self.emit(Action::Call { target: None, callee, arguments: Vec::new() });
    }
}
