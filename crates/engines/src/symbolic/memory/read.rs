//! Reading contents, at an offset that may be unknown.

use std::rc::Rc;

use num_integer::gcd;
use quod_ir::object;
use quod_logic::{ArrayId, Sort, Term};
use rustc_hash::FxHashMap;

use super::contents::{Contents, Layer, Range, Source};
use super::datum::Datum;
use super::spot::{Congruence, Spot};
use super::{Memory, WORD, WORD_BYTES};
use crate::symbolic::names::{Name, Part};

/// A read that has at most this many possible offsets is made at each of them.
const ENUMERATED_OFFSETS: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Request {
    spot: Spot,
    bytes: u64,
    as_pointer: bool,
}

/// One read. Both arms of a choice often share layers, so each layer's answer is kept.
struct Reader<'m, 'a> {
    memory: &'m mut Memory<'a>,
    answers: FxHashMap<(*const Layer, Request), Datum>,
}

impl Memory<'_> {
    pub(super) fn read(
        &mut self,
        contents: &Contents,
        spot: Spot,
        bytes: u64,
        as_pointer: bool,
    ) -> Datum {
        Reader { memory: self, answers: FxHashMap::default() }
            .read(contents, Request { spot, bytes, as_pointer })
    }
}

impl Request {
    /// Some of its bytes, which are then a number.
    fn part(self, memory: &Memory<'_>, from: u64, bytes: u64) -> Request {
        let as_pointer = self.as_pointer && bytes == self.bytes;
        Request { spot: self.spot.plus(memory.terms, from), bytes, as_pointer }
    }
}

impl Reader<'_, '_> {
    fn read(&mut self, contents: &Contents, request: Request) -> Datum {
        let Request { spot, bytes, .. } = request;
        if spot.is_known() {
            return self.read_known(contents, request);
        }
        let mut offsets: Vec<u64> = Vec::new();
        for (at, datum) in self.memory.cells_in(contents, spot.low, spot.high + bytes) {
            let first = (at + 1)
                .saturating_sub(bytes)
                .max(offsets.last().map_or(spot.low, |last| last + 1));
            let last = (at + self.memory.bytes(datum) - 1).min(spot.high);
            offsets
                .extend(spot.congruence().members(first.into(), last.into()).map(|at| at as u64));
        }
        if spot.count() <= ENUMERATED_OFFSETS && contents.base.is_plain() {
            offsets = (spot.low..=spot.high).step_by(spot.stride as usize).collect();
        }
        self.memory.work += offsets.len() as u64;
        let mut known = Vec::with_capacity(offsets.len());
        for at in offsets {
            let spot = Spot::at(self.memory.offset(at), at);
            known.push((at, self.read_known(contents, Request { spot, ..request })));
        }
        let is_covered = known.len() as u64 == spot.count();
        let rest = if is_covered { known[0].1 } else { self.read_layer(&contents.base, request) };
        self.pick(spot, &known, rest)
    }

    /// The datum for the offset of `spot`, by a tree of tests of its bits.
    fn pick(&self, spot: Spot, known: &[(u64, Datum)], rest: Datum) -> Datum {
        let Some(&(_, first)) = known.first() else { return rest };
        if spot.low == spot.high {
            return first;
        }
        let (terms, bit) = (self.memory.terms, (spot.low ^ spot.high).ilog2());
        let middle = spot.high >> bit << bit;
        let upper_low = spot.low + (middle - spot.low).next_multiple_of(spot.stride);
        let (lower, upper) = known.split_at(known.partition_point(|&(at, _)| at < middle));
        let lower = self.pick(Spot { high: upper_low - spot.stride, ..spot }, lower, rest);
        let upper = self.pick(Spot { low: upper_low, ..spot }, upper, rest);
        self.memory.choose(terms.is_zero(terms.extract(spot.offset, bit, 1)), lower, upper)
    }

    fn read_known(&mut self, contents: &Contents, request: Request) -> Datum {
        let (start, end) = (request.spot.low, request.spot.low + request.bytes);
        if let Some(&cell) = u32::try_from(start).ok().and_then(|key| contents.cells.get(key))
            && self.memory.bytes(cell) == request.bytes
        {
            return cell;
        }
        let (mut datum, mut next) = (None, start);
        for (at, cell) in self.memory.cells_in(contents, start, end) {
            if at > next {
                let gap = self
                    .read_layer(&contents.base, request.part(self.memory, next - start, at - next));
                (datum, next) = (Some(self.memory.append(datum, gap)), at);
            }
            let until = end.min(at + self.memory.bytes(cell));
            let piece = self.memory.slice(cell, next - at, until - next);
            (datum, next) = (Some(self.memory.append(datum, piece)), until);
        }
        match datum {
            Some(datum) if next == end => datum,
            _ => {
                let gap = self.read_layer(
                    &contents.base,
                    request.part(self.memory, next - start, end - next),
                );
                self.memory.append(datum, gap)
            }
        }
    }

