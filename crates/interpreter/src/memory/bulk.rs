//! Fills and copies. A large one costs only as much as the pages that exist.

use std::ops::Range;

use super::pages::{Layer, Paint};
use super::{Cell, Memory, PAGE, Pointer};
use crate::{Doubt, Oracle};

/// From this size up, a fill or copy leaves layers in place of pages.
const LARGE: u64 = 32 * PAGE;

impl Memory<'_> {
    pub fn fill(&mut self, to: Pointer, byte: u8, size: u64) -> Result<(), Doubt> {
        if size >= LARGE {
            self.rely_on(to, size)?;
            let range = to.offset..to.offset + size;
            return self.cover(
                to.object,
                range.clone(),
                vec![Layer { range, paint: Paint::Byte(byte) }],
            );
        }
        self.for_each_page(to, size, |memory, _, places| {
            memory.cells[places].fill(Cell::known(byte))
        })
    }

    /// Stores the bytes that the oracle chooses for the nth `Overwrite`, and gives them.
    pub fn overwrite(
        &mut self,
        to: Pointer,
        size: u64,
        nth: u32,
        oracle: &mut dyn Oracle,
    ) -> Result<Vec<u8>, Doubt> {
        let name = self.name(to.object);
        let bytes: Vec<_> =
            (0..size).map(|i| oracle.overwritten(nth, &name, to.offset + i)).collect();
        self.has_chosen = true;
        self.effort += 4 * size;
        self.preserve(to, size)?;
        self.put(to, &bytes.iter().map(|&byte| Cell::known(byte)).collect::<Vec<_>>())?;
        Ok(bytes)
    }

    pub fn copy(&mut self, to: Pointer, from: Pointer, size: u64) -> Result<(), Doubt> {
        self.check_footprint()?;
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.clear();
        if size >= LARGE {
            return self.copy_large(to, from, size);
        }
        self.for_each_page(from, size, |memory, at, places| memory.lift(at, places, &mut buffer))?;
        self.put(to, &buffer)?;
        self.buffer = buffer;
        Ok(())
    }

    fn copy_large(&mut self, to: Pointer, from: Pointer, size: u64) -> Result<(), Doubt> {
        self.rely_on(from, size)?;
        self.rely_on(to, size)?;
        self.wake(from.object)?;
        self.note_extent(from.plus(size));
        let range = from.offset..from.offset + size;
        let moved = |offset: u64| offset - from.offset + to.offset;
        let layers = self.layers_of(from.object).filter_map(|layer| layer.clipped(&range));
        let layers = layers
            .map(|layer| Layer { range: moved(layer.range.start)..moved(layer.range.end), ..layer })
            .collect();
        let (mut buffer, mut pieces) = (Vec::new(), Vec::new());
        for (offset, places) in self.pages_of(from.object) {
            let (start, end) =
                (offset.max(range.start), range.end.min(offset + places.len() as u64));
            if start < end {
                let (first, length) =
                    (places.start + (start - offset) as usize, (end - start) as usize);
                pieces.push((moved(start), buffer.len()..buffer.len() + length));
                self.lift(Pointer { offset: start, ..from }, first..first + length, &mut buffer);
            }
        }
        self.cover(to.object, to.offset..to.offset + size, layers)?;
        pieces
            .into_iter()
            .try_for_each(|(offset, piece)| self.put(Pointer { offset, ..to }, &buffer[piece]))
    }

    /// Replaces `range` of a large object by `layers`, which cover it.
    fn cover(&mut self, number: u32, range: Range<u64>, layers: Vec<Layer>) -> Result<(), Doubt> {
        self.wake(number)?;
        self.note_extent(Pointer { object: number, offset: range.end });
        let is_covered = |part: &Range<u64>| range.start <= part.start && part.end <= range.end;
        let object = &mut self.objects[number as usize];
        let (size, mut sparse) = (object.size, object.sparse.take().unwrap_or_default());
        object.window_length = 0;
        self.effort += (sparse.pages.len() + sparse.layers.len() + layers.len()) as u64;
        sparse.pages.retain(|&offset, &mut start| {
            let page = offset..size.min(offset + PAGE);
            if is_covered(&page) {
                self.spare[PAGE.ilog2() as usize].push(start);
                return false;
            }
            let parts = layers.iter().filter_map(|layer| layer.clipped(&page));
            parts.for_each(|part| self.paint(start, offset, &part));
            true
        });
        self.overhead -= size_of_val(&sparse.layers[..]);
        sparse.layers.retain(|layer| !is_covered(&layer.range));
        sparse.layers.extend(layers);
        self.overhead += size_of_val(&sparse.layers[..]);
        self.objects[number as usize].sparse = Some(sparse);
        self.check_footprint()
    }

    /// Appends cells of one page, which start at `at`, in a form that can be put anywhere.
    fn lift(&mut self, at: Pointer, places: Range<usize>, buffer: &mut Vec<Cell>) {
        let start = buffer.len();
        buffer.extend_from_slice(&self.cells[places]);
        if buffer[start..].iter().any(|cell| cell.needs_source()) {
            let sources = self.add_source(self.own_origin(at))..;
            for (cell, source) in buffer[start..].iter_mut().zip(sources) {
                if cell.needs_source() {
                    *cell = cell.with_source(source);
                }
            }
        }
    }

    fn put(&mut self, to: Pointer, cells: &[Cell]) -> Result<(), Doubt> {
        self.for_each_page(to, cells.len() as u64, |memory, at, places| {
            let part = &cells[(at.offset - to.offset) as usize..][..places.len()];
            memory.cells[places].copy_from_slice(part);
        })
    }

    fn for_each_page(
        &mut self,
        mut at: Pointer,
        mut size: u64,
        mut visit: impl FnMut(&mut Self, Pointer, Range<usize>),
    ) -> Result<(), Doubt> {
        self.effort += 4 + size / 8;
        while size > 0 {
            let places = self.page(at)?;
            let length = size.min(places.len() as u64);
            visit(self, at, places.start..places.start + length as usize);
            (at, size) = (at.plus(length), size - length);
        }
        Ok(())
    }
}
