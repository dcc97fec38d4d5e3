//! The models that are written in C, and the primitives that only they call.

use quod_c_syntax as syntax;
use quod_ir::{Action, Fill, Origin};
use quod_logic::{Sort, Term};

use super::{Call, Instance, Lowerer, ModelCall, NOTHING, Outcome, Shape};
use crate::{Purpose, Source};

const LIBRARY: &str = concat!(
    include_str!("library/primitives.c"),
    include_str!("library/string.c"),
    include_str!("library/stdlib.c"),
    include_str!("library/stdio.c"),
    include_str!("library/math.c"),
);

/// They work out only short numbers.
pub(super) const PARSERS_OF_FLOATS: [&str; 3] = ["strtod", "strtof", "atof"];

/// The name of each public function starts a line.
pub(super) fn is_written_in_c(name: &str) -> bool {
    LIBRARY.contains(&format!("\n{name}("))
}

impl<'a> Lowerer<'a> {
    pub(super) fn library_function(
        &mut self,
        name: &str,
        model: ModelCall<'a>,
    ) -> Option<Instance<'a>> {
        if !is_written_in_c(name) {
            return None;
        }
        let tree = self.library.get_or_init(|| {
            let options = syntax::Options::new(self.user.target().clone());
            syntax::parse_source("library.i", LIBRARY, &options).expect("the library is valid C")
        });
        let symbol = *tree.units[0].symbols.iter().find(|&&id| &tree[tree[id].name] == name)?;
        Some(Instance { tree, symbol, model: Some(model) })
    }

    /// Calls a function that the library is known to have, as a part of `model`.
    pub(super) fn call_library(
        &mut self,
        name: &str,
        model: ModelCall<'a>,
        arguments: impl IntoIterator<Item = (Term, Shape)>,
        result: Shape,
    ) -> Term {
        let instance = self.library_function(name, model).expect("the library defines it");
        let is_used = result != Shape::Void;
        self.call_body(instance, &Call { result, is_used, ..Call::implicit(arguments, model.span) })
    }

    /// The functions that `primitives.c` describes.
    pub(super) fn library_primitive(
        &mut self,
        name: &str,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        self.frame.model?;
        let (size, pointer, span) = (self.size_shape(), Shape::Pointer, call.span);
        let is_run = self.options.purpose == Purpose::Run;
        match name {
            "__quod_is_run" => return Some((self.terms.bits(32, is_run.into()), Shape::INT)),
            "__quod_is_big_endian" => {
                return Some(self.truth_value(self.program.is_big_endian.into()));
            }
            "__quod_any_up_to" => {
                let [most] = self.arguments(call, [size])?;
                return Some((self.any_up_to(most, model), size));
            }
            "__quod_room" => {
                let [from] = self.arguments(call, [pointer])?;
                return Some((self.room(from), size));
            }
            "__quod_require_readable" => {
                let [from, bytes] = self.arguments(call, [pointer, size])?;
                self.require_range(from, bytes, false, name, span);
            }
            "__quod_write_any" => {
                let [to, bytes] = self.arguments(call, [pointer, size])?;
                self.require_range(to, bytes, true, name, span);
                let from = self.scratch(bytes, Fill::Any, model);
                self.emit(Action::Copy { to, from, size: bytes });
            }
            // Formatting is unmodelled only in a run; a check must not even seem to reach it.
            "__quod_unmodelled" if model.name == "atexit" => {
                self.unmodelled(span, "so many calls of `atexit`")
            }
            "__quod_unmodelled" if is_run => {
                self.unmodelled(span, &format!("this text in `{}`", model.name))
            }
            "__quod_unmodelled" => {}
            _ => return None,
        }
        Some(NOTHING)
    }

    /// A choice of the model's own, which is not the function's result.
    pub(super) fn any_up_to(&mut self, most: Term, model: ModelCall<'a>) -> Term {
        let (name, shape) = (format!("length in {}", self.text(model.span)), self.size_shape());
        let source = Source { symbol: None, span: Some(model.span) };
        let input = self.input(&name, Origin::Call(model.name.to_owned()), shape, source);
        let any = self.arbitrary(shape, input);
        self.snapshot(self.terms.ite(self.terms.ult(any, most), any, most))
    }

    /// The bytes from `pointer`, which is accessible, to the end of its object.
    pub(super) fn room(&mut self, pointer: Term) -> Term {
        let size =
            self.compute(Sort::bits(self.width), |target| Action::SizeOf { target, pointer });
        self.terms.sub(size, self.terms.offset_of(pointer))
    }

    /// An object that ends with the current full expression.
    pub(super) fn scratch(&mut self, size: Term, fill: Fill, model: ModelCall<'a>) -> Term {
        let source = Source { symbol: None, span: Some(model.span) };
        let site = self.stack_site(&format!("(from {})", model.name), fill, 1, source);
        let object = self.allocate(site, size);
        self.frame.temporaries.push(object);
        object
    }
}
