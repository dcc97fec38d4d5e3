//! Loads and stores. Each has a quick form for whole, known bytes in the page that was used last.

use quod_ir::{Access, Fill, object};
use quod_logic::mask;

use super::cell::{FAR_OFFSET, intact};
use super::{Cell, Memory, Origin, Pointer, Regime};
use crate::{Doubt, Oracle};

/// How many loads of unknown bytes a log keeps.
const MAX_LOGGED_LOADS: usize = 24;

/// Runs `$body` with `$n` as a constant for the 1, 2, 4 or 8 `$bytes`, so that its loops unroll.
macro_rules! with_length {
    ($bytes:expr, $n:ident => $body:expr) => {
        with_length!(@ $bytes, $n, $body, 4: 4, 1: 1, 2: 2, _: 8)
    };
    (@ $bytes:expr, $n:ident, $body:expr, $($case:tt: $length:literal),*) => {
        match $bytes {
            $($case => {
                const $n: usize = $length;
                $body
            })*
        }
    };
}

/// Each byte that an access touches, with the mask of its bits.
fn byte_masks(access: Access) -> impl Iterator<Item = (u64, u8)> {
    let bits = mask(access.width.into()) << access.shift;
    (0..access.bytes()).map(move |index| (index.into(), (bits >> (8 * index)) as u8))
}

