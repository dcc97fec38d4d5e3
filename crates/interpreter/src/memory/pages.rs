//! Where the cells of an object are, and what its untouched pages hold.

use std::ops::Range;

use quod_ir::Fill;
use rustc_hash::FxHashMap;

use super::{Cell, Maker, Memory, Origin, Pointer};
use crate::Doubt;

pub(super) const PAGE: u64 = 512;

/// The storage of an object that is larger than a page.
#[derive(Default)]
pub(super) struct Sparse {
    /// The place in the arena of the page at each offset.
    pub pages: FxHashMap<u64, u32>,
    /// What large fills and copies left where there is no page. Later ones are on top.
    pub layers: Vec<Layer>,
}

#[derive(Clone)]
pub(super) struct Layer {
    pub range: Range<u64>,
    pub paint: Paint,
}

#[derive(Clone, Copy)]
pub(super) enum Paint {
    Byte(u8),
    /// The origin is that of the layer's first byte.
    Unknown(Origin),
}

impl Layer {
    /// The part within `range`, if there is any.
    pub fn clipped(&self, range: &Range<u64>) -> Option<Layer> {
        let range = self.range.start.max(range.start)..self.range.end.min(range.end);
        let paint = match self.paint {
            _ if range.is_empty() => return None,
            Paint::Unknown(origin) => Paint::Unknown(origin.plus(range.start - self.range.start)),
            byte => byte,
        };
        Some(Layer { range, paint })
    }
}

impl Memory<'_> {
    /// The place in the arena of `length` bytes, if they are in the page that was used last.
    #[inline(always)]
    pub(super) fn in_window(&self, at: Pointer, length: usize) -> Option<Range<usize>> {
        let object = self.object(at.object);
        let (within, available) =
            (at.offset.wrapping_sub(object.window_offset), object.window_length);
        let start = (object.window_start as usize).wrapping_add(within as usize);
        (within < available.into() && within as usize + length <= available.into())
            .then(|| start..start + length)
    }

    /// The place in the arena of the bytes from `at` to the end of its page.
    pub(super) fn page(&mut self, at: Pointer) -> Result<Range<usize>, Doubt> {
        if self.in_window(at, 1).is_none() {
            self.turn_page(at)?;
        }
        let object = self.object(at.object);
        let start = object.window_start as usize;
        Ok(start + (at.offset - object.window_offset) as usize
            ..start + usize::from(object.window_length))
    }

    fn turn_page(&mut self, at: Pointer) -> Result<(), Doubt> {
        self.rely_on(at, 1)?;
        self.wake(at.object)?;
        if self.in_window(at, 1).is_some() {
            return Ok(());
        }
        let (object, offset) = (self.object(at.object), at.offset / PAGE * PAGE);
        let length = PAGE.min(object.size - offset);
        let start = match object.sparse.as_ref().and_then(|sparse| sparse.pages.get(&offset)) {
            Some(&start) => start,
            None => self.new_page(at.object, offset..offset + length)?,
        };
        let object = &mut self.objects[at.object as usize];
        (object.window_offset, object.window_start) = (offset, start);
        object.window_length = length as u16;
        Ok(())
    }

    fn new_page(&mut self, number: u32, range: Range<u64>) -> Result<u32, Doubt> {
        self.check_footprint()?;
        let object = &mut self.objects[number as usize];
        let (class, blank) = (size_class(object.size), Cell::filled(object.fill, 0));
        let start = match self.spare[class].pop() {
            Some(start) => {
                self.cells[start as usize..][..1 << class].fill(blank);
                start
            }
            None => {
                let start = self.cells.len();
                self.cells.resize(start + (1 << class), blank);
                start as u32
            }
        };
        self.effort += 1 << class >> 2;
        if object.size > PAGE {
            let sparse = object.sparse.get_or_insert_default();
            sparse.pages.insert(range.start, start);
            self.effort += sparse.layers.len() as u64;
            let layers: Vec<_> = sparse.layers.iter().filter_map(|l| l.clipped(&range)).collect();
            layers.iter().for_each(|layer| self.paint(start, range.start, layer));
            self.note_extent(Pointer { object: number, offset: range.end });
        }
        Ok(start)
    }

    /// Writes a layer that lies within the page at `offset`, whose place in the arena is `start`.
    pub(super) fn paint(&mut self, start: u32, offset: u64, layer: &Layer) {
        let place = |at: u64| start as usize + (at - offset) as usize;
        let places = place(layer.range.start)..place(layer.range.end);
        match layer.paint {
            Paint::Byte(byte) => self.cells[places].fill(Cell::known(byte)),
            Paint::Unknown(origin) => {
                let sources = self.add_source(origin)..;
                for (cell, source) in self.cells[places].iter_mut().zip(sources) {
                    *cell = Cell::filled(origin.fill, source);
                }
            }
        }
    }

    /// Stores a static's initial contents, if that is still to do.
    pub(super) fn wake(&mut self, number: u32) -> Result<(), Doubt> {
        let (program, object) = (self.program, &mut self.objects[number as usize]);
        if let (true, Maker::Static(id)) = (std::mem::take(&mut object.is_dormant), object.maker) {
            for initial in &program.statics[id].contents {
                let at = Pointer { object: number, offset: initial.offset };
                let value = program.terms.value(initial.value).expect("contents are constants");
                match program.terms.sort(initial.value).is_pointer() {
                    true => self.store_pointer(at, value.into())?,
                    false => self.store_data(at, initial.access, value)?,
                }
            }
            self.effort += 4 * program.statics[id].contents.len() as u64;
        }
        Ok(())
    }

    /// The offset and the place in the arena of each page that exists, in order.
    pub(super) fn pages_of(&self, number: u32) -> Vec<(u64, Range<usize>)> {
        let object = self.object(number);
        let page = |offset: u64, start: u32| {
            (offset, start as usize..start as usize + PAGE.min(object.size - offset) as usize)
        };
        let mut pages: Vec<_> = match &object.sparse {
            Some(sparse) => sparse.pages.iter().map(|(&at, &start)| page(at, start)).collect(),
            None if object.window_length > 0 => vec![page(0, object.window_start)],
            None => Vec::new(),
        };
        pages.sort_unstable_by_key(|(offset, _)| *offset);
        pages
    }

    /// Leaves the object holding only its fill.
    pub(super) fn drop_pages(&mut self, number: u32) {
        let object = &mut self.objects[number as usize];
        let spare = &mut self.spare[size_class(object.size)];
        match object.sparse.take() {
            Some(sparse) => spare.extend(sparse.pages.values()),
            None if object.window_length > 0 => spare.push(object.window_start),
            None => {}
        }
        (object.window_length, object.is_dormant) = (0, false);
    }

    /// What the object holds where it has no page, bottom first.
    pub(super) fn layers_of(&self, number: u32) -> impl Iterator<Item = Layer> {
        let object = self.object(number);
        let paint = match object.fill {
            Fill::Zero => Paint::Byte(0),
            _ => Paint::Unknown(self.own_origin(Pointer { object: number, offset: 0 })),
        };
        let layers = object.sparse.iter().flat_map(|sparse| sparse.layers.iter().cloned());
        std::iter::once(Layer { range: 0..object.size, paint }).chain(layers)
    }
}

/// The logarithm of the cells that each page of an object takes.
fn size_class(size: u64) -> usize {
    size.min(PAGE).next_power_of_two().ilog2() as usize
}
