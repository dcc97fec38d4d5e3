//! Calls: their arguments, and who answers them.

use std::rc::Rc;

use quod_c_syntax::Span;
use quod_c_syntax::tree::{Definition, ExprId, ExprKind, SymbolId};
use quod_ir::{Action, CheckKind, Fill, Property};
use quod_logic::Term;

use super::Lowerer;
use super::function::Instance;
use super::models;
use super::order::Effects;
use super::place::Place;
use crate::shape::{Prototype, Shape};

#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub value: Term,
    pub shape: Shape,
    /// In the current tree; `None` if the call is implicit.
    pub source: Option<ExprId>,
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Function(SymbolId),
    Pointer(Term),
}

pub(super) struct Call {
    pub arguments: Vec<Argument>,
    /// As the caller sees it.
    pub result: Shape,
    pub is_used: bool,
    /// In the user's tree.
    pub span: Span,
    /// The variable that the result goes to.
    pub destination: Option<Rc<str>>,
}

impl Call {
    /// A call that the source does not spell out, and whose result is dropped.
    pub fn implicit(arguments: impl IntoIterator<Item = (Term, Shape)>, span: Span) -> Self {
        let arguments =
            arguments.into_iter().map(|(value, shape)| Argument { value, shape, source: None });
        Self {
            arguments: arguments.collect(),
            result: Shape::Void,
            is_used: false,
            span,
            destination: None,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn call_expression(&mut self, id: ExprId, is_used: bool) -> Term {
        let (callee, call) = self.prepare_call(id, is_used, Effects::None);
        self.make_call(callee, &call)
    }

    /// Evaluates the operands of a call, and keeps them through the effects that come `between`.
    pub fn prepare_call(&mut self, id: ExprId, is_used: bool, between: Effects) -> (Callee, Call) {
        let tree = self.tree;
        let ExprKind::Call { callee, ref arguments } = tree[id].kind else {
            unreachable!("callers match on the kind")
        };
        let destination =
            self.destination.take().filter(|(call, _)| *call == id).map(|(_, name)| name);
        let callee = tree.callee(callee).map_or_else(
            || {
                let pointer = self.value(callee);
                let effects = arguments.iter().map(|&argument| self.effects(argument));
                let effects = effects.fold(between, Effects::max);
                Callee::Pointer(self.keep(pointer, Shape::Pointer, effects))
            },
            Callee::Function,
        );
        let values = self.values(arguments);
        let arguments = (arguments.iter().zip(values))
            .map(|(&source, value)| Argument {
                value: self.keep(value, self.shape_of(source), between),
                shape: self.shape_of(source),
                source: Some(source),
            })
            .collect();
        let span = self.blame(tree[id].span);
        (callee, Call { arguments, result: self.shape_of(id), is_used, span, destination })
    }

    pub fn make_call(&mut self, callee: Callee, call: &Call) -> Term {
        match (callee, self.frame.model) {
            (Callee::Function(function), None) => self
                .call_predicate(function, call)
                .unwrap_or_else(|| self.call_function(function, call)),
            (Callee::Function(function), Some(outer)) => {
                self.call_within_model(function, outer, call)
            }
            (Callee::Pointer(pointer), _) => self.call_indirectly(pointer, call),
        }
    }

    /// Calls a function of the user's tree. The result means nothing unless the call uses it.
    pub fn call_function(&mut self, declared: SymbolId, call: &Call) -> Term {
        let (tree, symbol) = (self.user, self.links.resolve(declared));
        let name = &tree[tree[symbol].name];
        let has_body = match &tree[symbol].definition {
            // A header's inline version of a library function yields to the model.
            Definition::Function(body) => {
                !(body.inline_only && tree[symbol].is_system && models::is_from_library(name))
            }
            _ => false,
        };
        if has_body && !(models::is_error_call(name) && self.is_checked_assertion(name)) {
            return self.call_body(Instance { tree, symbol, model: None }, call);
        }
        let contract = tree.acsl.contract(symbol).filter(|_| !models::is_error_call(name));
        // A contract of the user's wins over a model, and one in a system header yields to it.
        if contract.is_none_or(|contract| tree.sources.is_system(contract.span))
            && let Some(result) = self.call_model(symbol, call)
        {
            return result;
        }
        let is_noreturn = [declared, symbol].iter().any(|&id| tree[id].attributes.noreturn);
        match contract {
            Some(contract) => self.call_by_contract(symbol, contract, is_noreturn, call),
            None => self.call_unknown(symbol, is_noreturn, call),
        }
    }

    pub fn call_body(&mut self, instance: Instance<'a>, call: &Call) -> Term {
        let Instance { tree, symbol, .. } = instance;
        let prototype = Prototype::of(tree, symbol);
        let mut arguments = Vec::new();
        if let Shape::Aggregate { size, align } = prototype.result {
            arguments.push(self.temporary_object(size, align, Fill::Unwritten));
        }
        for (index, &shape) in prototype.parameters.iter().enumerate() {
            let is_used = matches!(&tree[symbol].definition,
                Definition::Function(body) if tree[body.parameters[index]].is_used)
                || tree.acsl.contract(symbol).is_some();
            arguments.push(match call.arguments.get(index) {
                Some(given) => self.pass(given.value, given.shape, shape, call.span),
                None if !is_used && shape.is_scalar() => self.zero(shape),
                None => self.pass(Term::FALSE, Shape::Void, shape, call.span),
            });
        }
        let given = arguments.iter().skip(prototype.result.is_aggregate().into()).copied();
        let given: Vec<_> = given.zip(prototype.parameters.iter().copied()).collect();
        if prototype.variadic {
            let extra = call.arguments.get(prototype.parameters.len()..).unwrap_or_default();
            arguments.push(self.pack(extra));
        }
        let (callee, place) = (self.procedure_of(instance), arguments.first().copied());
        let target = (call.is_used && prototype.result.is_scalar())
            .then(|| self.temporary(self.sort(prototype.result)));
        if instance.model.is_none() {
            self.before_call(symbol, &given, call.span);
        }
        self.emit(Action::Call { target, callee, arguments });
        if let (Some(target), true) = (target, std::ptr::eq(tree, self.tree))
            && let Some(signature) = tree.types.signature(tree[symbol].ty)
        {
            self.note_value(self.read(target), signature.result);
        }
        if !call.is_used {
            return Term::FALSE;
        }
        if let Some(flag) = self.result_flag(instance) {
            self.require(CheckKind::Uninit, call.span, Property::Holds(self.read(flag)), || {
                format!("the result is used, but `{}` returns no value", &tree[tree[symbol].name])
            });
        }
        let result = target.map(|target| self.read(target)).or(place).unwrap_or(Term::FALSE);
        self.pass(result, prototype.result, call.result, call.span)
    }

    /// A buffer that holds variadic arguments; null if there are none.
    fn pack(&mut self, arguments: &[Argument]) -> Term {
        if arguments.is_empty() {
            return self.null();
        }
        let size = arguments.iter().map(|argument| self.slot_size(argument.shape)).sum();
        let buffer = self.temporary_object(size, u64::from(self.width / 8), Fill::Unwritten);
        let mut offset = 0;
        for argument in arguments {
            let slot = self.terms.advance(buffer, self.size(offset));
            self.store_argument(slot, argument.value, argument.shape);
            offset += self.slot_size(argument.shape);
        }
        buffer
    }

    pub fn call_cleanup(&mut self, variable: SymbolId) {
        let symbol = &self.tree[variable];
        if let (Some(function), Place::Memory(memory)) =
            (symbol.attributes.cleanup, self.local_place(variable))
        {
            let call = Call::implicit([(memory.pointer, Shape::Pointer)], symbol.span);
            self.full_expression(|this| this.call_function(function, &call));
        }
    }
}
