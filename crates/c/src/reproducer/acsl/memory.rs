//! The terms that depend on a state: reads, addresses and regions.

use quod_c_syntax::acsl::*;
use quod_c_syntax::tree::{Linkage, SymbolId};
use quod_c_syntax::types::BitField;

use super::formula::{Compiler, all, c_type};
use super::site::{Site, definition};
use super::{Point, Writer};
use crate::link::linker_name;
use crate::reproducer::text;
use crate::shape::Shape;

impl Compiler<'_, '_> {
    /// The state, as `logic.h` takes it.
    pub fn state(&mut self, state: State) -> String {
        match (state, self.site.point(self.writer.tree, state)) {
            (State::Formal(label), _) => format!("quod_l{label}"),
            (_, Some(point)) => self.copy_at(point),
            (_, None) => "&quod_lost".into(),
        }
    }

    pub fn copy_at(&mut self, point: Point) -> String {
        if point == self.site.now {
            return "0".into();
        }
        let logic = &mut self.writer.logic;
        let slot = logic.hook(point).copy.unwrap_or_else(|| logic.slot());
        (logic.hook(point).copy, logic.copies_memory) = (Some(slot), true);
        format!("quod_state_in(&{}[{slot}])", super::hooks::frame_of(point))
    }

    /// What is in a copy, or in memory that is known to be valid.
    pub fn value_at(&mut self, address: String, ty: Type, bits: Option<BitField>) -> String {
        let tree = self.writer.tree;
        let (width, is_signed) = match Shape::of(tree, c_type(ty)) {
            Shape::Aggregate { size, .. } => return format!("quod_clone({address}, {size})"),
            Shape::Int(integer) => (integer.bits, integer.signed),
            Shape::Bool => (8, false),
            _ => (self.writer.program.pointer_width, false),
        };
        let (shift, width) = bits.map_or((0, width), |bits| (bits.shift, bits.width));
        if width >= if tree.target().has_int128 { 128 } else { 64 } {
            self.writer.note_blind_spot(&format!("arithmetic on integers of {width} bits"));
        }
        format!("quod_bits({address}, {shift}, {width}, {})", u8::from(is_signed))
    }

    pub fn read(&mut self, place: TermId, state: State) -> String {
        let tree = self.writer.tree;
        let mut root = place;
        while let TermKind::Member { base, .. } = tree[root].kind {
            root = base;
        }
        let is_variable = matches!(tree[root].kind, TermKind::Symbol(_) | TermKind::Parameter(_));
        let past =
            self.site.point(tree, state).filter(|&it| it != self.site.now && it != Point::Init);
        if let (true, Some(now)) = (is_variable, past) {
            let value =
                self.at(Site::at(now, self.site.function), |it| it.read(place, State::Here));
            let slot = self.writer.logic.slot();
            self.writer.logic.hook(now).code += &format!("    quod_save({slot}, {value});\n");
            return format!("quod_saved({slot})");
        }
        let bits = if let TermKind::Member { bits, .. } = tree[place].kind { bits } else { None };
        let whole = tree.types.size_of(c_type(tree[place].ty)).unwrap_or(0);
        let size = bits.map_or(whole, |bits| (bits.shift + bits.width).div_ceil(8).into());
        let bytes = format!("quod_bytes({}, {}, {size})", self.state(state), self.address(place));
        self.value_at(bytes, tree[place].ty, bits)
    }

    /// The address of what has this name where the current hook is called.
    pub fn address_in_hook(&mut self, name: &str) -> String {
        format!("QUOD_ADDRESS({})", self.passed(format!("(void *)&{name}")))
    }

    /// The value that a pointer has where the current hook is called.
    pub fn passed(&mut self, pointer: String) -> String {
        let addresses = &mut self.writer.logic.hook(self.site.now).addresses;
        let index = addresses.iter().position(|other| *other == pointer).unwrap_or_else(|| {
            addresses.push(pointer);
            addresses.len() - 1
        });
        format!("quod_at[{index}]")
    }

