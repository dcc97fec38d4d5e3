//! The symbolic side of memory. Objects are the interpreter's; their contents are terms.

use std::collections::BTreeMap;
use std::rc::Rc;

use quod_interpreter::Machine;
use quod_ir::{Access, Fill, Program, Representation};
use quod_logic::{Sort, Term, pointer_parts};
use rustc_hash::FxHashMap;

use crate::symbols::{Slot, Symbols};

/// After a longer copy or fill, nothing is known of the object.
const MAX_BULK: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Byte {
    /// The nth byte of a number, or of a pointer.
    Part(Term, u8),
    /// The byte that the oracle gives for this object, epoch and offset.
    Unknown(u32, u32, u64),
}

#[derive(Clone, Default)]
struct Object {
    bytes: BTreeMap<u64, Byte>,
    epoch: u32,
    is_opaque: bool,
    /// Whether what has not been written is zero.
    is_zeroed: bool,
}

/// One state of memory. It is cheap to copy.
#[derive(Clone, Default)]
pub struct State(FxHashMap<u32, Rc<Object>>);

pub struct Memory<'a> {
    program: &'a Program,
    symbols: &'a Symbols,
    has_initial_statics: bool,
    pub now: State,
    /// The unknown bytes that have become parts of a symbol.
    named: FxHashMap<(u32, u32, u64), Byte>,
    /// The sizes of objects, where they depend on choices.
    pub sizes: FxHashMap<u32, Term>,
}

impl<'a> Memory<'a> {
    pub fn new(program: &'a Program, symbols: &'a Symbols, has_initial_statics: bool) -> Self {
        let (now, named, sizes) = Default::default();
        Self { program, symbols, has_initial_statics, now, named, sizes }
    }

    /// An object as it was before anything was stored in it, in this epoch.
    fn untouched(&self, machine: &Machine, number: u32, epoch: u32) -> Object {
        let is_zeroed = machine.object(number).is_some_and(|facts| facts.fill == Fill::Zero);
        let mut object = Object { epoch, is_zeroed, ..Object::default() };
        let own = self.program.static_of(number).map(|id| &self.program.statics[id]);
        let own = own.filter(|it| epoch == 0 && (it.read_only || self.has_initial_statics));
        let (terms, contents) = (&self.symbols.terms, own.map_or(&[][..], |it| &it.contents));
        for initial in contents.iter().take(MAX_BULK as usize) {
            let (table, access) = (&self.program.terms, initial.access);
            let value =
                table.value(initial.value).map(|it| terms.constant(table.sort(initial.value), it));
            match value.filter(|_| is_whole(access)) {
                Some(value) => object.put(initial.offset, value, access.bytes()),
                None => object.is_opaque = true,
            }
        }
        object.is_opaque |= contents.len() > MAX_BULK as usize;
        object
    }

    fn object_mut(&mut self, machine: &Machine, number: u32) -> &mut Object {
        let epoch = machine.object(number).map_or(0, |facts| facts.epoch);
        if self.now.0.get(&number).is_none_or(|object| object.epoch != epoch) {
            self.now.0.insert(number, self.untouched(machine, number, epoch).into());
        }
        Rc::make_mut(self.now.0.entry(number).or_default())
    }

    fn bytes(
        &mut self,
        machine: &Machine,
        state: Option<&State>,
        (number, offset): (u32, u64),
        count: u64,
    ) -> Option<Vec<Byte>> {
        let epoch = machine.object(number)?.epoch;
        let object = match state {
            Some(state) => state.0.get(&number).cloned(),
            None => self.now.0.get(&number).filter(|object| object.epoch == epoch).cloned(),
        };
        let object = object.unwrap_or_else(|| {
            let object = Rc::new(self.untouched(machine, number, epoch));
            self.now.0.extend(state.is_none().then(|| (number, object.clone())));
            object
        });
        let zero = Byte::Part(self.symbols.terms.bits(8, 0), 0);
        let byte = |at| match object.bytes.get(&at) {
            Some(&byte) => byte,
            None if object.is_zeroed => zero,
            None => Byte::Unknown(number, object.epoch, at),
        };
        (!object.is_opaque)
            .then(|| Some((offset..offset.checked_add(count)?).map(byte).collect()))?
    }

    /// In `state`, or else now.
    pub fn load(
        &mut self,
        machine: &Machine,
        state: Option<&State>,
        at: (u32, u64),
        (access, sort): (Access, Sort),
    ) -> Option<Term> {
        let terms = &self.symbols.terms;
        let bytes = self.bytes(machine, state, at, access.bytes().into())?;
        if !sort.is_pointer() {
            let word = self.word(machine, bytes)?;
            return Some(terms.extract(word, access.shift.into(), access.width.into()));
        }
        match bytes[0] {
            Byte::Part(pointer, 0) if terms.sort(pointer) == sort => Some(pointer),
            Byte::Unknown(object, 0, offset) => {
                Some(terms.constant(sort, machine.callers_pointer_at(object, offset)?))
            }
            _ => (terms.value(self.word(machine, bytes)?) == Some(0))
                .then(|| terms.constant(sort, 0)),
        }
    }

