//! Functions with no body and no model.

use quod_c_syntax::tree::{Conversion, ExprKind, SymbolId};
use quod_c_syntax::types::{ArrayLength, Qualifiers, TypeId, TypeKind};
use quod_ir::{Access, Action, Exit, Fill, InputId, Origin, object};
use quod_logic::Term;

use super::{Call, Lowerer, Shape, plain_name};
use crate::Source;
use crate::compiled::ClobberingCall;
use crate::lower::call::Argument;
use crate::shape::{holds_pointer, leads_to};

/// What a function does to control that no ordinary call can.
fn unmodelled_construct(name: &str) -> Option<&'static str> {
    Some(match name.trim_start_matches('_') {
        "setjmp" | "sigsetjmp" | "longjmp" | "siglongjmp" | "longjmp_chk" => "setjmp and longjmp",
        "getcontext" | "setcontext" | "swapcontext" | "makecontext" => "context switching",
        "pthread_create" | "thrd_create" | "clone" => "threads",
        "vfork" => "vfork",
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub fn call_unknown(&mut self, symbol: SymbolId, is_noreturn: bool, call: &Call) -> Term {
        let tree = self.user;
        let name = &tree[tree[symbol].name];
        let gets_code = call.arguments.iter().any(|argument| self.may_lead_to_code(argument));
        let construct = unmodelled_construct(plain_name(name));
        if let Some(what) = construct
            .or(tree[symbol].attributes.returns_twice.then_some("a function that returns twice"))
        {
            self.unmodelled(call.span, &format!("{what} (`{name}`)"));
        } else if gets_code {
            self.unmodelled(
                call.span,
                &format!("a function pointer handed to `{name}`, which has no body"),
            );
        } else {
            self.trust("no-body", name.to_owned(), Some(call.span));
        }
        if gets_code {
            self.call_back(call.span);
        }
        self.require_streams(symbol, call);
        let mut pointers = Vec::new();
        for argument in &call.arguments {
            if let Some(source) = argument.source.filter(|_| argument.shape.is_aggregate()) {
                self.writable_members(self.tree[source].ty, argument.value, &mut pointers);
            } else if self.is_stream(argument) {
                continue;
            } else if self.is_writable(argument) {
                pointers.push(argument.value);
            } else if argument.shape == Shape::Pointer
                && call.result == Shape::Pointer
                && call.is_used
            {
                // The result may point into it.
                self.address_of(argument.value);
            }
        }
        let with_index = |pointer| {
            let is_it = |given: &Argument| given.shape == Shape::Pointer && given.value == pointer;
            (pointer, call.arguments.iter().position(is_it))
        };
        self.clobber(symbol, call, pointers.into_iter().map(with_index).collect(), false);
        if is_noreturn {
            self.finish(Exit::Stop(None));
        }
        self.any_result(symbol, call.result, call)
    }

    /// Lets a call write to `errno` and to what the pointers reach. Each pointer comes with the
    /// argument that it stands for, if any.
    pub(super) fn clobber(
        &mut self,
        symbol: SymbolId,
        call: &Call,
        mut pointers: Vec<(Term, Option<usize>)>,
        returns_first: bool,
    ) {
        if self.uses_errno {
            pointers.push((self.errno(), None));
        }
        if !pointers.is_empty() {
            let input = self.call_input(symbol, &self.text(call.span), Shape::Bool, call);
            let arguments = call.arguments.iter().map(|given| given.shape).collect();
            let (pointers, indices) = pointers.into_iter().unzip();
            let origin = ClobberingCall { arguments, pointers: indices, returns_first };
            self.origins.clobbers.insert(input, origin);
            self.emit(Action::Clobber { pointers, input });
        }
    }

    /// Whether the callee may write to what an argument reaches.
    fn is_writable(&mut self, argument: &Argument) -> bool {
        let (tree, types) = (self.tree, &self.tree.types);
        let Some(ty) = argument.source.map(|source| tree[source].ty) else {
            return argument.shape == Shape::Pointer;
        };
        match types.pointee(ty) {
            Some(pointee) => {
                let object = self.terms.value(self.terms.object_of(argument.value));
                let known = object.and_then(|object| self.program.static_of(object as u32));
                let is_literal = known.is_some_and(|id| {
                    self.program.statics[id].read_only && self.origins.statics[id].is_none()
                });
                !types.qualifiers(pointee).contains(Qualifiers::CONST)
                    && !is_literal
                    && argument.value != self.null()
            }
            None => false,
        }
    }

    /// The pointers to writable memory in a structure that is passed by value.
    fn writable_members(&mut self, ty: TypeId, at: Term, pointers: &mut Vec<Term>) {
        let (tree, types) = (self.tree, &self.tree.types);
        match types.kind(ty) {
            TypeKind::Pointer(pointee)
                if !types.qualifiers(pointee).contains(Qualifiers::CONST) =>
            {
                pointers.push(self.load_bits(at, Access::whole(self.width), Shape::Pointer))
            }
            TypeKind::Record(id) => {
                for field in &types.record(id).fields {
                    self.writable_members(
                        field.ty,
                        self.terms.advance(at, self.size(field.offset)),
                        pointers,
                    );
                }
            }
            TypeKind::Array(element, ArrayLength::Fixed(length))
                if holds_pointer(tree, element) =>
            {
                let step = types.size_of(element).unwrap_or(0);
                for index in 0..length {
                    self.writable_members(
                        element,
                        self.terms.advance(at, self.size(index * step)),
                        pointers,
                    );
                }
            }
            _ => {}
        }
    }

    /// Whether the callee could find a function of the program through an argument.
    fn may_lead_to_code(&self, argument: &Argument) -> bool {
        let tree = self.tree;
        let object =
            self.terms.value(argument.value).map(|value| quod_logic::pointer_parts(value).0);
        if self.reach.addressed.is_empty() && !self.has_callers
            || object.is_some_and(|object| object < object::FIRST_STATIC)
        {
            return false;
        }
        let mut source = argument.source;
        while let Some(id) = source {
            if leads_to(tree, tree[id].ty, |kind| matches!(kind, TypeKind::Function(_))) {
                return true;
            }
            source = match tree[id].kind {
                ExprKind::Convert {
                    conversion: Conversion::Pointer | Conversion::PointerToInt,
                    operand,
                    ..
                } => Some(operand),
                _ => None,
            };
        }
        false
    }

    /// Any result of a call of `function`. It is a choice even if it is dropped, so that a
    /// reproducer can give one value for each call.
    pub(super) fn any_result(&mut self, function: SymbolId, shape: Shape, call: &Call) -> Term {
        match shape {
            Shape::Void => Term::FALSE,
            Shape::Aggregate { size, align } => {
                let object = self.temporary_object(size, align, Fill::Any);
                if let Some(source) = self.origins.sites.values_mut().next_back() {
                    *source = Source { symbol: Some(function), span: Some(call.span) };
                }
                object
            }
            _ => {
                let name =
                    call.destination.as_deref().map_or_else(|| self.text(call.span), str::to_owned);
                let input = self.call_input(function, &name, shape, call);
                self.arbitrary(shape, input)
            }
        }
    }

    fn call_input(&mut self, function: SymbolId, name: &str, shape: Shape, call: &Call) -> InputId {
        let origin = Origin::Call(self.user[self.user[function].name].to_owned());
        self.input(name, origin, shape, Source { symbol: Some(function), span: Some(call.span) })
    }
}
