//! Functions with no body and no model.

use quod_c_syntax::tree::{Conversion, Definition, ExprId, ExprKind, Storage, SymbolId};
use quod_c_syntax::types::{ArrayLength, Qualifiers, TypeId, TypeKind};
use quod_ir::{Access, Action, Exit, Fill, InputId, Origin, object};
use quod_logic::Term;

use super::{Call, Lowerer, ModelCall, Shape, plain_name};
use crate::Source;
use crate::compiled::{ClobberingCall, Delivery};
use crate::lower::call::Argument;
use crate::shape::{holds_pointer, leads_to};

/// Each pointer that is exposed costs a load, so a larger object keeps its pointers to itself.
const MOST_EXPOSED_BYTES: u64 = 1024;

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
        self.unknown_effects(symbol, call);
        if is_noreturn {
            self.claim_exits(None, call.span);
            self.finish(Exit::Stop(None));
        }
        self.any_result(symbol, call.result, call)
    }

    /// All that a function with no body may do before it returns.
    pub fn unknown_effects(&mut self, symbol: SymbolId, call: &Call) {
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
        let (mut pointers, mut members) = (Vec::new(), Vec::new());
        for (index, argument) in call.arguments.iter().enumerate() {
            if call.result == Shape::Pointer && call.is_used {
                self.expose_members(argument);
            }
            if let Some(source) = argument.source.filter(|_| argument.shape.is_aggregate()) {
                self.member_pointers(self.tree[source].ty, argument.value, false, &mut pointers);
            } else if self.is_stream(argument) {
                continue;
            } else if self.is_writable(argument) {
                // A result that is a pointer may point to the member, so then it must be the real one.
                match self.member_size(symbol, argument).filter(|_| call.result != Shape::Pointer) {
                    Some(size) => members.push((index, argument.value, self.size(size))),
                    None => pointers.push(argument.value),
                }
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
        let mut pointers: Vec<_> = pointers.into_iter().map(with_index).collect();
        let model =
            ModelCall { name, symbol: Some(symbol), span: call.span, caller: self.frame.function };
        let mut copies = Vec::new();
        for (index, to, size) in members {
            self.require_buffer(symbol, to, size, true, model);
            let from = self.scratch(size, Fill::Zero, model);
            pointers.push((from, Some(index)));
            copies.push(Action::Copy { to, from, size });
        }
        self.clobber(symbol, call, pointers, Delivery::InPlace);
        copies.into_iter().for_each(|copy| self.emit(copy));
    }

    /// Lets a call write to `errno` and to what the pointers reach. Each pointer comes with the
    /// argument that it stands for, if any.
    pub fn clobber(
        &mut self,
        symbol: SymbolId,
        call: &Call,
        mut pointers: Vec<(Term, Option<usize>)>,
        delivery: Delivery,
    ) {
        if self.uses_errno {
            pointers.push((self.errno(), None));
        }
        if !pointers.is_empty() {
            let input = self.call_input(symbol, &self.text(call.span), Shape::Bool, call);
            let arguments = call.arguments.iter().map(|given| given.shape).collect();
            let (pointers, indices) = pointers.into_iter().unzip();
            let origin = ClobberingCall { arguments, pointers: indices, delivery };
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

    /// Takes the addresses that an argument holds, if it is a structure or the address of a variable,
    /// so that a result may be one of them. Other memory may not be accessible.
    fn expose_members(&mut self, argument: &Argument) {
        let (tree, Some(mut source)) = (self.tree, argument.source) else { return };
        while let ExprKind::Convert { conversion: Conversion::Pointer, operand, .. } =
            tree[source].kind
        {
            source = operand;
        }
        let is_variable = |mut place: ExprId| loop {
            match tree[place].kind {
                ExprKind::Member { base, .. } => place = base,
                ExprKind::Symbol(id) => {
                    break !matches!(tree[id].storage, Storage::Static | Storage::Function)
                        || !matches!(tree[id].definition, Definition::None);
                }
                _ => break false,
            }
        };
        let held = match tree[source].kind {
            ExprKind::AddressOf(place) | ExprKind::Decay(place) if is_variable(place) => place,
            _ if argument.shape.is_aggregate() => source,
            _ => return,
        };
        if tree.types.size_of(tree[held].ty).is_some_and(|size| size <= MOST_EXPOSED_BYTES) {
            let mut pointers = Vec::new();
            self.member_pointers(tree[held].ty, argument.value, true, &mut pointers);
            pointers.into_iter().for_each(|pointer| _ = self.address_of(pointer));
        }
    }

    /// The pointers in an accessible object. Those to `const` are left out, unless `all` are wanted.
    fn member_pointers(&mut self, ty: TypeId, at: Term, all: bool, pointers: &mut Vec<Term>) {
        let (tree, types) = (self.tree, &self.tree.types);
        match types.kind(ty) {
            TypeKind::Pointer(pointee)
                if all || !types.qualifiers(pointee).contains(Qualifiers::CONST) =>
            {
                pointers.push(self.load_bits(at, Access::whole(self.width), Shape::Pointer))
            }
            TypeKind::Record(id) => {
                for field in &types.record(id).fields {
                    let at = self.terms.advance(at, self.size(field.offset));
                    self.member_pointers(field.ty, at, all, pointers);
                }
            }
            TypeKind::Array(element, ArrayLength::Fixed(length))
                if holds_pointer(tree, element) =>
            {
                let step = types.size_of(element).unwrap_or(0);
                for index in 0..length {
                    let at = self.terms.advance(at, self.size(index * step));
                    self.member_pointers(element, at, all, pointers);
                }
            }
            _ => {}
        }
    }

    /// Whether the callee could find a function of the program through an argument.
    pub fn may_lead_to_code(&self, argument: &Argument) -> bool {
        let tree = self.tree;
        let object =
            self.terms.value(argument.value).map(|value| quod_logic::pointer_parts(value).0);
        if self.reach.addressed.is_empty() && !self.meets_callers_objects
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
                _ => return self.may_be_disguised_code(tree[id].ty) && !self.is_stream(argument),
            };
        }
        false
    }

    fn may_be_disguised_code(&self, ty: TypeId) -> bool {
        let types = &self.tree.types;
        let is_same = |kind, disguise| match (kind, disguise) {
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => {
                types.is_void(a) || types.unqualified(a) == types.unqualified(b)
            }
            _ => kind == disguise,
        };
        // The disguises are types of the user's tree.
        self.frame.model.is_none()
            && !self.reach.addressed.is_empty()
            && leads_to(self.tree, ty, |kind| {
                self.reach.disguises.iter().any(|&disguise| is_same(kind, disguise))
            })
    }

    /// The size of the member that an argument of a system function points to, if the function can
    /// write only that: it takes the member by its own type, and finds no pointer there to follow.
    fn member_size(&self, symbol: SymbolId, argument: &Argument) -> Option<u64> {
        let (tree, function) = (self.tree, &self.user[symbol]);
        let (ExprKind::AddressOf(place) | ExprKind::Decay(place)) = tree[argument.source?].kind
        else {
            return None;
        };
        let ty = tree[place].ty;
        let is_lock = ["pthread_", "mtx_", "cnd_", "sem_"]
            .iter()
            .any(|prefix| self.user[function.name].starts_with(prefix))
            && !tree.types.is_pointer(ty);
        let is_member = function.is_system
            && matches!(tree[place].kind, ExprKind::Member { .. })
            && (is_lock || !holds_pointer(tree, ty));
        // A lone character, or an array of one element, may stand for all that follows it.
        let is_open = matches!(tree.types.kind(ty), TypeKind::Array(_, ArrayLength::Fixed(1)));
        tree.types.size_of(ty).filter(|&size| is_member && size > 1 && !is_open)
    }

    /// Any result of a call of `function`. It is a choice even if it is dropped, so that a
    /// reproducer can give one value for each call.
    pub fn any_result(&mut self, function: SymbolId, shape: Shape, call: &Call) -> Term {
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

    pub fn call_input(
        &mut self,
        function: SymbolId,
        name: &str,
        shape: Shape,
        call: &Call,
    ) -> InputId {
        let origin = Origin::Call(self.user[self.user[function].name].to_owned());
        self.input(name, origin, shape, Source { symbol: Some(function), span: Some(call.span) })
    }
}