    fn read_layer(&mut self, layer: &Rc<Layer>, request: Request) -> Datum {
        let key = (Rc::as_ptr(layer), request);
        if let Some(&datum) = self.answers.get(&key) {
            return datum;
        }
        let terms = self.memory.terms;
        let datum = match &**layer {
            Layer::Zero => return self.memory.datum(terms.bits(8 * request.bytes as u32, 0)),
            &Layer::Unknown { words, is_written } => {
                let bits = self.unknown_bits(words, request);
                return if is_written {
                    self.memory.datum(bits)
                } else {
                    self.memory.unwritten(bits)
                };
            }
            &Layer::Caller { words, owner } => {
                let bits = self.unknown_bits(words, request);
                let value =
                    if request.as_pointer { self.pointee(owner, request.spot, bits) } else { bits };
                self.memory.datum(value)
            }
            Layer::General { name, objects, earlier } => {
                self.read_general(*name, objects, earlier, request)
            }
            Layer::Store { spot, datum, below } => self.read_store(*spot, *datum, below, request),
            Layer::Range { range, source, below } => {
                self.read_range(layer, *range, source, below, request)
            }
            Layer::Choice { condition, then, otherwise } => {
                let (then, otherwise) = (self.read(then, request), self.read(otherwise, request));
                self.memory.choose(*condition, then, otherwise)
            }
        };
        self.memory.work += 1;
        if Rc::strong_count(layer) > 1 || matches!(**layer, Layer::Range { .. }) {
            self.answers.insert(key, datum);
        }
        datum
    }

    fn unknown_bits(&self, words: ArrayId, Request { spot, bytes, .. }: Request) -> Term {
        let (terms, width) = (self.memory.terms, self.memory.width);
        let (mut bits, mut done) = (None, 0);
        while done < bytes {
            let at = spot.plus(terms, done);
            let word = terms.select(words, terms.extract(at.offset, 2, width - 2), WORD);
            let piece = if spot.stride.is_multiple_of(WORD_BYTES) {
                let within = at.low % WORD_BYTES;
                terms.extract(
                    word,
                    8 * within as u32,
                    8 * (WORD_BYTES - within).min(bytes - done) as u32,
                )
            } else {
                let shift = terms.concat(terms.extract(at.offset, 0, 2), terms.bits(3, 0));
                terms.extract(terms.lshr(word, terms.resize(shift, WORD.width(), false)), 0, 8)
            };
            done += u64::from(terms.width(piece) / 8);
            bits = Some(bits.map_or(piece, |low| terms.concat(piece, low)));
        }
        bits.unwrap_or(Term::FALSE)
    }

    /// The caller's pointer in `owner`. Equal offsets give the same object.
    fn pointee(&mut self, owner: u32, spot: Spot, bits: Term) -> Term {
        let (terms, memory) = (self.memory.terms, &mut *self.memory);
        let known = memory.census.pointees.entry(owner).or_default();
        let position =
            known.iter().position(|&(offset, _)| offset == spot.offset).unwrap_or(known.len());
        if position == known.len() {
            let name = memory.names.under(memory.census.names[&owner], Part::Pointee(spot.offset));
            let fresh = memory.caller_object(name);
            memory.census.pointees.entry(owner).or_default().push((spot.offset, fresh));
        }
        let known = &memory.census.pointees[&owner][..=position];
        let object =
            known.iter().rev().fold(memory.number(object::WILD), |later, &(offset, number)| {
                terms.ite(terms.eq(offset, spot.offset), memory.number(number), later)
            });
        let object = terms.ite(terms.is_zero(bits), memory.number(object::CALLER_NULL), object);
        terms.pointer(object, memory.offset(0))
    }

    /// The bytes and the pointers are unrelated, which allows all that one set of bytes could be.
    fn read_general(
        &mut self,
        name: Name,
        objects: &[u32],
        earlier: &Option<Contents>,
        request: Request,
    ) -> Datum {
        let (terms, names) = (self.memory.terms, self.memory.names);
        let element = |ordinal, sort| {
            terms.select(names.array(name, ordinal, sort), request.spot.offset, sort)
        };
        self.memory.is_loose |= request.as_pointer && self.memory.generalises;
        let value = if request.as_pointer {
            let object = self.memory.one_of(element(1, Sort::OBJECT), objects);
            terms.pointer(object, element(2, Sort::bits(self.memory.width)))
        } else {
            self.unknown_bits(names.array(name, 0, WORD), request)
        };
        let mut datum = self.memory.datum(value);
        if self.memory.tracks_written {
            let earlier = earlier.as_ref().map(|contents| self.read(contents, request));
            if earlier.is_none_or(|earlier| earlier.written != Term::TRUE) {
                let newly = self.unknown_bits(names.array(name, 3, WORD), request);
                datum.written =
                    earlier.map_or(newly, |old| terms.or(self.memory.written_mask(old), newly));
            }
        }
        datum
    }

