//! What has static storage: globals, `static` locals, literals, and the addresses of code.

use quod_c_syntax::tree::{
    Definition, ExprId, ExprKind, InitItem, Initializer, LabelId, Linkage, Storage, SymbolId,
};
use quod_c_syntax::types::Qualifiers;
use quod_c_syntax::types::TypeId;
use quod_ir::{Access, Exit, Fill, Initial, ProcedureId, Static, StaticId, Variable, VariableId};
use quod_logic::Term;
use rustc_hash::FxHashMap;

use super::builder::Frame;
use super::place::{Memory, Place};
use super::{Lowerer, models};
use crate::shape::Shape;

/// The size given to an object that is never defined and whose type is incomplete.
const UNKNOWN_SIZE: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub(super) enum Global {
    Variable(VariableId),
    Object(StaticId),
}

#[derive(Default)]
pub(super) struct Globals {
    /// By resolved symbol.
    pub of_user: FxHashMap<SymbolId, Global>,
    of_library: FxHashMap<SymbolId, Global>,
    literals: FxHashMap<(Vec<u8>, u64), StaticId>,
    labels: FxHashMap<LabelId, StaticId>,
    /// The objects of the C library, by name.
    pub builtin: FxHashMap<&'static str, StaticId>,
    /// Those whose initialisers are still to be evaluated.
    pending: Vec<SymbolId>,
    /// The constants that variables start with. One that is set at run time has none.
    pub initial_values: FxHashMap<VariableId, Term>,
    /// Whether some initial value is set at run time.
    pub are_computed: bool,
}

