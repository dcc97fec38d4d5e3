//! Functions that the program gives no body: the C library, gcc's builtins and the verifier's own.
//!
//! A model with no loop is built here from the IR's primitives. The others are in `library/`, and
//! are cloned for each call, so that their checks belong to that call.

mod bits;
mod cbmc;
mod contracts;
mod control;
mod ctype;
mod environment;
mod format;
mod formatting;
mod heap;
mod input_strings;
mod interfaces;
mod library;
mod locale;
mod math;
mod output;
mod streams;
mod transcendental;
mod unknown;

use quod_c_syntax::tree::{Definition, SymbolId};
use quod_c_syntax::types::Integer;
use quod_ir::StaticId;
use quod_logic::Term;

pub(super) use contracts::Contracts;
pub(super) use control::is_error_call;
pub(super) use streams::stream_number;

use super::Lowerer;
use super::call::{Argument, Call};
use super::function::{Instance, ModelCall};
use crate::shape::{Prototype, Shape};

/// A model's result, and its shape.
type Outcome = (Term, Shape);
const NOTHING: Outcome = (Term::FALSE, Shape::Void);

/// A library function's name, without the marks of a builtin or a fortified version.
pub(super) fn plain_name(name: &str) -> &str {
    let name = name.strip_prefix("__builtin_").unwrap_or(name);
    let fortified = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
    fortified
        .filter(|name| ["mem", "str", "stp"].iter().any(|p| name.starts_with(p)))
        .unwrap_or(name)
}

pub(super) fn allocates(name: &str) -> bool {
    heap::ALLOCATORS.contains(&name)
        || matches!(name, "strdup" | "strndup" | "getline" | "getdelim" | "asprintf" | "vasprintf")
}

/// Whether `name` has a model and is defined by the compiler or the C library.
pub(super) fn is_from_library(name: &str) -> bool {
    let plain = plain_name(name);
    let lists = [
        heap::ALLOCATORS,
        heap::OTHERS,
        control::FROM_LIBRARY,
        output::NAMES,
        ctype::NAMES,
        bits::NAMES,
        environment::MESSAGES,
    ];
    plain != name
        || lists.iter().any(|list| list.contains(&plain))
        || math::is_modelled(plain)
        || library::is_written_in_c(plain)
}

pub(super) fn bad_access(name: &str) -> String {
    let overlap = if matches!(name, "memcpy" | "mempcpy") { ", or its ranges overlap" } else { "" };
    format!("`{name}` accesses memory that is null, out of bounds, freed or read-only{overlap}")
}

impl<'a> Lowerer<'a> {
    /// Calls the model of a function of the user's tree, if there is one that fits the call.
    pub fn call_model(&mut self, symbol: SymbolId, call: &Call) -> Option<Term> {
        let spelled = &self.user[self.user[symbol].name];
        let (name, caller) = (plain_name(spelled), self.frame.function);
        let model = ModelCall { name, symbol: Some(symbol), span: call.span, caller };
        let outcome = (self.primitive(spelled, model, call))
            .or_else(|| self.environment_model(symbol, model, call))
            .or_else(|| self.formatting_model(model, call))
            .or_else(|| self.interface_model(symbol, model, call))
            .or_else(|| self.transcendental_model(symbol, name, call));
        if let Some(outcome) = outcome {
            return Some(self.deliver(outcome, call));
        }
        let instance = self.library_function(name, model)?;
        let Prototype { parameters, result, .. } = Prototype::of(instance.tree, instance.symbol);
        let fits =
            self.accepts(call, &parameters) && (!call.is_used || result.passes_for(call.result));
        if fits && (self.formats_roughly(name, call) || library::PARSERS_OF_FLOATS.contains(&name))
        {
            self.trust("no-body", name.to_owned(), Some(call.span));
        }
        fits.then(|| self.call_body(instance, call))
    }

    /// A call from one function of the library to another, or to a primitive.
    pub fn call_within_model(
        &mut self,
        symbol: SymbolId,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Term {
        let tree = self.tree;
        if let Definition::Function(_) = tree[symbol].definition {
            return self.call_body(Instance { tree, symbol, model: Some(model) }, call);
        }
        let outcome = self.primitive(&tree[tree[symbol].name], model, call);
        self.deliver(outcome.expect("the library calls only primitives"), call)
    }

    fn primitive(&mut self, spelled: &str, model: ModelCall<'a>, call: &Call) -> Option<Outcome> {
        let name = plain_name(spelled);
        (self.control_model(spelled, model, call))
            .or_else(|| self.cbmc_model(spelled, model, call))
            .or_else(|| self.contract_model(spelled, model, call))
            .or_else(|| self.library_primitive(name, model, call))
            .or_else(|| self.heap_model(name, model, call))
            .or_else(|| self.output_model(name, model, call))
            .or_else(|| self.bits_model(spelled, call))
            .or_else(|| self.math_model(name, call))
            .or_else(|| self.ctype_model(name, call))
            .or_else(|| self.locale_model(name, call))
    }

    fn deliver(&mut self, (value, shape): Outcome, call: &Call) -> Term {
        if call.is_used { self.pass(value, shape, call.result, call.span) } else { Term::FALSE }
    }

    fn accepts(&self, call: &Call, shapes: &[Shape]) -> bool {
        call.arguments.len() >= shapes.len()
            && call
                .arguments
                .iter()
                .zip(shapes)
                .all(|(given, &wanted)| given.shape.passes_for(wanted))
    }

    /// The first arguments, in these shapes; `None` if this is some other function of that name.
    fn arguments<const N: usize>(&mut self, call: &Call, shapes: [Shape; N]) -> Option<[Term; N]> {
        self.accepts(call, &shapes).then(|| {
            std::array::from_fn(|at| {
                let given = call.arguments[at];
                self.convert(given.value, given.shape, shapes[at], call.span)
            })
        })
    }

    fn size_shape(&self) -> Shape {
        Shape::Int(Integer { bits: self.width, signed: false })
    }

    /// The address of an object of the C library, which `make` makes when it is first needed.
    fn library_object(
        &mut self,
        name: &'static str,
        make: impl FnOnce(&mut Self) -> StaticId,
    ) -> Term {
        let id = self.globals.builtin.get(name).copied().unwrap_or_else(|| make(self));
        self.globals.builtin.insert(name, id);
        self.static_address(id)
    }

    pub(super) fn errno(&mut self) -> Term {
        let int = self.user.target().int;
        self.library_object("errno", |this| this.new_static("errno", int.size, int.align, false))
    }
}
