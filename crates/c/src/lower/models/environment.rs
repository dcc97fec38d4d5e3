//! Functions that talk to the world outside. Each is still a function with no body, which is trusted
//! and which a reproducer replaces; but it needs, writes and returns only what its standard says.

use quod_c_syntax::tree::SymbolId;
use quod_ir::{Access, Action, Assumed, Fill, Property, Storage, is_null};
use quod_logic::Term;

use super::format::{Scanned, literal_text, scanned};
use super::{Call, Lowerer, ModelCall, Outcome, Shape};
use crate::Source;

/// Those that return a message of their own. A reproducer leaves them to the C library.
pub(super) const MESSAGES: &[&str] = &["strerror", "strsignal", "gai_strerror", "inet_ntoa"];
/// More than glibc's longest message has, with its zero.
const MESSAGE_SIZE: u64 = 64;
const MSG_TRUNC: u128 = 0x20;

impl<'a> Lowerer<'a> {
    pub(super) fn environment_model(
        &mut self,
        symbol: SymbolId,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        let (terms, size, pointer) = (self.terms, self.size_shape(), Shape::Pointer);
        let name = model.name.strip_suffix("_unlocked").unwrap_or(model.name);
        // Programs that do not include POSIX's headers are free to use its names.
        let is_posix = self.user[symbol].is_system;
        let is_integer = matches!(call.result, Shape::Int(integer) if integer.bits >= 32);
        let result = match name {
            "fgets" if call.result == pointer => self.read_line(symbol, model, call)?,
            _ if MESSAGES.contains(&name) && call.result == pointer => self.message(model),
            _ if !is_integer => return None,
            "rand" | "random" | "lrand48" if name == "rand" || is_posix => {
                self.result_within(symbol, 0, self.size(i32::MAX as u64), call)
            }
            "getchar" | "getc" | "fgetc" => {
                self.require_streams(symbol, call);
                self.clobber(symbol, call, Vec::new(), false);
                self.result_within(symbol, -1, self.size(255), call)
            }
            "fread" | "fwrite" => {
                let [buffer, step, count, _] =
                    self.arguments(call, [pointer, size, size, pointer])?;
                self.require_streams(symbol, call);
                let bytes = terms.mul(step, count);
                let bytes =
                    terms.ite(self.product_fits(step, count), bytes, terms.ones(self.width));
                let staged = self.stage(symbol, (buffer, 0), bytes, name == "fread", model, call);
                let most = terms.ite(terms.is_zero(step), step, count);
                let result = self.result_within(symbol, 0, most, call);
                if let Some(from) = staged {
                    let mut got = terms.mul(terms.resize(result, self.width, false), step);
                    if terms.value(step) != Some(1) {
                        // A part of one more item may arrive.
                        let part = self.any_up_to(terms.sub(step, self.size(1)), model);
                        got = terms.ite(terms.eq(got, bytes), got, terms.add(got, part));
                    }
                    self.deliver_bytes(buffer, from, got);
                }
                result
            }
            "read" | "pread" | "recv" | "write" | "pwrite" | "send" if is_posix => {
                let [_, buffer, bytes] = self.arguments(call, [Shape::INT, pointer, size])?;
                if name == "recv" && terms.value(call.arguments.get(3)?.value)? & MSG_TRUNC != 0 {
                    return None;
                }
                let is_input = name.contains("re");
                let staged = self.stage(symbol, (buffer, 1), bytes, is_input, model, call);
                let result = self.result_within(symbol, -1, bytes, call);
                if let Some(from) = staged {
                    let got = terms.resize(result, self.width, true);
                    self.deliver_bytes(
                        buffer,
                        from,
                        terms.ite(self.sign_of(got), self.size(0), got),
                    );
                }
                result
            }
            "scanf" | "fscanf" | "sscanf" => self.scan(symbol, model, call)?,
            _ => return None,
        };
        self.trust("no-body", model.name.to_owned(), Some(call.span));
        Some((result, call.result))
    }

    /// Any result from `least`, which is 0 or -1, to `most`, which is a size.
    fn result_within(&mut self, symbol: SymbolId, least: i128, most: Term, call: &Call) -> Term {
        let (terms, result) = (self.terms, self.any_result(symbol, call.result, call));
        let (width, wide) = (terms.width(result), terms.width(result).max(self.width));
        let is_within = terms.or(
            terms.ule(terms.resize(result, wide, true), terms.resize(most, wide, false)),
            terms.eq(result, terms.int(width, least)),
        );
        // As two bounds where that says the same, since intervals can use those.
        let is_within = match terms.value(most) {
            Some(most) if most <= i32::MAX as u128 => terms.and(
                terms.sle(terms.int(width, least), result),
                terms.sle(result, terms.bits(width, most)),
            ),
            _ => is_within,
        };
        self.assume(Property::Holds(is_within), Assumed::Stated);
        result
    }

