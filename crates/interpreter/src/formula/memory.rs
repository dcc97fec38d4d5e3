//! The formulas about pointers and memory.

use std::ops::Range;

use quod_ir::{Access, BinderId, ByteState, Meaning, Node, Region, Type, object};

use super::{Call, Evaluation, Outcome, Value, state};
use crate::memory::{Pointer, Regime, Use, When};

/// How many bytes of an object that was overwritten as a whole are compared.
const MAX_COMPARED: u64 = 256;

/// Bytes of one object.
pub(crate) type Extent = (u32, Range<i128>);

impl<'p> Evaluation<'_, 'p> {
    #[inline(never)]
    pub(super) fn about_memory(&mut self, node: &'p Node, states: &[When]) -> Outcome<Value> {
        let value = match node {
            Node::Base(pointer) | Node::Offset(pointer) => match self.value(pointer, states)? {
                Value::Pointer(object::FIXED | object::WILD, _) => None,
                Value::Pointer(_, offset) if matches!(node, Node::Offset(_)) => {
                    Some(Value::Small(offset))
                }
                Value::Pointer(object, _) => Some(Value::Pointer(object, 0)),
                _ => None,
            },
            Node::Load { label, pointer, access, ty } => {
                let pointer = self.value(pointer, states)?;
                self.spend(2 * u64::from(access.bytes()))?;
                self.load(state(states, *label), &pointer, *access, *ty)
            }
            Node::SizeOf(label, pointer) => {
                let pointer = self.value(pointer, states)?;
                self.size_of(state(states, *label), &pointer).map(|size| i128::from(size).into())
            }
            Node::Bytes { state: wanted, label, pointer, size } => {
                let (pointer, size) = (self.value(pointer, states)?, self.value(size, states)?);
                self.bytes(*wanted, state(states, *label), &pointer, &size)?.map(Value::Bool)
            }
            Node::Freeable(label, pointer) => {
                let pointer = self.value(pointer, states)?;
                self.is_freeable(state(states, *label), &pointer).map(Value::Bool)
            }
            Node::Separated([a, a_size], [b, b_size]) => {
                let a = extent(&self.value(a, states)?, &self.value(a_size, states)?);
                let b = extent(&self.value(b, states)?, &self.value(b_size, states)?);
                are_separated(a, b).map(Value::Bool)
            }
            Node::Unchanged { since, until, except } => {
                let between = [state(states, *since), state(states, *until)];
                self.is_unchanged(between, except, states)?.map(Value::Bool)
            }
            _ => None,
        };
        Ok(value.unwrap_or(Value::Unknown))
    }

    fn load(&mut self, when: When, pointer: &Value, access: Access, ty: Type) -> Option<Value> {
        let size = access.bytes().into();
        let at = self.within(when, pointer, size, Use::Mention)??;
        Some(match ty {
            Type::Machine { is_signed, .. } => {
                let bits = self.memory.inspect(when, at, access, self.oracle)?;
                Value::from_bits(bits, access.width, is_signed)
            }
            Type::Pointer { .. } => {
                let pointer = self.memory.inspect_pointer(when, at, self.oracle)?;
                Value::Pointer(pointer.object, self.memory.offset_of(pointer))
            }
            _ => return None,
        })
    }

    /// The pointer, if it is known that `size` bytes from it are within a live object; `Some(None)`
    /// if it is known that they are not.
    fn within(
        &mut self,
        when: When,
        pointer: &Value,
        size: u64,
        purpose: Use,
    ) -> Option<Option<Pointer>> {
        let &Value::Pointer(number, offset) = pointer else { return None };
        if when == When::Unspecified || matches!(number, object::CALLER_NULL | object::FIXED) {
            return None;
        }
        let object = self.memory.object(number);
        // Without a precondition, the caller's pointers are taken to be good enough.
        let is_assumed = object.is_callers() && self.memory.callers.regime == Regime::Separate;
        let mut room = object.size;
        if self.memory.is_growing(number) {
            if self.is_positive || purpose == Use::Mention {
                self.memory.demand(number, offset, size, purpose);
            }
            room = self.memory.demanded_size(number);
        }
        if !self.memory.was_alive(when, number) {
            return Some(None);
        }
        match u64::try_from(offset) {
            Ok(offset) if offset <= room && size <= room - offset => {
                Some(Some(Pointer { object: number, offset }))
            }
            _ => (!is_assumed).then_some(None),
        }
    }

    fn bytes(
        &mut self,
        wanted: ByteState,
        when: When,
        pointer: &Value,
        size: &Value,
    ) -> Outcome<Option<bool>> {
        let size = match size.as_i128() {
            Some(..=0) => return Ok(Some(true)),
            Some(size) => u64::try_from(size).unwrap_or(u64::MAX),
            None => return Ok(None),
        };
        let purpose = if wanted == ByteState::Writable { Use::Write } else { Use::Read };
        let at = match self.within(when, pointer, size, purpose) {
            Some(Some(at)) => at,
            other => return Ok(other.map(|_| false)),
        };
        self.memory.note_extent(at.plus(size));
        if wanted == ByteState::Writable && self.memory.object(at.object).is_read_only {
            self.memory.note_protected(at.object);
            return Ok(Some(false));
        } else if wanted == ByteState::Written && !self.memory.is_growing(at.object) {
            for index in 0..size {
                self.spend(2)?;
                match self.memory.was_written(when, at.plus(index)) {
                    Some(true) => {}
                    other => return Ok(other),
                }
            }
        }
        Ok(Some(true))
    }

    fn size_of(&mut self, when: When, pointer: &Value) -> Option<u64> {
        let &Value::Pointer(number, _) = pointer else { return None };
        let object = self.memory.object(number);
        match self.memory.is_growing(number) {
            _ if when == When::Unspecified || !self.memory.was_alive(when, number) => None,
            true => Some(self.memory.demanded_size(number)),
            false => (!object.is_callers() || self.memory.is_exact(number)).then_some(object.size),
        }
    }

    fn is_freeable(&mut self, when: When, pointer: &Value) -> Option<bool> {
        let &Value::Pointer(number, offset) = pointer else { return None };
        if when == When::Unspecified || matches!(number, object::CALLER_NULL | object::FIXED) {
            return None;
        } else if self.memory.is_growing(number) && self.is_positive {
            self.memory.demand(number, 0, 0, Use::Write);
        }
        let object = self.memory.object(number);
        let is_block = object.is_callers() || self.memory.heap_site(object).is_some();
        Some(is_block && offset == 0 && self.memory.was_alive(when, number))
    }

    fn is_unchanged(
        &mut self,
        between: [When; 2],
        except: &'p [Region],
        states: &[When],
    ) -> Outcome<Option<bool>> {
        if between.contains(&When::Unspecified) {
            return Ok(None);
        }
        let (mut bytes, mut whole) = self.memory.touched(between[0], between[1]);
        self.spend(4 * bytes.len() as u64)?;
        let lasts = |number| between.iter().all(|&when| self.memory.was_alive(when, number));
        bytes.retain(|&(number, _)| lasts(number));
        whole.retain(|&number| lasts(number));
        if bytes.is_empty() && whole.is_empty() {
            return Ok(Some(true));
        }
        let Some(extents) = self.extents(except, states)? else { return Ok(None) };
        let mut truth = Some(true);
        for number in whole {
            let size = self.memory.object(number).size;
            truth = truth.filter(|_| size <= MAX_COMPARED);
            bytes.extend((0..size.min(MAX_COMPARED)).map(|offset| (number, offset)));
        }
        for (number, offset) in bytes {
            self.spend(1 + extents.len() as u64 / 4)?;
            if extents
                .iter()
                .any(|(object, range)| *object == number && range.contains(&offset.into()))
            {
                continue;
            }
            match self.memory.is_same(between, Pointer { object: number, offset }, self.oracle) {
                Some(false) => {
                    self.changed = Some((number, offset));
                    return Ok(Some(false));
                }
                other => truth = truth.and(other),
            }
        }
        Ok(truth)
    }

    /// The bytes that an `Overwrite` with this frame writes, if they are known.
    pub fn frame(&mut self, call: &Call) -> Outcome<Option<Vec<Extent>>> {
        let function = &self.program.specification.logic.functions[call.function];
        let Meaning::Defined(body) = &function.meaning else { return Ok(None) };
        let Node::Unchanged { except, .. } = &*body.node else { return Ok(None) };
        let mut extents = None;
        self.with_deep_calls(|this| {
            extents = this.inside(call, |this| this.extents(except, &call.states))?;
            Ok(Value::Unknown)
        })?;
        Ok(extents)
    }

    fn extents(&mut self, regions: &'p [Region], states: &[When]) -> Outcome<Option<Vec<Extent>>> {
        let mut extents = Vec::new();
        for region in regions {
            if self.is_bounding || !self.collect(region, &region.binders, states, &mut extents)? {
                return Ok(None);
            }
        }
        Ok(Some(extents))
    }

    /// Adds the extents for all values of `binders`. Gives false if they are not all known.
    fn collect(
        &mut self,
        region: &'p Region,
        binders: &[BinderId],
        states: &[When],
        extents: &mut Vec<Extent>,
    ) -> Outcome<bool> {
        if binders.is_empty() {
            match self.truth(&region.guard, states)? {
                Some(true) => {}
                other => return Ok(other.is_some()),
            }
            let (start, size) =
                (self.value(&region.start, states)?, self.value(&region.size, states)?);
            return Ok(extent(&start, &size).map(|extent| extents.push(extent)).is_some());
        }
        let Some((binder, interval, rest)) =
            self.narrowest(binders, &region.guard, true, states)?
        else {
            return Ok(true);
        };
        let (Some(low), Some(high)) = (interval.low, interval.high) else { return Ok(false) };
        let is_bool = self.program.specification.logic.binders[binder].ty == Type::Bool;
        for value in low..=high {
            let is_known = self.scoped(|this| {
                this.bind(binder, if is_bool { Value::Bool(value != 0) } else { value.into() });
                this.collect(region, &rest, states, extents)
            })?;
            if !is_known {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn extent(start: &Value, size: &Value) -> Option<Extent> {
    match (start, size.as_i128()?) {
        (_, ..=0) => Some((object::NULL, 0..0)),
        (&Value::Pointer(number, offset), size) => {
            Some((number, offset.into()..size.checked_add(offset.into())?))
        }
        _ => None,
    }
}

fn are_separated(a: Option<Extent>, b: Option<Extent>) -> Option<bool> {
    if [&a, &b].into_iter().flatten().any(|(_, range)| range.is_empty()) {
        return Some(true);
    }
    let ((this, a), (that, b)) = (a?, b?);
    let is_placeless = |number| matches!(number, object::FIXED | object::WILD);
    if this.max(that) < object::FIRST_STATIC || is_placeless(this) || is_placeless(that) {
        return None;
    }
    Some(this != that || a.end <= b.start || b.end <= a.start)
}