    fn word(&mut self, machine: &Machine, mut bytes: Vec<Byte>) -> Option<Term> {
        let terms = &self.symbols.terms;
        let mut index = 0;
        while let Some(&byte) = bytes.get(index) {
            if let Byte::Unknown(object, epoch, offset) = byte {
                if !self.named.contains_key(&(object, epoch, offset)) {
                    let is_next = |&(more, byte): &(u64, &Byte)| {
                        *byte == Byte::Unknown(object, epoch, offset + more)
                            && !self.named.contains_key(&(object, epoch, offset + more))
                    };
                    let count = (0..).zip(&bytes[index..]).take_while(is_next).count() as u8;
                    let slot = Slot::Word(machine.name_of(object), epoch, offset);
                    let sort = Sort::bits(8 * u32::from(count));
                    let symbol = self.symbols.term(slot, sort, Representation::Signed);
                    let part =
                        |nth| ((object, epoch, offset + u64::from(nth)), Byte::Part(symbol, nth));
                    self.named.extend((0..count).map(part));
                }
                bytes[index] = self.named[&(object, epoch, offset)];
            }
            index += 1;
        }
        if let Byte::Part(whole, 0) = bytes[0]
            && terms.sort(whole) == Sort::bits(8 * bytes.len() as u32)
            && (0..).zip(&bytes).all(|(nth, &byte)| byte == Byte::Part(whole, nth))
        {
            return Some(whole);
        }
        let parts = bytes.into_iter().map(|byte| match byte {
            Byte::Part(term, nth) if !terms.sort(term).is_pointer() => {
                Some(terms.extract(term, 8 * u32::from(nth), 8))
            }
            _ => None,
        });
        parts.reduce(|low, high| Some(terms.concat(high?, low?)))?
    }

    pub fn store(&mut self, machine: &Machine, at: (u32, u64), value: Term, access: Access) {
        let (terms, width) = (&self.symbols.terms, 8 * access.bytes());
        let word = is_whole(access).then_some(value).or_else(|| {
            let old = self.load(machine, None, at, (Access::whole(width), Sort::bits(width)))?;
            let shift = terms.bits(width, access.shift.into());
            let [field, value] = [terms.ones(access.width.into()), value]
                .map(|bits| terms.shl(terms.resize(bits, width, false), shift));
            Some(terms.or(terms.and(old, terms.not(field)), value))
        });
        if let Some(word) = word {
            self.object_mut(machine, at.0).put(at.1, word, access.bytes());
        }
    }

    pub fn copy(&mut self, machine: &Machine, [to, from]: [u128; 2], size: u64) {
        let bytes =
            (size <= MAX_BULK).then(|| self.bytes(machine, None, pointer_parts(from), size));
        self.replace(machine, to, bytes.flatten());
    }

    pub fn fill(&mut self, machine: &Machine, to: u128, byte: Term, size: u64) {
        let (number, offset) = pointer_parts(to);
        let is_all = offset == 0 && machine.object(number).is_some_and(|it| it.size == size);
        if is_all && self.symbols.terms.value(byte) == Some(0) {
            let object = self.object_mut(machine, number);
            return *object = Object { epoch: object.epoch, is_zeroed: true, ..Object::default() };
        }
        self.replace(
            machine,
            to,
            (size <= MAX_BULK).then(|| vec![Byte::Part(byte, 0); size as usize]),
        );
    }

    /// Gives a range the bytes that the oracle has for it in `epoch`.
    pub fn overwrite(&mut self, machine: &Machine, to: u128, size: u64, epoch: u32) {
        let (number, offset) = pointer_parts(to);
        let bytes = (0..size).map(|more| Byte::Unknown(number, epoch, offset.wrapping_add(more)));
        self.replace(machine, to, (size <= MAX_BULK).then(|| bytes.collect()));
    }

    fn replace(&mut self, machine: &Machine, to: u128, bytes: Option<Vec<Byte>>) {
        let (number, offset) = pointer_parts(to);
        let object = self.object_mut(machine, number);
        object.is_opaque |= bytes.is_none();
        let offsets = (0..).map(|more| offset.wrapping_add(more));
        object.bytes.extend(offsets.zip(bytes.into_iter().flatten()));
    }
}

impl Object {
    fn put(&mut self, offset: u64, value: Term, count: u32) {
        let part = |nth| (offset.wrapping_add(u64::from(nth)), Byte::Part(value, nth));
        self.bytes.extend((0..count as u8).map(part));
    }
}

fn is_whole(access: Access) -> bool {
    access.shift == 0 && access.width.is_multiple_of(8)
}