impl Lowerer<'_> {
    pub fn global_place(&mut self, declared: SymbolId) -> Place {
        let size = self.tree.types.size_of(self.tree[declared].ty);
        let global = match self.frame.model {
            Some(_) => self.library_global(declared),
            None => self.global(self.links.resolve(declared)),
        };
        match global {
            Global::Variable(variable) => Place::Variable { variable, written: None },
            Global::Object(id) => {
                let (object, pointer) = (&self.program.statics[id], self.static_address(id));
                // Another unit's declaration may promise more than the definition has.
                Place::Memory(match size.is_some_and(|size| size <= object.size) {
                    true => Memory::named(pointer, object.read_only),
                    false => Memory::at(pointer),
                })
            }
        }
    }

    pub fn static_address(&self, id: StaticId) -> Term {
        self.terms.constant_pointer(self.width, id.object(), 0)
    }

    pub fn function_address(&mut self, function: SymbolId) -> Term {
        match self.global(function) {
            Global::Object(id) => self.static_address(id),
            Global::Variable(_) => unreachable!("a function is in memory"),
        }
    }

    /// An object of zeros that the source does not name.
    pub fn new_static(&mut self, name: &str, size: u64, align: u64, read_only: bool) -> StaticId {
        self.origins.statics.push(None);
        let (name, contents) = (name.to_owned(), Vec::new());
        self.program.statics.push(Static {
            name,
            span: None,
            size,
            align,
            read_only,
            fill: Fill::Zero,
            contents,
        })
    }

    fn new_global_variable(&mut self, name: &str, shape: Shape) -> VariableId {
        let (sort, shown) = (self.sort(shape), Some(shape.representation()));
        self.program.variables.push(Variable { name: name.to_owned(), sort, owner: None, shown })
    }

    pub fn global(&mut self, id: SymbolId) -> Global {
        if let Some(&global) = self.globals.of_user.get(&id) {
            return global;
        }
        let tree = self.user;
        let (symbol, name) = (&tree[id], &tree[tree[id].name]);
        let (shape, is_function) =
            (Shape::of(tree, symbol.ty), symbol.storage == Storage::Function);
        let is_undefined = !is_function && matches!(symbol.definition, Definition::None);
        // Some C libraries have it as a plain variable.
        if is_undefined && name == "errno" && tree.types.unqualified(symbol.ty) == TypeId::INT {
            self.errno();
            return Global::Object(self.globals.builtin["errno"]);
        }
        let stream =
            models::stream_number(name).filter(|_| is_undefined && shape == Shape::Pointer);
        let stream = stream.map(|number| self.stream(number));
        if is_undefined && stream.is_none() {
            self.trust("undefined-object", name.to_owned(), Some(symbol.span));
        }
        let is_exposed =
            (self.meets_callers_objects || self.has_foreign_pointers) && self.is_exported(id);
        let global = if self.links.is_in_memory(id) || is_exposed || !shape.is_scalar() {
            let size = match tree.types.size_of(symbol.ty) {
                _ if is_function => 0,
                Some(size) => size + symbol.extra_size,
                None => UNKNOWN_SIZE.min(self.program.max_size() / 2),
            };
            let align = symbol.attributes.align.unwrap_or(tree.types.align_of(symbol.ty));
            let object = self.new_static(name, size, align, is_function || self.is_constant(id));
            self.origins.statics[object] = Some(id);
            self.program.statics[object].span = Some(self.span_id(symbol.span));
            let access = Access::whole(self.width);
            match stream {
                Some(value) => {
                    self.program.statics[object].contents.push(Initial { offset: 0, access, value })
                }
                None if is_undefined => self.program.statics[object].fill = Fill::Any,
                None => {}
            }
            Global::Object(object)
        } else {
            let variable = self.new_global_variable(name, shape);
            self.origins.globals.push((variable, id));
            if self.frame.model.is_none() {
                self.note_value(self.read(variable), symbol.ty);
            }
            if let Some(value) =
                stream.or(matches!(symbol.definition, Definition::Zero).then(|| self.zero(shape)))
            {
                self.globals.initial_values.insert(variable, value);
            }
            Global::Variable(variable)
        };
        self.globals.of_user.insert(id, global);
        self.globals.pending.push(id);
        global
    }

    /// Whether it is a mutable object of the user's that other files can name.
    pub fn is_exported(&self, id: SymbolId) -> bool {
        let symbol = &self.user[id];
        symbol.linkage == Linkage::External
            && models::stream_number(&self.user[symbol.name]).is_none()
            && !self.is_constant(id)
    }

    pub fn is_constant(&self, symbol: SymbolId) -> bool {
        let qualifiers = self.user.types.qualifiers(self.user[symbol].ty);
        qualifiers.contains(Qualifiers::CONST) && !qualifiers.contains(Qualifiers::VOLATILE)
    }

    /// The models' own objects start as zero, and all clones share them.
    fn library_global(&mut self, id: SymbolId) -> Global {
        if let Some(&global) = self.globals.of_library.get(&id) {
            return global;
        }
        let name = &self.tree[self.tree[id].name];
        let global = match self.shape(self.tree[id].ty) {
            Shape::Aggregate { size, align } => {
                Global::Object(self.new_static(name, size, align, false))
            }
            shape => Global::Variable(self.new_global_variable(name, shape)),
        };
        self.globals.of_library.insert(id, global);
        global
    }

    /// Equal literals are one object, as with gcc.
    pub fn literal(&mut self, bytes: &[u8], align: u64) -> Term {
        let id = self.literal_object(bytes, align);
        self.static_address(id)
    }

    pub fn literal_object(&mut self, bytes: &[u8], align: u64) -> StaticId {
        let key = (bytes.to_vec(), align);
        self.globals.literals.get(&key).copied().unwrap_or_else(|| {
            let id = self.new_static("(string)", bytes.len() as u64, align, true);
            let units = bytes.chunks(align as usize).zip((0..).step_by(align as usize));
            for (unit, offset) in units.filter(|(unit, _)| unit.iter().any(|&byte| byte != 0)) {
                let bits = unit.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
                let width = unit.len() as u32 * 8;
                let (access, value) = (Access::whole(width), self.terms.bits(width, bits));
                self.program.statics[id].contents.push(Initial { offset, access, value });
            }
            self.globals.literals.insert(key, id);
            id
        })
    }

    pub fn label_address(&mut self, label: LabelId) -> Term {
        let id = self
            .globals
            .labels
            .get(&label)
            .copied()
            .unwrap_or_else(|| self.new_static("(label)", 0, 1, true));
        self.globals.labels.insert(label, id);
        self.static_address(id)
    }

    /// The globals that a volatile access to `place` may read, with their addresses.
    pub fn volatile_globals(&mut self, mut place: ExprId) -> Vec<(SymbolId, Term)> {
        let tree = self.tree;
        let candidates: Vec<_> = loop {
            place = match tree[place].kind {
                ExprKind::Member { base, .. } | ExprKind::Decay(base) => base,
                ExprKind::Index { pointer, .. } => pointer,
                ExprKind::Symbol(symbol) => break vec![self.links.resolve(symbol)],
                _ => {
                    let symbols = self.reach.symbols.iter().copied();
                    break symbols
                        .filter(|&id| tree[id].storage == Storage::Static && self.is_volatile(id))
                        .collect();
                }
            }
        };
        let statics = candidates.into_iter().filter(|&id| tree[id].storage == Storage::Static);
        statics
            .filter_map(|id| match self.global(id) {
                Global::Object(object) => Some((id, self.static_address(object))),
                Global::Variable(_) => None,
            })
            .collect()
    }

    /// Whether the object, or one of its members, is volatile.
    fn is_volatile(&self, symbol: SymbolId) -> bool {
        let types = &self.user.types;
        let is_volatile = |ty| types.qualifiers(ty).contains(Qualifiers::VOLATILE);
        let ty = self.user[symbol].ty;
        is_volatile(ty)
            || crate::shape::leads_to(self.user, ty, |kind| {
                matches!(kind, quod_c_syntax::types::TypeKind::Record(id)
                if types.record(id).fields.iter().any(|field| is_volatile(field.ty)))
            })
    }

    /// Evaluates the initialisers of the globals met so far. What is not a constant of the IR, such
    /// as an address used as an integer, is left to the procedure that this gives.
    pub fn initialize_globals(&mut self) -> Option<ProcedureId> {
        let procedure = ProcedureId(self.program.procedures.len() as u32);
        let outer = std::mem::replace(&mut self.frame, Frame::new(procedure, ""));
        self.frame.is_unchecked = true;
        let (tree, variables) = (self.user, self.program.variables.len());
        while let Some(id) = self.globals.pending.pop() {
            self.frame.function = &tree[tree[id].name];
            match &tree[id].definition {
                &Definition::Initialized(Initializer::Value(value)) => {
                    self.initialize_part(id, &InitItem { bit_offset: 0, bit_width: None, value })
                }
                Definition::Initialized(Initializer::Parts { items, .. }) => {
                    if let Global::Variable(variable) = self.global(id) {
                        let zero = self.zero(self.shape(tree[id].ty));
                        self.globals.initial_values.insert(variable, zero);
                    }
                    items.iter().for_each(|item| self.initialize_part(id, item))
                }
                _ => {}
            }
        }
        let frame = std::mem::replace(&mut self.frame, outer);
        let has_locals = self.program.variables.values().skip(variables).any(|v| v.owner.is_some());
        (has_locals || frame.blocks.iter().any(|block| !block.statements.is_empty())).then(|| {
            self.new_procedure("(initialise)");
            self.globals.are_computed = true;
            self.build(frame, |this| this.set_exit(this.frame.current, Exit::Return(None)));
            procedure
        })
    }

    fn initialize_part(&mut self, id: SymbolId, item: &InitItem) {
        let value = self.value(item.value);
        let is_constant =
            self.terms.value(value).is_some() && self.shape_of(item.value).is_scalar();
        match self.global(id) {
            Global::Variable(variable) if is_constant => {
                _ = self.globals.initial_values.insert(variable, value)
            }
            Global::Variable(variable) => {
                self.globals.initial_values.remove(&variable);
                self.assign(variable, value);
            }
            Global::Object(_) if self.terms.value(value) == Some(0) => {}
            Global::Object(object) if is_constant => {
                let (access, value) = self.item_access(item, value);
                let pieces = self.stored_form(item.bit_offset / 8, access, value);
                self.program.statics[object].contents.extend(pieces);
            }
            Global::Object(object) => {
                self.program.statics[object].read_only = false;
                self.store_item(self.static_address(object), item, value);
            }
        }
    }
}
