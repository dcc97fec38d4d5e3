//! Values for unwritten locals, volatile reads and globals.

use std::collections::BTreeMap;

use quod_c_syntax::tree::{Definition, Linkage, Storage, SymbolId};
use quod_c_syntax::types::TypeKind;
use quod_c_syntax::{Edit, Span};
use quod_ir::{Fill, Input, Origin, Representation, SiteId};
use quod_ledger::{InputValue, ObjectChoices, ObjectSource};
use quod_logic::{Sort, pointer_parts};

use super::objects::{by_call, common_contents, contents, put};
use super::{Writer, text};
use crate::link::linker_name;
use crate::shape::{Shape, leads_to};

/// The size given to an undefined array of unknown length, beyond what is read of it.
const SPARE_BYTES: u64 = 4096;

/// How an input's value lies in memory.
fn stored_shape(input: &Input, sort: Sort) -> Shape {
    let integer = |signed| Shape::Int(quod_c_syntax::types::Integer { bits: sort.width(), signed });
    match input.shown {
        _ if sort == Sort::Bool => Shape::Bool,
        Representation::Float(format) => Shape::Float(format),
        Representation::Pointer => Shape::Pointer,
        shown => integer(shown == Representation::Signed),
    }
}

impl Writer<'_> {
    pub(super) fn supply_locals(&mut self) {
        let (program, origins) = (self.program, self.origins);
        let groups = self.inputs_by(|input| {
            let (origin, source) = (&program.inputs[input].origin, origins.inputs[input]);
            let span = (*origin == Origin::Volatile).then_some(source.span).flatten();
            source.symbol.filter(|_| span.is_some() || *origin == Origin::Unwritten).zip(Some(span))
        });
        for ((id, read), values) in groups {
            let writer = self.define_values(id, &values);
            match read {
                Some(span) => self.write_before_read(id, span, &writer),
                None => self.write_at_declaration(id, &writer),
            }
        }
        let mut sites: BTreeMap<SiteId, Vec<(usize, &ObjectChoices)>> = BTreeMap::new();
        for object in self.found.memory.objects.values() {
            if let ObjectSource::Site(site, nth) = object.source
                && program.sites[site].storage == quod_ir::Storage::Stack
                && program.sites[site].fill == Fill::Unwritten
                && !contents(object, 0).is_empty()
            {
                sites.entry(site).or_default().push((nth as usize, object));
            }
        }
        for (site, objects) in sites {
            self.supply_local_objects(site, &objects);
        }
    }

    fn supply_local_objects(&mut self, site: SiteId, objects: &[(usize, &ObjectChoices)]) {
        let source = self.origins.sites[site];
        let (Some(id), Some(span)) = (source.symbol, source.span) else { return };
        // One set of contents for every lifetime is safer than a count: a block may be entered
        // without its declarations being reached.
        let same_size = objects.iter().all(|(_, object)| object.size == objects[0].1.size);
        let body = match common_contents(objects.iter().map(|&(_, object)| object))
            .filter(|_| same_size)
        {
            Some(common) => {
                let guard =
                    format!("    if (quod_size < {}UL) return quod_to;\n", objects[0].1.size);
                guard + &put("quod_to", &common)
            }
            None => by_call(
                objects.iter().map(|&(nth, object)| (nth, put("quod_to", &contents(object, 0)))),
            ),
        };
        let writer =
            self.define_writer(&format!("`{}`, before it is written.", self.name(id)), "", &body);
        match self.tree[id].storage {
            Storage::Automatic if !self.name(id).starts_with('(') => {
                self.write_at_declaration(id, &writer)
            }
            // It is `alloca`.
            Storage::Function => {
                self.edits.push(Edit { span, before: format!("{writer}("), after: ", -1)".into() })
            }
            _ => {}
        }
    }

    /// A function that stores the next of `values` at each call.
    fn define_values(&mut self, id: SymbolId, values: &[(usize, InputValue)]) -> String {
        let first = values[0].1;
        let shape = stored_shape(&self.program.inputs[first.input], first.sort);
        let values: Vec<_> = values.iter().map(|(_, input)| input.value).collect();
        let body = format!(
            "    if (quod_calls <= {}) quod_put(quod_to, 0, &quod_values[quod_calls - 1], sizeof *quod_values);\n",
            values.len()
        );
        self.define_writer(
            &format!("The values of `{}`.", self.name(id)),
            &text::values(shape, &values),
            &body,
        )
    }

    /// Adds a declarator whose initialiser does the writing: that works in a `for` too.
    fn write_at_declaration(&mut self, id: SymbolId, writer: &str) {
        let (name, span) = (self.name(id), self.tree.sources.declarator_end(self.tree[id].span));
        let before = format!(", *{writer}_done = {writer}((void *)&{name}, sizeof {name})");
        self.edits.push(Edit { span, before, after: String::new() });
    }

    /// The result is still an lvalue, since the read may be part of an update.
    fn write_before_read(&mut self, id: SymbolId, span: Span, writer: &str) {
        let (tree, source) = (self.tree, self.tree.sources.text(span));
        let is_its_field = |kind| {
            let TypeKind::Record(record) = kind else { return false };
            let mut fields =
                tree.types.record(record).fields.iter().filter(|field| field.bits.is_some());
            fields.any(|field| field.name.is_some_and(|name| source.ends_with(&tree[name])))
        };
        if leads_to(tree, tree[id].ty, is_its_field) {
            return self.notes.push(format!(
                "it does not supply the values of the volatile bit-field `{source}`"
            ));
        }
        let before = "(*({ __auto_type quod_place = &(".into();
        let after = format!("); {writer}((void *)quod_place, 0); quod_place; }}))");
        self.edits.push(Edit { span, before, after });
    }

    /// With `are_set`, they only need to exist.
    pub(super) fn supply_globals(&mut self, are_set: bool) {
        let (program, origins, memory) = (self.program, self.origins, &self.found.memory);
        let mut extents = Vec::new();
        let key = |input| {
            origins.inputs[input]
                .symbol
                .filter(|_| program.inputs[input].origin == Origin::Global && !are_set)
        };
        for (id, values) in self.inputs_by(key) {
            let (number, offset) = pointer_parts(values[0].1.value);
            let writer = if values[0].1.sort.is_pointer() {
                let mut body = String::new();
                let pointer = self.pointer_to(number, offset, &mut body);
                body += &format!("    *(void **)quod_to = {pointer};\n");
                self.define_writer(&format!("What `{}` points to.", self.name(id)), "", &body)
            } else {
                self.define_values(id, &values)
            };
            self.write_global(id, &writer);
        }
        for object in memory.objects.values().filter(|_| !are_set) {
            if let ObjectSource::Static(id) = object.source
                && let Some(id) = origins.statics[id]
                && let body = self.initialize("quod_to", object)
                && !body.is_empty()
            {
                extents
                    .extend(contents(object, 0).last_key_value().map(|(&last, _)| (id, last + 1)));
                let writer =
                    self.define_writer(&format!("The contents of `{}`.", self.name(id)), "", &body);
                self.write_global(id, &writer);
            }
        }
        for (index, &id) in origins.undefined_objects.iter().enumerate() {
            let (symbol, types) = (&self.tree[id], &self.tree.types);
            let read = extents.iter().find(|(other, _)| *other == id).map_or(0, |&(_, end)| end);
            let size = types.size_of(symbol.ty).unwrap_or(read + SPARE_BYTES);
            if !symbol.is_system {
                self.definitions += &format!(
                    "{}char quod_undefined_{index}[{size}] __asm__({}) __attribute__((aligned({})));\n\n",
                    if symbol.attributes.thread_local { "__thread " } else { "" },
                    text::string(&self.tree[linker_name(self.tree, id)]),
                    types.align_of(symbol.ty).max(1),
                );
            }
        }
    }

    /// Has `writer` called on a static object before the program first uses it.
    fn write_global(&mut self, id: SymbolId, writer: &str) {
        let (symbol, name, sources) = (&self.tree[id], self.name(id), &self.tree.sources);
        let call = format!("{writer}((void *)&{name}, 0);");
        match (symbol.linkage, &symbol.definition) {
            (Linkage::External, _) | (_, Definition::None) => {
                let label = text::string(&self.tree[linker_name(self.tree, id)]);
                let storage = if symbol.attributes.thread_local { "__thread " } else { "" };
                self.definitions +=
                    &format!("extern {storage}char {writer}_target[] __asm__({label});\n\n");
                self.setup += &format!("    {writer}({writer}_target, 0);\n");
            }
            (Linkage::Internal, _) => {
                let constructor = format!(
                    "__attribute__((constructor)) static void {writer}_first(void) {{ {call} }}\n"
                );
                self.tails.push((sources.unit_of(symbol.span), constructor));
            }
            (Linkage::None, _) if name.starts_with('(') => {}
            (Linkage::None, _) => {
                let after =
                    format!(" {{ static int quod_done; if (!quod_done) {call} quod_done = 1; }}");
                self.edits.push(Edit {
                    span: sources.declaration_end(symbol.span),
                    before: String::new(),
                    after,
                });
            }
        }
    }
}
