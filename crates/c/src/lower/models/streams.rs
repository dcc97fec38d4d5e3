//! `FILE`s: the standard ones, and those that are handed to the C library.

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

    /// A function of the C library, other than `fflush`, fails on a null stream.
    pub(super) fn require_streams(&mut self, symbol: SymbolId, call: &Call) {
        let (terms, name) = (self.terms, &self.user[self.user[symbol].name]);
        if !self.user[symbol].is_system || name.starts_with("fflush") {
            return;
        }
        for argument in &call.arguments {
            if self.is_stream(argument) && !self.is_standard_stream(argument) {
                let pointer = argument.value;
                self.note_precondition(symbol, call.span);
                // As an access, so that a caller's null pointer breaks only the entry's assumption.
                self.when(is_null(terms, pointer), |this| {
                    let property =
                        Property::Accessible { pointer, size: this.size(1), write: false };
                    this.require(CheckKind::Pointer, call.span, property, || {
                        format!("`{name}` gets a null stream, or memory that it cannot access")
                    })
                });
            }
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
