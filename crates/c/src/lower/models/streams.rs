//! `FILE`s: the standard ones, and those that are handed to the C library.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{ExprKind, SymbolId};
use quod_ir::{CheckKind, Fill, Property, is_null};
use quod_logic::Term;

use super::{Argument, Call, Lowerer};

const STREAMS: [&str; 3] = ["stdin", "stdout", "stderr"];
/// `sizeof(FILE)` in glibc for x86-64, which is more than for i386.
const FILE_SIZE: u64 = 216;

pub(in crate::lower) fn stream_number(name: &str) -> Option<usize> {
    STREAMS.iter().position(|&stream| stream == name)
}

impl Lowerer<'_> {
    /// The `FILE` of a standard stream.
    pub fn stream(&mut self, number: usize) -> Term {
        self.library_object(STREAMS[number], |this| {
            let id = this.new_static(&format!("*{}", STREAMS[number]), FILE_SIZE, 8, true);
            this.program.statics[id].fill = Fill::Any;
            id
        })
    }

    /// Whether an argument is a `FILE *`, whose contents are the C library's own.
    pub(super) fn is_stream(&self, argument: &Argument) -> bool {
        let (tree, types) = (self.tree, &self.tree.types);
        let pointee = argument.source.and_then(|source| types.pointee(tree[source].ty));
        let tag = pointee.and_then(|pointee| types.as_record(pointee)?.tag);
        tag.is_some_and(|tag| &tree[tag] == "_IO_FILE")
    }

    /// A function of the C library fails on a stream that is not open. `fflush` takes null too.
    pub(super) fn require_streams(&mut self, symbol: SymbolId, call: &Call) {
        let (terms, name) = (self.terms, &self.user[self.user[symbol].name]);
        for argument in &call.arguments {
            if self.user[symbol].is_system
                && self.is_stream(argument)
                && !self.is_standard_stream(argument)
            {
                self.note_precondition(symbol, call.span);
                let is_excused =
                    terms.and(name.starts_with("fflush").into(), is_null(terms, argument.value));
                self.when(terms.not(is_excused), |this| {
                    this.require_stream(argument, name, call.span)
                });
            }
        }
    }

    pub(super) fn require_stream(&mut self, stream: &Argument, name: &str, span: Span) {
        if !self.is_standard_stream(stream) {
            let property =
                Property::Accessible { pointer: stream.value, size: self.size(1), write: false };
            self.require(CheckKind::Pointer, span, property, || {
                format!(
                    "`{name}` gets a stream that is null or closed, or memory that it cannot access"
                )
            });
        }
    }

    fn is_standard_stream(&self, argument: &Argument) -> bool {
        let tree = self.tree;
        let Some(&ExprKind::Load(place)) = argument.source.map(|id| &tree[id].kind) else {
            return false;
        };
        matches!(tree[place].kind, ExprKind::Symbol(id) if stream_number(&tree[tree[id].name]).is_some())
    }
}