    /// Requires a buffer, which is the argument at `index`. For input, gives an object that stands
    /// for it and holds what may arrive, so that nothing around the buffer is written.
    fn stage(
        &mut self,
        symbol: SymbolId,
        (buffer, index): (Term, usize),
        bytes: Term,
        is_input: bool,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Term> {
        self.require_buffer(symbol, buffer, bytes, is_input, model);
        let staged = is_input.then(|| self.scratch(bytes, Fill::Zero, model));
        self.clobber(symbol, call, staged.map(|to| (to, Some(index))).into_iter().collect(), false);
        staged
    }

    fn require_buffer(
        &mut self,
        symbol: SymbolId,
        buffer: Term,
        bytes: Term,
        write: bool,
        model: ModelCall<'a>,
    ) {
        self.note_precondition(symbol, model.span);
        self.when(self.terms.not(self.terms.is_zero(bytes)), |this| {
            this.require_range(buffer, bytes, write, model.name, model.span)
        });
    }

    fn deliver_bytes(&mut self, to: Term, from: Term, size: Term) {
        self.when(self.terms.not(self.terms.is_zero(size)), |this| {
            this.emit(Action::Copy { to, from, size })
        });
    }

    /// Copies a string that arrived. Its zero is assumed rather than stored, which makes it one of
    /// the bytes that a counterexample records.
    fn deliver_string(&mut self, to: Term, from: Term, size: Term) {
        let last = self.terms.advance(from, self.terms.sub(size, self.size(1)));
        let last = self.load_bits(last, Access::whole(8), Shape::BYTE);
        self.assume(Property::Holds(self.terms.is_zero(last)), Assumed::Stated);
        self.emit(Action::Copy { to, from, size });
    }

    fn read_line(&mut self, symbol: SymbolId, model: ModelCall<'a>, call: &Call) -> Option<Term> {
        let terms = self.terms;
        let [to, count, _] = self.arguments(call, [Shape::Pointer, Shape::INT, Shape::Pointer])?;
        self.require_streams(symbol, call);
        let has_room = terms.slt(terms.bits(32, 0), count);
        let bytes = terms.ite(has_room, terms.resize(count, self.width, false), self.size(0));
        self.require_buffer(symbol, to, bytes, true, model);
        let from = self.scratch(bytes, Fill::Zero, model);
        self.clobber(symbol, call, vec![(from, Some(0))], true);
        let got = self.any_result(symbol, Shape::Bool, call);
        let succeeds = self.truth(got, Shape::Bool);
        self.assume(Property::Holds(terms.or(has_room, terms.not(succeeds))), Assumed::Stated);
        self.when(succeeds, |this| {
            let length = this.any_up_to(terms.sub(bytes, this.size(1)), model);
            this.deliver_string(to, from, terms.add(length, this.size(1)));
        });
        Some(terms.ite(succeeds, to, self.null()))
    }

    fn scan(&mut self, symbol: SymbolId, model: ModelCall<'a>, call: &Call) -> Option<Term> {
        let (terms, first) = (self.terms, if model.name == "scanf" { 1 } else { 2 });
        let format = literal_text(self.tree, call.arguments.get(first - 1)?.source?)?;
        let items = scanned(format, u64::from(self.width / 8))?;
        let targets = &call.arguments[first..];
        self.require_streams(symbol, call);
        self.note_precondition(symbol, call.span);
        if model.name == "sscanf" {
            self.read_string(call.arguments[0], None, model);
        }
        let has_targets = targets.len() >= items.len()
            && targets[..items.len()].iter().all(|target| target.shape == Shape::Pointer);
        if !has_targets {
            self.mismatched_format(model);
            return None;
        }
        let mut staged = Vec::new();
        for (&item, target) in items.iter().zip(targets) {
            let size = match item {
                Scanned::Bytes(bytes) => self.size(bytes),
                Scanned::String(width) => {
                    let mut most = self.size(width.unwrap_or(i32::MAX as u64 - 1));
                    if model.name == "sscanf" {
                        // The caller may know what the string holds, so the field is trusted to fit.
                        self.require_range(target.value, self.size(1), true, model.name, call.span);
                        let room = terms.sub(self.room(target.value), self.size(1));
                        most = terms.ite(terms.ult(room, most), room, most);
                    }
                    terms.add(self.any_up_to(most, model), self.size(1))
                }
            };
            self.require_range(target.value, size, true, model.name, call.span);
            staged.push((self.scratch(size, Fill::Zero, model), size));
        }
        let pointers = (first..).zip(&staged).map(|(index, &(from, _))| (from, Some(index)));
        self.clobber(symbol, call, pointers.collect(), false);
        let result = self.result_within(symbol, -1, self.size(items.len() as u64), call);
        for (index, (from, size)) in staged.into_iter().enumerate() {
            let is_stored = terms.slt(terms.bits(terms.width(result), index as u128), result);
            let to = targets[index].value;
            self.when(is_stored, |this| match items[index] {
                Scanned::Bytes(_) => this.emit(Action::Copy { to, from, size }),
                Scanned::String(_) => this.deliver_string(to, from, size),
            });
        }
        Some(result)
    }

    /// Any short string, which the program need not free.
    fn message(&mut self, model: ModelCall<'a>) -> Term {
        let source = Source { symbol: None, span: Some(model.span) };
        let site = self.stack_site(model.name, Fill::Any, 1, source);
        self.program.sites[site].storage = Storage::Heap;
        let text = self.allocate(site, self.size(MESSAGE_SIZE));
        let pointer = self.terms.advance(text, self.size(MESSAGE_SIZE - 1));
        self.emit(Action::Store {
            pointer,
            value: self.terms.bits(8, 0),
            access: Access::whole(8),
        });
        text
    }

    /// Whether an argument is a `FILE *`, whose contents are the C library's own.
    pub(super) fn is_stream(&self, argument: &super::Argument) -> bool {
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
                    this.require(quod_ir::CheckKind::Pointer, call.span, property, || {
                        format!("`{name}` gets a null stream, or memory that it cannot access")
                    })
                });
            }
        }
    }

    fn is_standard_stream(&self, argument: &super::Argument) -> bool {
        use quod_c_syntax::tree::ExprKind::{Load, Symbol};
        let tree = self.tree;
        let Some(&Load(place)) = argument.source.map(|id| &tree[id].kind) else { return false };
        matches!(tree[place].kind, Symbol(id) if super::stream_number(&tree[tree[id].name]).is_some())
    }

    fn note_precondition(&mut self, symbol: SymbolId, span: quod_c_syntax::Span) {
        let span = self.span_id(span);
        self.origins.preconditions.insert(span, symbol);
    }
}
