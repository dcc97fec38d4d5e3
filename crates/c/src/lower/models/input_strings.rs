//! The functions of `environment` that bring strings in.

use quod_c_syntax::tree::SymbolId;
use quod_ir::{Access, Action, Assumed, Fill, Property};
use quod_logic::Term;

use super::format::{Scanned, literal_text, scanned};
use super::{Call, Lowerer, ModelCall, Shape};
use crate::compiled::Delivery;

/// The length of the longest string that arrives with no stated bound.
const LONGEST: u64 = i32::MAX as u64 - 1;
/// More than glibc's longest message has, with its zero.
const MESSAGE_SIZE: u64 = 64;

impl<'a> Lowerer<'a> {
    pub(super) fn longest(&self) -> u64 {
        LONGEST.min(self.program.max_size() - 1)
    }

    /// The zero of a string that arrived is assumed rather than stored, which makes it one of the
    /// bytes that a counterexample records.
    pub(super) fn assume_ends_in_zero(&mut self, from: Term, size: Term) {
        let last = self.terms.advance(from, self.terms.sub(size, self.size(1)));
        let last = self.load_bits(last, Access::whole(8), Shape::BYTE);
        self.assume(Property::Holds(self.terms.is_zero(last)), Assumed::Stated);
    }

    fn deliver_string(&mut self, to: Term, from: Term, size: Term) {
        self.assume_ends_in_zero(from, size);
        self.emit(Action::Copy { to, from, size });
    }

    pub(super) fn read_line(
        &mut self,
        symbol: SymbolId,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Term> {
        let terms = self.terms;
        let [to, count, _] = self.arguments(call, [Shape::Pointer, Shape::INT, Shape::Pointer])?;
        self.require_streams(symbol, call);
        let has_room = terms.slt(terms.bits(32, 0), count);
        let bytes = terms.ite(has_room, terms.resize(count, self.width, false), self.size(0));
        self.require_buffer(symbol, to, bytes, true, model);
        let from = self.scratch(bytes, Fill::Zero, model);
        self.clobber(symbol, call, vec![(from, Some(0))], Delivery::Returned(0));
        let got = self.any_result(symbol, Shape::Bool, call);
        let succeeds = self.truth(got, Shape::Bool);
        self.assume(Property::Holds(terms.or(has_room, terms.not(succeeds))), Assumed::Stated);
        self.when(succeeds, |this| {
            let length = this.any_up_to(terms.sub(bytes, this.size(1)), model);
            this.deliver_string(to, from, terms.add(length, this.size(1)));
        });
        Some(terms.ite(succeeds, to, self.null()))
    }

    pub(super) fn scan(
        &mut self,
        symbol: SymbolId,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Term> {
        let (terms, first) = (self.terms, if model.name == "scanf" { 1 } else { 2 });
        let format = literal_text(self.tree, call.arguments.get(first - 1)?.source?)?;
        let items = scanned(format, self.user.target())?;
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
                    let mut most = self.size(width.unwrap_or(LONGEST).min(self.longest()));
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
        self.clobber(symbol, call, pointers.collect(), Delivery::InPlace);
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

    /// `strftime`. Where the text would not fit, it is trusted to leave an empty string.
    pub(super) fn write_time(
        &mut self,
        symbol: SymbolId,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Term> {
        let (terms, one) = (self.terms, self.size(1));
        let [to, bytes] = self.arguments(call, [Shape::Pointer, self.size_shape()])?;
        self.require_buffer(symbol, to, bytes, true, model);
        let from = self.scratch(bytes, Fill::Zero, model);
        self.clobber(symbol, call, vec![(from, Some(0))], Delivery::InPlace);
        let is_empty = terms.is_zero(bytes);
        let length =
            self.result_within(symbol, 0, terms.ite(is_empty, bytes, terms.sub(bytes, one)), call);
        let size = terms.add(terms.resize(length, self.width, false), one);
        self.when(terms.not(is_empty), |this| this.deliver_string(to, from, size));
        Some(length)
    }

    /// `getline`. It always moves the line to a new block, as it is free to.
    pub(super) fn allocate_line(
        &mut self,
        symbol: SymbolId,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Term> {
        let [line, capacity] = self.arguments(call, [Shape::Pointer, Shape::Pointer])?;
        self.require_streams(symbol, call);
        self.note_precondition(symbol, call.span);
        let old = self.load_argument(line, Shape::Pointer, call.span);
        self.require_freeable(old, call.span);
        let (from, size, result) = self.arriving_string(symbol, true, model, call);
        self.emit(Action::Release { pointer: old });
        self.store_through(capacity, size, call.span);
        self.deliver_block(line, from, size, model);
        Some(result)
    }

    /// `asprintf`, whose text is not worked out.
    pub(super) fn allocate_text(
        &mut self,
        symbol: SymbolId,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Term> {
        let [place, _] = self.arguments(call, [Shape::Pointer, Shape::Pointer])?;
        self.note_precondition(symbol, call.span);
        self.read_format(&call.arguments[1..], model.name == "vasprintf", model);
        let (from, size, result) = self.arriving_string(symbol, false, model, call);
        self.when(self.terms.not(self.sign_of(result)), |this| {
            this.deliver_block(place, from, size, model)
        });
        Some(result)
    }

    /// Any string, its size, and a result that is its length or -1.
    fn arriving_string(
        &mut self,
        symbol: SymbolId,
        replaces: bool,
        model: ModelCall<'a>,
        call: &Call,
    ) -> (Term, Term, Term) {
        let terms = self.terms;
        let length = self.any_up_to(self.size(self.longest()), model);
        let size = terms.add(length, self.size(1));
        let from = self.scratch(size, Fill::Zero, model);
        self.clobber(symbol, call, vec![(from, Some(0))], Delivery::Allocated { replaces });
        let result = self.result_within(symbol, -1, self.size(self.longest()), call);
        let mut is_length = terms.eq(terms.resize(result, self.width, true), length);
        if replaces {
            // A line has a character, if only its newline.
            is_length = terms.and(is_length, terms.not(terms.is_zero(length)));
        }
        self.assume(Property::Holds(terms.or(self.sign_of(result), is_length)), Assumed::Stated);
        (from, size, result)
    }

    /// Stores at `place` a new block that holds the string.
    fn deliver_block(&mut self, place: Term, from: Term, size: Term, model: ModelCall<'a>) {
        let site = self.heap_site(Fill::Unwritten, self.user.target().max_align, model);
        let block = self.allocate(site, size);
        self.deliver_string(block, from, size);
        self.store_through(place, block, model.span);
    }

    /// Any short string, which the program need not free.
    pub(super) fn message(&mut self, model: ModelCall<'a>) -> Term {
        let text = self.library_block(self.size(MESSAGE_SIZE), Fill::Any, model);
        let pointer = self.terms.advance(text, self.size(MESSAGE_SIZE - 1));
        self.emit(Action::Store {
            pointer,
            value: self.terms.bits(8, 0),
            access: Access::whole(8),
        });
        text
    }
}