    fn read_store(
        &mut self,
        stored_at: Spot,
        stored: Datum,
        below: &Contents,
        request: Request,
    ) -> Datum {
        let terms = self.memory.terms;
        let (wanted, held) = (i128::from(request.bytes), i128::from(self.memory.bytes(stored)));
        let (congruence, low, high) = request.spot.minus(terms, stored_at);
        if congruence.modulus == 0 && (0..=held - wanted).contains(&congruence.residue) {
            return self.memory.slice(stored, congruence.residue as u64, request.bytes);
        }
        let old = self.read(below, request);
        let mut datum = old;
        for distance in congruence.members(low.max(1 - wanted), high.min(held - 1)) {
            // The store covers the bytes of the read from `first` up to `end`.
            let (first, end) = ((-distance).max(0) as u64, (held - distance).min(wanted) as u64);
            let before = (first > 0).then(|| self.memory.slice(old, 0, first));
            let covered = self.memory.slice(stored, distance.max(0) as u64, end - first);
            let mut overlaid = self.memory.append(before, covered);
            if end < request.bytes {
                let after = self.memory.slice(old, end, request.bytes - end);
                overlaid = self.memory.append(Some(overlaid), after);
            }
            let there = terms.add(stored_at.offset, terms.int(self.memory.width, distance));
            datum = self.memory.choose(terms.eq(request.spot.offset, there), overlaid, datum);
        }
        datum
    }

    fn read_range(
        &mut self,
        layer: &Rc<Layer>,
        range: Range,
        source: &Source,
        below: &Contents,
        request: Request,
    ) -> Datum {
        let (terms, bytes) = (self.memory.terms, i128::from(request.bytes));
        let (congruence, low, high) = request.spot.minus(terms, range.start);
        let (least, most) = (i128::from(range.size.low), i128::from(range.size.high));
        let Some((first, last)) = congruence.within(low, high) else {
            return self.read(below, request);
        };
        if congruence.within(first.max(1 - bytes), last.min(most - 1)).is_none() {
            return self.read(below, request);
        }
        let distance = terms.sub(request.spot.offset, range.start.offset);
        let inside = self.read_source(
            source,
            distance,
            congruence,
            (first.max(0), last.min(most - bytes)),
            request,
        );
        if let Some(inside) = inside.filter(|_| first >= 0 && last + bytes <= least) {
            return inside;
        }
        let covers = |byte: u64| {
            terms.ult(
                terms.add(distance, terms.bits(terms.width(distance), byte.into())),
                range.size.offset,
            )
        };
        let to_end = Congruence {
            modulus: gcd(congruence.modulus, range.size.stride),
            residue: congruence.residue - least,
        };
        let may_straddle = congruence.within(first.max(1 - bytes), last.min(-1)).is_some()
            || to_end.within((first - most).max(1 - bytes), (last - least).min(-1)).is_some();
        let mut outside = self.read(below, request);
        let mut is_inside = covers(0);
        if may_straddle {
            let bytewise = (0..request.bytes).fold(None, |low, byte| {
                let high = self.read_layer(layer, request.part(self.memory, byte, 1));
                Some(self.memory.append(low, high))
            });
            let is_touched = terms.any((0..request.bytes).map(covers));
            outside = self.memory.choose(is_touched, bytewise.unwrap_or(outside), outside);
            is_inside = terms.and(is_inside, covers(request.bytes - 1));
        }
        inside.map_or(outside, |inside| self.memory.choose(is_inside, inside, outside))
    }

    /// What a range gives at `distance` from its start, if the read can lie wholly within it.
    fn read_source(
        &mut self,
        source: &Source,
        distance: Term,
        congruence: Congruence,
        (low, high): (i128, i128),
        request: Request,
    ) -> Option<Datum> {
        let terms = self.memory.terms;
        let (low, high) = congruence.within(low, high)?;
        match source {
            &Source::Byte(byte) => Some(
                self.memory.datum((1..request.bytes).fold(byte, |low, _| terms.concat(byte, low))),
            ),
            Source::Copy { contents, from } => {
                let (first, last) = (i128::from(from.low), i128::from(from.high));
                let congruence = Congruence {
                    modulus: gcd(congruence.modulus, from.stride),
                    residue: low + first,
                };
                let spot = Spot::new(
                    terms,
                    terms.add(distance, from.offset),
                    congruence,
                    low + first,
                    high + last,
                )?;
                Some(self.read(contents, Request { spot, ..request }))
            }
        }
    }
}
