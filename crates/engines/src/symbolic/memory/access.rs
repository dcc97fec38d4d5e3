//! Loads, stores, copies and fills through a pointer.

use quod_ir::{Access, Fill};
use quod_logic::{Sort, Term};

use super::contents::{Contents, Layer, MAX_CELL_OFFSET, Range, Source};
use super::datum::Datum;
use super::spot::Spot;
use super::targets::Target;
use super::{Change, Memory};
use crate::symbolic::names::{Name, Part};
use crate::symbolic::state::State;

/// A copy or fill of at most this many bytes is made cell by cell.
const CELLWISE_BYTES: u64 = 256;

impl Memory<'_> {
    pub fn load(&mut self, state: &State, pointer: Term, access: Access, sort: Sort) -> Term {
        let (datum, is_fixed) =
            self.load_datum(state, pointer, access.bytes().into(), sort.is_pointer());
        let loaded = datum.map(|datum| match sort {
            Sort::Pointer(_) => self.as_pointer(&state.heap, datum),
            _ => {
                let bits = self.as_number(datum);
                self.terms.extract(bits, access.shift.into(), access.width.into())
            }
        });
        if is_fixed == Term::FALSE {
            return loaded.unwrap_or_else(|| self.terms.constant(sort, 0));
        }
        let any =
            if sort.is_pointer() { self.any_pointer(&state.heap) } else { self.unknown(sort) };
        loaded.map_or(any, |loaded| self.terms.ite(is_fixed, any, loaded))
    }

    /// What a valid load from a known object gives, and when it is from a fixed address instead.
    pub(super) fn load_datum(
        &mut self,
        state: &State,
        pointer: Term,
        bytes: u64,
        as_pointer: bool,
    ) -> (Option<Datum>, Term) {
        let (targets, is_fixed) = self.targets(state, pointer, bytes);
        let datum = targets.into_iter().fold(None, |others, target| {
            let contents = self.contents(&state.heap, target.object);
            let datum = self.read(&contents, target.spot, bytes, as_pointer);
            Some(others.map_or(datum, |others| self.choose(target.condition, datum, others)))
        });
        (datum, is_fixed)
    }

    pub fn store(&mut self, state: &mut State, pointer: Term, value: Term, access: Access) {
        let bytes = access.bytes().into();
        for target in self.targets_to_write(state, pointer, bytes) {
            self.update(state, target, bytes, false, |memory, contents| {
                memory.write_value(contents, target.spot, value, access)
            });
        }
    }

    fn targets_to_write(&mut self, state: &State, pointer: Term, bytes: u64) -> Vec<Target> {
        let (mut targets, is_fixed) = self.targets(state, pointer, bytes);
        if is_fixed != Term::FALSE {
            self.change_unlisted();
            targets.extend(self.strayed_into(
                state,
                self.terms.offset_of(pointer),
                bytes,
                is_fixed,
            ));
        }
        targets
    }

    /// Changes at most `bytes` at the target, on the executions where it is the one.
    fn update(
        &mut self,
        state: &mut State,
        target: Target,
        bytes: u64,
        may_unwrite: bool,
        change: impl FnOnce(&mut Self, &mut Contents),
    ) {
        let (start, end) = (target.spot.low, target.spot.high.saturating_add(bytes));
        self.record(target.object, Change::Wrote { start, end, may_unwrite });
        // Taken out of the heap, the cells are not shared, and change in place.
        let held = state.heap.contents.slot(target.object).take();
        let mut contents = held.unwrap_or_else(|| self.object(target.object).initial.clone());
        let old = (target.condition != Term::TRUE).then(|| contents.clone());
        change(self, &mut contents);
        if let Some(old) = old {
            contents = self.join_contents(target.condition, contents, &old);
        }
        state.heap.contents.insert(target.object, contents);
    }

    fn size(&self, state: &State, size: Term) -> Option<Spot> {
        Spot::of(self.terms, &state.facts, size, self.program.max_size().into())
            .filter(|size| size.high > 0)
    }

    pub fn fill(&mut self, state: &mut State, to: Term, byte: Term, size: Term) {
        let Some(size) = self.size(state, size) else { return };
        for target in self.targets_to_write(state, to, size.low) {
            let is_all = target.spot.high == 0 && self.object(target.object).size == size.offset;
            self.update(state, target, size.high, false, |memory, contents| {
                if is_all && memory.terms.value(byte) == Some(0) {
                    *contents = Layer::Zero.into();
                } else if target.spot.is_known() && size.is_known() && size.low <= CELLWISE_BYTES {
                    for (at, bytes) in memory.pieces(target.spot.low, size.low) {
                        let bits = (1..bytes).fold(byte, |low, _| memory.terms.concat(byte, low));
                        memory.write(contents, Spot::at(memory.offset(at), at), memory.datum(bits));
                    }
                } else {
                    let (range, source) = (Range { start: target.spot, size }, Source::Byte(byte));
                    memory.push_layer(contents, |below| Layer::Range { range, source, below });
                }
            });
        }
    }

    /// Where `condition` holds, gives any bytes to a range that is accessible.
    pub(super) fn write_any(
        &mut self,
        state: &mut State,
        to: Term,
        size: Term,
        condition: Term,
        name: Name,
    ) {
        let Some(size) = self.size(state, size).filter(|_| condition != Term::FALSE) else {
            return;
        };
        for target in self.targets_to_write(state, to, size.low) {
            let target =
                Target { condition: self.terms.and(target.condition, condition), ..target };
            let name = self.names.under(name, Part::Object(target.object));
            let source = Source::Copy {
                contents: self.filled(Fill::Any, name, target.object),
                from: target.spot,
            };
            self.update(state, target, size.high, false, |memory, contents| {
                let range = Range { start: target.spot, size };
                memory.push_layer(contents, |below| Layer::Range { range, source, below });
            });
        }
    }

    /// A range as offsets and lengths, none of which crosses a multiple of the size of a pointer.
    fn pieces(&self, start: u64, bytes: u64) -> Vec<(u64, u64)> {
        let (end, next) = (start + bytes, |at: u64| (at + 1).next_multiple_of(self.pointer_bytes));
        let starts =
            std::iter::successors(Some(start), |&at| Some(next(at))).take_while(|&at| at < end);
        starts.map(|at| (at, next(at).min(end) - at)).collect()
    }

    pub fn copy(&mut self, state: &mut State, to: Term, from: Term, size: Term, name: Name) {
        let Some(size) = self.size(state, size) else { return };
        let (found, is_fixed) = self.targets(state, from, size.low);
        let mut sources: Vec<_> = found
            .into_iter()
            .map(|at| (self.contents(&state.heap, at.object), at.spot, at.condition))
            .collect();
        if is_fixed != Term::FALSE {
            let any = self.general_contents(&state.heap, name, None);
            sources.push((any, Spot::at(self.offset(0), 0), is_fixed));
        }
        let targets = self.targets_to_write(state, to, size.low);
        for (source, from, is_source) in sources {
            let data = self.cells_to_copy(&source, from, size);
            for &target in &targets {
                let target =
                    Target { condition: self.terms.and(target.condition, is_source), ..target };
                self.update(state, target, size.high, true, |memory, contents| match &data {
                    Some(data) if target.spot.is_known() || data.len() == 1 => {
                        for &(at, datum) in data {
                            memory.write(contents, target.spot.plus(memory.terms, at), datum);
                        }
                    }
                    _ => {
                        let range = Range { start: target.spot, size };
                        let source = Source::Copy { contents: source.clone(), from };
                        memory.push_layer(contents, |below| Layer::Range { range, source, below });
                    }
                });
            }
        }
    }

    /// A small range of `source` as data, by their offsets from its start, if no pointer is split.
    fn cells_to_copy(
        &mut self,
        source: &Contents,
        from: Spot,
        size: Spot,
    ) -> Option<Vec<(u64, Datum)>> {
        if size.high == 1 && size.is_known() {
            return Some(vec![(0, self.read(source, from, 1, false))]);
        }
        if !from.is_known()
            || !size.is_known()
            || size.low > CELLWISE_BYTES
            || from.low > MAX_CELL_OFFSET
        {
            return None;
        }
        let (end, mut next, mut parts) = (from.low + size.low, from.low, Vec::new());
        let cells = self.cells_in(source, from.low, end);
        let extents = cells.into_iter().map(|(at, cell)| (at, end.min(at + self.bytes(cell))));
        for (start, until) in extents.chain([(end, end)]) {
            if start > next && !source.base.is_plain() {
                return None;
            }
            parts.extend(self.pieces(next, start.saturating_sub(next)));
            parts.extend((until > start).then(|| (start.max(next), until - start.max(next))));
            next = until;
        }
        let mut read = |at, bytes| self.read(source, Spot::at(self.offset(at), at), bytes, false);
        Some(parts.into_iter().map(|(at, bytes)| (at - from.low, read(at, bytes))).collect())
    }
}
