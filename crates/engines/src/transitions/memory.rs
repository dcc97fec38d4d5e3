//! The little of memory that a system follows: the sizes and lives of objects, and the scalars
//! that are loaded from constant addresses or from small arrays.

use std::collections::BTreeMap;

use quod_ir::{Access, Action, Annotation, Fill, Relation, SiteId, Storage, object};
use quod_logic::{OBJECT_BITS, Sort, Symbol, Term};

use super::build::{Builder, Point};
use super::path::Paths;
use super::symbols::{Meaning, Source};

const MAX_CELLS: usize = 128;
/// An array this short is a cell for each element.
const MAX_ELEMENTS: u64 = 16;

#[derive(Default)]
pub struct Layout {
    cells: BTreeMap<Cell, Symbol>,
    /// They are numbered after the statics.
    objects: Vec<Object>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    object: u32,
    offset: u64,
    sort: Sort,
}

struct Object {
    made_at: Point,
    is_on_stack: bool,
    /// Whether a loop makes it again and again. A dangling pointer then has its number too.
    is_repeated: bool,
    size: Symbol,
    is_alive: Symbol,
}

impl Layout {
    pub fn count(&self) -> usize {
        self.cells.len()
    }
}

impl Cell {
    fn bytes(self) -> u64 {
        (self.sort.width() / 8).into()
    }
}

