//! Functions that talk to the world outside. Each is still a function with no body, which is trusted
//! and which a reproducer replaces; but it needs, writes and returns only what its standard says.

use quod_c_syntax::Span;
use quod_c_syntax::tree::SymbolId;
use quod_ir::{Action, Assumed, Fill, Property};
use quod_logic::Term;

use super::{Call, Lowerer, ModelCall, Outcome, Shape};
use crate::compiled::Delivery;

/// Those that return a message of their own. A reproducer leaves them to the C library.
pub(super) const MESSAGES: &[&str] = &["strerror", "strsignal", "gai_strerror", "inet_ntoa"];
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
        let is_integer = matches!(call.result, Shape::Int(integer) if integer.bits >= self.user.target().int_bits());
        let result = match name {
            "fgets" if call.result == pointer => self.read_line(symbol, model, call)?,
            _ if MESSAGES.contains(&name) && call.result == pointer => self.message(model),
            _ if !is_integer => return None,
            "rand" | "random" | "lrand48" if name == "rand" || is_posix => self.result_within(
                symbol,
                0,
                self.size(self.program.max_size().min(i32::MAX as u64)),
                call,
            ),
            "getchar" | "getc" | "fgetc" => {
                self.require_streams(symbol, call);
                self.clobber(symbol, call, Vec::new(), Delivery::InPlace);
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
            "strftime" => self.write_time(symbol, model, call)?,
            "getline" | "getdelim" if is_posix => self.allocate_line(symbol, model, call)?,
            "asprintf" | "vasprintf" if is_posix => self.allocate_text(symbol, model, call)?,
            "scanf" | "fscanf" | "sscanf" => self.scan(symbol, model, call)?,
            _ => return None,
        };
        self.trust("no-body", model.name.to_owned(), Some(call.span));
        Some((result, call.result))
    }

    /// Any result from `least`, which is 0 or -1, to `most`, which is a size.
    pub(super) fn result_within(
        &mut self,
        symbol: SymbolId,
        least: i128,
        most: Term,
        call: &Call,
    ) -> Term {
        let (terms, result) = (self.terms, self.any_result(symbol, call.result, call));
        let (width, wide) = (terms.width(result), terms.width(result).max(self.width));
        let is_within = terms.or(
            terms.ule(terms.resize(result, wide, true), terms.resize(most, wide, false)),
            terms.eq(result, terms.int(width, least)),
        );
        // As two bounds where that says the same, since intervals can use those.
        let is_within = match terms.value(most) {
            Some(most) if most >> (width - 1) == 0 => terms.and(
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
        self.clobber(
            symbol,
            call,
            staged.map(|to| (to, Some(index))).into_iter().collect(),
            Delivery::InPlace,
        );
        staged
    }

    pub(super) fn require_buffer(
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

    pub(super) fn note_precondition(&mut self, symbol: SymbolId, span: Span) {
        let span = self.span_id(span);
        self.origins.preconditions.insert(span, symbol);
    }
}
