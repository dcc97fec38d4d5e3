//! The stored prefix of an array and the terminator of a string, as ghosts in the relations.

use quod_domains::linear::{Compare, Linearise};
use quod_domains::numbers::Range;
use quod_domains::numbers::Reading::Signed;
use quod_ir::{Access, Fill};
use quod_logic::{Sort, Symbol, Term};

use super::State;
use super::access::Extent;
use crate::abstraction::memory::{Location, ObjectId};
use crate::abstraction::places::Role;
use crate::abstraction::relations::Envelope;

impl State<'_> {
    pub(super) fn forget_measure(&mut self, role: Role) {
        if self.is_relational() {
            self.forget(self.context.measure(role));
        }
    }

    /// Gives a prefix or terminator a value that is within the object.
    fn measure(&mut self, role: Role, id: ObjectId, number: Envelope) {
        let Some(object) = self.object(id) else { return };
        let (low, high) =
            (-self.maximum(&number.negated(), i128::MIN), self.maximum(&number, i128::MIN));
        let (low, high) = (low.max(0), high.min(object.sizes.bounds(Signed).1));
        match Range::between(self.context.program.pointer_width, Signed, low, high) {
            range if range.is_empty() => self.forget_measure(role),
            range => self.set_measure(self.context.measure(role), number, range),
        }
    }

    /// Follows a write that may be to this object. `is_sure` says that all its bytes are stored.
    pub(super) fn track_write(
        &mut self,
        id: ObjectId,
        extent: &Extent,
        is_sure: bool,
        is_zero: bool,
    ) {
        let loses_terminator = !is_zero
            && self.measured(Role::Terminator(id)).is_some_and(|zero| {
                !self.precedes(&extent.end, &zero) && !self.precedes(&zero.offset(1), &extent.start)
            });
        if let Some(prefix) = self.measured(Role::Prefix(id))
            && is_sure
            && self.precedes(&extent.start, &prefix)
            && self.precedes(&prefix, &extent.end)
        {
            self.measure(Role::Prefix(id), id, extent.end);
        }
        if loses_terminator {
            self.forget_measure(Role::Terminator(id));
        }
    }

    fn terminator(&self, id: ObjectId) -> Option<Envelope> {
        let program = self.context.program;
        let Some(text) =
            program.static_of(id.0).map(|id| &program.statics[id]).filter(|s| s.read_only)
        else {
            return self.measured(Role::Terminator(id));
        };
        // The text ends at the first byte that is zero, or is left to a fill of zeros.
        let mut end = 0;
        for initial in text.contents.iter().take_while(|_| text.fill == Fill::Zero) {
            let is_next = initial.offset == end && initial.access == Access::whole(8);
            if !is_next || program.terms.value(initial.value) == Some(0) {
                break;
            }
            end += 1;
        }
        let is_taken = |offset| {
            text.contents.iter().any(|initial| {
                (initial.offset..initial.offset + u64::from(initial.access.bytes()))
                    .contains(&offset)
                    && program.terms.value(initial.value) != Some(0)
            })
        };
        (self.is_relational() && text.fill == Fill::Zero && end < text.size && !is_taken(end))
            .then(|| Envelope::between((end.into(), end.into())))
    }

    /// The byte at this offset of the object, which is unique, is zero.
    pub(super) fn adopt_terminator(&mut self, id: ObjectId, offset: Envelope) {
        if self.is_relational() && !self.context.is_read_only(id) && self.terminator(id).is_none() {
            self.measure(Role::Terminator(id), id, offset);
        }
    }

    /// The pointer points to a zero byte.
    pub(super) fn offer_terminator(&mut self, pointer: Term) {
        if let Some(id) = self.only_object(pointer).filter(|_| self.is_relational()) {
            self.adopt_terminator(id, self.exactly(pointer, Signed));
        }
    }

    /// All of the object, which is unique, is zero. Its last byte is the likeliest to stay so.
    pub(super) fn terminate_at_end(&mut self, id: ObjectId) {
        self.forget_measure(Role::Terminator(id));
        if let Some(sizes) =
            self.object(id).map(|object| object.sizes).filter(|sizes| !sizes.contains(0))
        {
            let size = self.size_form(id).unwrap_or(Envelope::between(sizes.bounds(Signed)));
            self.adopt_terminator(id, size.offset(-1));
        }
    }

    pub(super) fn find_initial_terminators(&mut self) {
        let statics = self.context.program.statics.iter();
        for (id, text) in statics.filter(|(_, s)| s.align == 1 && s.size > 1 && !s.read_only) {
            let (id, last) = (ObjectId(id.object()), i128::from(text.size) - 1);
            let at = Location::bytes(last, last + 1);
            if self.is_relational()
                && self
                    .object(id)
                    .is_some_and(|o| o.contents.load(at, Sort::bits(8), false).is_zero())
            {
                self.adopt_terminator(id, Envelope::between((last, last)));
            }
        }
    }

    /// Where a copy puts the terminator of its source, if it surely copies that.
    pub(super) fn copied_terminator(
        &self,
        from: Term,
        read: &Extent,
        written: &Extent,
    ) -> Option<Envelope> {
        let zero = self.terminator(self.only_object(from)?)?;
        let is_copied =
            self.precedes(&read.start, &zero) && self.precedes(&zero.offset(1), &read.end);
        zero.minus(&read.start).filter(|_| is_copied)?.plus(&written.start)
    }

    /// A byte that is not zero is not the terminator; one that is may serve as it.
    pub(super) fn update_terminators(&mut self, changed: &[Symbol]) -> Option<()> {
        let is_news =
            |&(ghost, _, access): &_| access == Access::whole(8) && changed.contains(&ghost);
        for (ghost, pointer, _) in self.contents().filter(is_news).collect::<Vec<_>>() {
            if self.range(ghost).value() == Some(0) {
                self.offer_terminator(pointer);
            } else if !self.range(ghost).contains(0)
                && let Some(zero) = self.only_object(pointer).and_then(|id| self.terminator(id))
                && let Some(distance) = self.exactly(pointer, Signed).minus(&zero)
            {
                self.assume_nonzero(&distance)?;
            }
        }
        Some(())
    }
}