impl Builder<'_> {
    /// Gives the value for the statement's target, if that is known.
    pub fn perform_on_memory(
        &mut self,
        point: Point,
        action: &Action,
        paths: &mut Paths,
    ) -> Option<Term> {
        let mut operands = Vec::new();
        action.for_each_term(|term| operands.push(self.evaluate(paths, term)));
        let terms = &self.system.terms;
        match *action {
            Action::Allocate { site, .. } => return self.allocate(paths, point, site, operands[0]),
            Action::Load { target, access, .. } => {
                return self.load(paths, operands[0], access, self.scope.sort(target));
            }
            Action::SizeOf { .. } => return self.size(paths, operands[0]),
            Action::Compare { relation, .. } => {
                return self.compare(relation, operands[0], operands[1]);
            }
            Action::Store { access, .. } => self.store(paths, operands[0], operands[1], access),
            Action::Copy { .. } | Action::Fill { .. } => {
                for (&cell, &symbol) in &self.layout.cells {
                    self.forget_if(paths, symbol, self.may_be_in(operands[0], cell.object));
                    if matches!(action, Action::Fill { .. }) {
                        self.clear(paths, (cell, symbol), [operands[0], operands[1], operands[2]]);
                    }
                }
            }
            Action::Release { .. } => {
                for (number, object) in (self.first_allocated()..).zip(&self.layout.objects) {
                    let stays = terms.not(self.is_in(operands[0], number));
                    let is_alive = terms.and(self.value(paths, object.is_alive), stays);
                    paths.values.insert(object.is_alive, is_alive);
                }
            }
            Action::Clobber { .. } | Action::Annotation(Annotation::Overwrite { .. }) => {
                self.forget_contents(paths)
            }
            _ => {}
        }
        None
    }

    fn first_allocated(&self) -> u32 {
        object::FIRST_STATIC + self.program.statics.len() as u32
    }

    fn number_of(&self, pointer: Term) -> Option<u32> {
        self.system.terms.value(self.system.terms.object_of(pointer)).map(|number| number as u32)
    }

    fn allocated(&self, pointer: Term) -> Option<&Object> {
        self.layout
            .objects
            .get(self.number_of(pointer)?.checked_sub(self.first_allocated())? as usize)
    }

    fn is_in(&self, pointer: Term, object: u32) -> Term {
        let terms = &self.system.terms;
        terms.eq(terms.object_of(pointer), terms.bits(OBJECT_BITS, object.into()))
    }

    /// A fixed address may lie within any object.
    fn may_be_in(&self, pointer: Term, number: u32) -> Term {
        self.system.terms.or(self.is_in(pointer, number), self.is_in(pointer, object::FIXED))
    }

    fn new_symbol(&self, sort: Sort) -> Symbol {
        self.system.symbols.add(Meaning { source: Source::Cell, sort, is_signed: true })
    }

    /// A loop may keep many of one site's heap objects alive, so those have no number.
    fn allocate(&mut self, paths: &mut Paths, at: Point, site: SiteId, size: Term) -> Option<Term> {
        let site = &self.program.sites[site];
        let is_on_stack = site.storage == Storage::Stack;
        let is_repeated = self.loops_around(at).next().is_some();
        let is_once_a_call = self.loops_around(at).all(|head| head.context != at.context);
        if is_repeated && !(is_on_stack && is_once_a_call) {
            return None;
        }
        let known = self.layout.objects.iter().position(|object| object.made_at == at);
        let index = known.unwrap_or(self.layout.objects.len());
        if index >= MAX_CELLS {
            return None;
        } else if known.is_none() {
            let size = self.new_symbol(self.system.terms.sort(size));
            let is_alive = self.new_symbol(Sort::Bool);
            self.layout.objects.push(Object {
                made_at: at,
                is_on_stack,
                is_repeated,
                size,
                is_alive,
            });
        }
        let (object, number) = (&self.layout.objects[index], self.first_allocated() + index as u32);
        paths.values.extend([(object.size, size), (object.is_alive, Term::TRUE)]);
        for (_, &symbol) in self.layout.cells.iter().filter(|(cell, _)| cell.object == number) {
            match site.fill {
                Fill::Zero => _ = paths.values.remove(&symbol),
                _ => self.forget(paths, symbol),
            }
        }
        Some(self.system.terms.constant_pointer(self.program.pointer_width, number, 0))
    }

    pub fn end_stack_objects(&self, paths: &mut Paths, context: usize) {
        let ends = |object: &&Object| object.is_on_stack && object.made_at.context == context;
        self.layout
            .objects
            .iter()
            .filter(ends)
            .for_each(|it| _ = paths.values.remove(&it.is_alive));
    }

    pub fn initial_cells(&self) -> BTreeMap<Symbol, Term> {
        let statics = self.layout.cells.iter().filter(|it| it.0.object < self.first_allocated());
        let value = |cell: Cell| self.initial(cell).unwrap_or_else(|| self.system.fresh(cell.sort));
        statics.map(|(&cell, &symbol)| (symbol, value(cell))).collect()
    }

    fn initial(&self, cell: Cell) -> Option<Term> {
        let object = &self.program.statics[self.program.static_of(cell.object)?];
        let is_initial = self.program.entries[self.task.goal.entry].initial_statics;
        if object.fill != Fill::Zero || !(is_initial || object.read_only) {
            return None;
        }
        let overlapping = object.contents.iter().find(|it| {
            it.offset < cell.offset + cell.bytes()
                && cell.offset < it.offset + u64::from(it.access.bytes())
        });
        let Some(initial) = overlapping else {
            return Some(self.system.terms.constant(cell.sort, 0));
        };
        let is_same = initial.offset == cell.offset
            && initial.access == Access::whole(cell.sort.width())
            && self.program.terms.sort(initial.value) == cell.sort;
        is_same.then(|| self.evaluate(&Paths::default(), initial.value))
    }

    fn size(&self, paths: &Paths, pointer: Term) -> Option<Term> {
        match self.program.static_of(self.number_of(pointer)?) {
            Some(id) => {
                let size = self.program.statics[id].size;
                Some(self.system.terms.bits(self.program.pointer_width, size.into()))
            }
            None => Some(self.value(paths, self.allocated(pointer)?.size)),
        }
    }

    pub fn is_accessible(&self, paths: &Paths, at: Term, bytes: Term, write: bool) -> Option<Term> {
        let terms = &self.system.terms;
        let (size, offset) = (self.size(paths, at)?, terms.offset_of(at));
        let fits = terms.and(terms.ule(bytes, size), terms.ule(offset, terms.sub(size, bytes)));
        let is_usable = match self.allocated(at) {
            Some(object) if object.is_repeated => self.system.fresh(Sort::Bool),
            Some(object) => self.value(paths, object.is_alive),
            None => {
                let object = &self.program.statics[self.program.static_of(self.number_of(at)?)?];
                Term::from(!(write && object.read_only))
            }
        };
        Some(terms.and(is_usable, fits))
    }

    fn compare(&self, relation: Relation, left: Term, right: Term) -> Option<Term> {
        let (terms, number) = (&self.system.terms, self.number_of(left)?);
        let is_repeated = self.allocated(left).is_some_and(|object| object.is_repeated);
        let (a, b) = (terms.offset_of(left), terms.offset_of(right));
        (self.number_of(right) == Some(number) && !is_repeated).then(|| match relation {
            Relation::Equal => terms.eq(a, b),
            Relation::Less => terms.slt(a, b),
            Relation::Distance => terms.sub(a, b),
        })
    }

    fn load(&mut self, paths: &Paths, pointer: Term, access: Access, sort: Sort) -> Option<Term> {
        let (object, size) = (self.number_of(pointer)?, self.size(paths, pointer)?);
        let (offset, bytes) = (self.system.terms.offset_of(pointer), u64::from(access.bytes()));
        if access != Access::whole(8 * access.bytes()) {
            return None;
        }
        if let Some(offset) = self.system.terms.value(offset) {
            let offset = u64::try_from(offset).ok().filter(|&it| it <= self.program.max_size())?;
            return self.cell(paths, Cell { object, offset, sort });
        }
        let elements = self.system.terms.value(size)? as u64 / bytes;
        let mut value = (elements <= MAX_ELEMENTS).then(|| self.system.fresh(sort))?;
        for at in (0..elements).rev().map(|index| index * bytes) {
            let element = self.cell(paths, Cell { object, offset: at, sort })?;
            let terms = &self.system.terms;
            let is_here = terms.eq(offset, terms.bits(terms.width(offset), at.into()));
            value = terms.ite(is_here, element, value);
        }
        Some(value)
    }

    fn cell(&mut self, paths: &Paths, cell: Cell) -> Option<Term> {
        if let Some(&symbol) = self.layout.cells.get(&cell) {
            return Some(self.value(paths, symbol));
        } else if self.layout.count() < MAX_CELLS {
            self.layout.cells.insert(cell, self.new_symbol(cell.sort));
        }
        Some(self.system.fresh(cell.sort))
    }

    fn store(&self, paths: &mut Paths, pointer: Term, value: Term, access: Access) {
        let terms = &self.system.terms;
        let (offset, bytes) = (terms.offset_of(pointer), u64::from(access.bytes()));
        let number = |n: u64| terms.bits(terms.width(offset), n.into());
        for (&cell, &symbol) in &self.layout.cells {
            let is_alike =
                terms.sort(value) == cell.sort && access == Access::whole(cell.sort.width());
            let is_aligned = bytes.is_power_of_two()
                && cell.offset % bytes == 0
                && u32::from(terms.bounds(offset).trailing_zeros) >= bytes.ilog2();
            let is_in = self.is_in(pointer, cell.object);
            self.forget_if(paths, symbol, self.is_in(pointer, object::FIXED));
            if !(is_alike && is_aligned) {
                let distance = terms.sub(offset, number(cell.offset.wrapping_sub(bytes - 1)));
                let overlaps = terms.ult(distance, number(bytes + cell.bytes() - 1));
                self.forget_if(paths, symbol, terms.and(is_in, overlaps));
            }
            if is_alike {
                let hits = terms.and(is_in, terms.eq(offset, number(cell.offset)));
                paths.values.insert(symbol, terms.ite(hits, value, self.value(paths, symbol)));
            }
        }
    }

    /// A cell that lies within a fill of zeros is zero, or null.
    fn clear(&self, paths: &mut Paths, (cell, symbol): (Cell, Symbol), fill: [Term; 3]) {
        let (terms, [to, byte, size]) = (&self.system.terms, fill);
        let number = |n: u64| terms.bits(terms.width(size), n.into());
        let (start, end) = (terms.offset_of(to), number(cell.offset + cell.bytes()));
        let is_cleared = terms.all([
            self.is_in(to, cell.object),
            terms.is_zero(byte),
            terms.ule(start, number(cell.offset)),
            terms.ule(terms.sub(end, start), size),
        ]);
        let zero = terms.constant(cell.sort, 0);
        paths.values.insert(symbol, terms.ite(is_cleared, zero, self.value(paths, symbol)));
    }

    fn forget_if(&self, paths: &mut Paths, symbol: Symbol, condition: Term) {
        if condition != Term::FALSE {
            let (terms, old) = (&self.system.terms, self.value(paths, symbol));
            paths
                .values
                .insert(symbol, terms.ite(condition, self.system.fresh(terms.sort(old)), old));
        }
    }

    pub fn forget_contents(&self, paths: &mut Paths) {
        self.layout.cells.values().for_each(|&symbol| self.forget(paths, symbol));
    }

    pub fn forget_lives(&self, paths: &mut Paths) {
        self.layout.objects.iter().for_each(|object| self.forget(paths, object.is_alive));
    }
}