    pub fn address(&mut self, place: TermId) -> String {
        let tree = self.writer.tree;
        match tree[place].kind {
            TermKind::Symbol(id) if tree[id].linkage == Linkage::None => {
                self.address_in_hook(self.writer.name(id))
            }
            TermKind::Symbol(id) => format!("QUOD_ADDRESS({})", self.writer.static_address(id)),
            TermKind::Parameter(index)
                if matches!(self.site.now, Point::Call(..) | Point::Stub(_)) =>
            {
                self.address_in_hook(&format!("quod_{index}"))
            }
            TermKind::Parameter(index) => {
                let function = self.site.function.and_then(|function| definition(tree, function));
                match function.and_then(|function| function.parameters.get(index as usize)) {
                    Some(&id) if !self.writer.name(id).starts_with('(') => {
                        self.address_in_hook(self.writer.name(id))
                    }
                    _ => self.unknown("a parameter with no name"),
                }
            }
            TermKind::String(string) => {
                format!("QUOD_ADDRESS({})", text::string(tree.string(string)))
            }
            TermKind::Member { base, offset, .. } => {
                format!("quod_add({}, {offset})", self.address(base))
            }
            TermKind::Deref(pointer) => self.term(pointer),
            _ => self.term(place),
        }
    }

    /// The pointer that the address of a place is computed from.
    fn origin(&mut self, mut term: TermId) -> String {
        loop {
            term = match self.writer.tree[term].kind {
                TermKind::Member { base: inner, .. }
                | TermKind::Deref(inner)
                | TermKind::AddressOf(inner)
                | TermKind::Convert(Conversion::Pointer, inner)
                | TermKind::Advance { pointer: inner, .. } => inner,
                _ => return self.address(term),
            };
        }
    }

    /// The start and the size of a region, as two arguments.
    pub fn extent(&mut self, region: &Region) -> String {
        let count = region.count.map_or("1".into(), |count| self.term(count));
        format!("{}, quod_mul({count}, {})", self.address(region.place), region.stride)
    }

    pub fn validity(
        &mut self,
        predicate: MemoryPredicate,
        state: State,
        regions: &[Region],
    ) -> String {
        let level = if predicate == MemoryPredicate::Valid { 2 } else { 1 };
        let mut parts = Vec::new();
        for region in regions {
            let (state, origin) = (self.state(state), self.origin(region.place));
            let valid = format!("quod_valid({state}, {level}, {origin}, {})", self.extent(region));
            parts.push(self.for_each(region, valid));
        }
        if predicate == MemoryPredicate::Initialized {
            parts.push(self.unknown("`\\initialized`"));
        }
        all(&parts)
    }

    pub fn separation(&mut self, sets: &[Vec<Region>]) -> String {
        let mut pairs = Vec::new();
        for (index, set) in sets.iter().enumerate() {
            for (a, b) in
                set.iter().flat_map(|a| sets[..index].iter().flatten().map(move |b| (a, b)))
            {
                let apart = format!("quod_apart({}, {})", self.extent(a), self.extent(b));
                let inner = self.for_each(b, apart);
                pairs.push(self.for_each(a, inner));
            }
        }
        all(&pairs)
    }

    /// An expression that adds the regions to `quod_listed`, and is true.
    pub fn list<'r>(&mut self, regions: impl IntoIterator<Item = &'r Region>) -> String {
        let listing = |region| {
            let add = format!("quod_list({})", self.extent(region));
            self.for_each(region, add)
        };
        all(&regions.into_iter().map(listing).collect::<Vec<_>>())
    }
}

impl Writer<'_> {
    /// An expression for the address of an object or function that has linkage.
    pub(in crate::reproducer) fn static_address(&mut self, id: SymbolId) -> String {
        let (symbol, name) = (&self.tree[id], format!("quod_static_{}", id.index()));
        let is_internal = symbol.linkage == Linkage::Internal;
        if !self.logic.statics.contains(&id) {
            self.logic.statics.push(id);
            if is_internal {
                let getter =
                    format!("void *{name}(void) {{ return (void *)&{}; }}\n", self.name(id));
                self.tails.push((self.tree[symbol.unit].file, getter));
                self.declarations += &format!("void *{name}(void);\n");
            } else {
                let label = text::string(&self.tree[linker_name(self.tree, id)]);
                let storage = if symbol.attributes.thread_local { "__thread " } else { "" };
                self.definitions += &format!("extern {storage}char {name}[] __asm__({label});\n\n");
            }
        }
        if is_internal { format!("{name}()") } else { name }
    }
}