impl Memory<'_> {
    #[inline(always)]
    pub fn load_word(
        &mut self,
        at: Pointer,
        bytes: u8,
        oracle: &mut dyn Oracle,
    ) -> Result<u64, Doubt> {
        with_length!(bytes, N => if let Some(places) = self.in_window(at, N) {
            let (mut union, mut value) = (0, 0);
            for (index, cell) in self.cells[places].iter().enumerate() {
                union |= cell.0;
                value |= u64::from(cell.value()) << (8 * index);
            }
            if Cell(union).is_ready() {
                return Ok(value);
            }
        });
        Ok(self.load(at, Access { shift: 0, width: 8 * bytes }, oracle)? as u64)
    }

    #[inline(always)]
    pub fn store_word(&mut self, at: Pointer, bytes: u8, value: u64) -> Result<(), Doubt> {
        with_length!(bytes, N => if let Some(places) = self.in_window(at, N) {
            for (index, cell) in self.cells[places].iter_mut().enumerate() {
                *cell = Cell::known((value >> (8 * index)) as u8);
            }
            return Ok(());
        });
        self.store_data(at, Access { shift: 0, width: 8 * bytes }, value.into())
    }

    #[inline(always)]
    pub fn is_word_written(&mut self, at: Pointer, bytes: u8) -> Result<bool, Doubt> {
        with_length!(bytes, N => if let Some(places) = self.in_window(at, N) {
            return Ok(self.cells[places].iter().fold(0, |all, cell| all | cell.unwritten()) == 0);
        });
        self.is_written(at, Access { shift: 0, width: 8 * bytes })
    }

    #[inline(never)]
    pub fn is_written(&mut self, at: Pointer, access: Access) -> Result<bool, Doubt> {
        for (index, bits) in byte_masks(access) {
            if self.cell(at.plus(index))?.unwritten() & bits != 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(never)]
    pub fn load(
        &mut self,
        at: Pointer,
        access: Access,
        oracle: &mut dyn Oracle,
    ) -> Result<u128, Doubt> {
        let (value, asked) = self.read_bits(at, access, oracle)?;
        self.log_load(asked, access.width.into(), value, false);
        Ok(value)
    }

    /// Also gives the origin of the first byte that the oracle was asked for.
    fn read_bits(
        &mut self,
        at: Pointer,
        access: Access,
        oracle: &mut dyn Oracle,
    ) -> Result<(u128, Option<Origin>), Doubt> {
        let (mut value, mut asked) = (0, None);
        for (index, bits) in byte_masks(access) {
            let at = at.plus(index);
            let mut cell = *self.cell(at)?;
            if cell.is_pointer() {
                cell = self.address_byte(cell, oracle)?;
            } else if cell.unknown() & bits != 0 {
                let origin = self.origin(at, cell);
                asked = asked.or(Some(origin));
                cell = cell.answered(self.ask(origin, oracle));
                *self.cell(at)? = cell;
            }
            value |= u128::from(cell.value() & bits) << (8 * index);
        }
        Ok((value >> access.shift, asked))
    }

    pub fn store(
        &mut self,
        at: Pointer,
        access: Access,
        value: u128,
        oracle: &mut dyn Oracle,
    ) -> Result<(), Doubt> {
        // What is left of a pointer's byte is part of its address.
        for (index, _) in byte_masks(access).filter(|&(_, bits)| bits != u8::MAX) {
            let cell = *self.cell(at.plus(index))?;
            if cell.is_pointer() {
                *self.cell(at.plus(index))? = self.address_byte(cell, oracle)?;
            }
        }
        self.store_data(at, access, value)
    }

    /// The bytes that it covers only in part must not be a pointer's.
    #[inline(never)]
    pub(super) fn store_data(
        &mut self,
        at: Pointer,
        access: Access,
        value: u128,
    ) -> Result<(), Doubt> {
        for (index, bits) in byte_masks(access) {
            let byte = (value << access.shift >> (8 * index)) as u8;
            let cell = self.cell(at.plus(index))?;
            *cell = if bits == u8::MAX { Cell::known(byte) } else { cell.stored(bits, byte) };
        }
        Ok(())
    }

    #[inline(always)]
    pub fn load_pointer(&mut self, at: Pointer, oracle: &mut dyn Oracle) -> Result<Pointer, Doubt> {
        with_length!(self.pointer_bytes(), N => if let Some(places) = self.in_window(at, N) {
            let cells = &self.cells[places];
            if let Some(packed) = intact(cells) {
                return Ok(self.unpack(packed));
            } else if cells.iter().all(|&cell| cell == Cell::known(0)) {
                return Ok(Pointer::NULL);
            }
        });
        self.load_any_pointer(at, oracle)
    }

    #[inline(never)]
    fn load_any_pointer(&mut self, at: Pointer, oracle: &mut dyn Oracle) -> Result<Pointer, Doubt> {
        let (cells, width) = (self.pointer_cells(at)?, self.program.pointer_width);
        let cells = &cells[..self.pointer_bytes()];
        if let Some(packed) = intact(cells) {
            return Ok(self.unpack(packed));
        }
        let origin = cells[0].is_from_fill().then(|| self.origin(at, cells[0]));
        let is_callers = |origin: &Origin| {
            let in_line = |(i, &cell): (u64, &Cell)| {
                cell.is_from_fill() && self.origin(at.plus(i), cell) == origin.plus(i)
            };
            origin.fill == Fill::Caller && (0..).zip(cells).all(in_line)
        };
        let origin = origin.filter(is_callers);
        if let Some(origin) = origin.filter(|_| self.callers.regime != Regime::Separate) {
            return self.placed_pointer(origin, oracle);
        }
        let (bits, asked) = self.read_bits(at, Access::whole(width), oracle)?;
        let bits = bits as u64;
        let pointer = if let Some(origin) = origin {
            self.reached_pointer(origin, bits)?
        } else if bits != 0 && cells.iter().all(|cell| cell.unwritten() == u8::MAX) {
            Pointer { object: object::WILD, offset: bits }
        } else {
            self.pointer_to(self.program.in_memory_order(bits.into(), width) as u64)
        };
        self.log_load(asked, width, pointer.into(), true);
        Ok(pointer)
    }

    #[inline(always)]
    pub fn store_pointer(&mut self, at: Pointer, value: Pointer) -> Result<(), Doubt> {
        let bytes = self.pointer_bytes();
        if value == Pointer::NULL {
            return self.store_word(at, bytes as u8, 0);
        }
        let offset =
            if value.offset < FAR_OFFSET { value.offset } else { self.pack_far(value.offset)? };
        let first = Cell::pointer(value.object, offset);
        with_length!(bytes, N => if let Some(places) = self.in_window(at, N) {
            self.cells[places].iter_mut().enumerate().for_each(|(i, cell)| *cell = first.later(i));
            return Ok(());
        });
        (0..bytes).try_for_each(|i| self.cell(at.plus(i as u64)).map(|cell| *cell = first.later(i)))
    }

    /// As many as a pointer has, then padding.
    pub(super) fn pointer_cells(&mut self, at: Pointer) -> Result<[Cell; 8], Doubt> {
        let mut cells = [Cell::known(0); 8];
        for (index, cell) in (0..).zip(&mut cells[..self.pointer_bytes()]) {
            *cell = *self.cell(at.plus(index))?;
        }
        Ok(cells)
    }

    #[inline]
    pub(super) fn cell(&mut self, at: Pointer) -> Result<&mut Cell, Doubt> {
        let places = self.in_window(at, 1).map_or_else(|| self.page(at), Ok)?;
        Ok(&mut self.cells[places.start])
    }

    fn address_byte(&mut self, cell: Cell, oracle: &mut dyn Oracle) -> Result<Cell, Doubt> {
        let (object, offset, index) = cell.pointer_parts();
        let address = self.take_address(self.unpack((object, offset)), oracle)?;
        let bits = self.program.in_memory_order(address.into(), self.program.pointer_width);
        Ok(Cell::known((bits >> (8 * index)) as u8))
    }

    #[cold]
    fn pack_far(&mut self, offset: u64) -> Result<u64, Doubt> {
        self.check_footprint()?;
        Ok(*self.far_indices.entry(offset).or_insert_with(|| {
            self.overhead += 6 * size_of::<u64>();
            self.far_offsets.push(offset);
            FAR_OFFSET + self.far_offsets.len() as u64 - 1
        }))
    }

    #[inline(always)]
    pub(super) fn unpack(&self, (object, packed): (u32, u64)) -> Pointer {
        let far = packed.checked_sub(FAR_OFFSET);
        Pointer { object, offset: far.map_or(packed, |index| self.far_offsets[index as usize]) }
    }

    pub(super) fn log_load(
        &mut self,
        asked: Option<Origin>,
        width: u32,
        value: u128,
        is_pointer: bool,
    ) {
        if let (Some(origin), Some(log)) = (asked, &mut self.log)
            && log.loads.len() < MAX_LOGGED_LOADS
            && log.loads.iter().all(|load| load.origin != origin)
        {
            log.loads.push(Load { origin, width, value, is_pointer });
        }
    }
}

/// A load that met unknown bytes.
pub(crate) struct Load {
    pub origin: Origin,
    pub width: u32,
    pub value: u128,
    pub is_pointer: bool,
}
