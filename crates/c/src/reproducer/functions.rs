//! Stubs for the functions with no body.

use std::collections::BTreeMap;

use quod_c_syntax::Edit;
use quod_c_syntax::tree::{Definition, SymbolId};
use quod_ir::{CheckKind, Origin};
use quod_ledger::{Clobber, InputValue, ObjectSource};
use quod_logic::pointer_parts;

use super::objects::{by_call, common_contents, contents, counter, put};
use super::{Writer, text};
use crate::compiled::Delivery;
use crate::link::linker_name;
use crate::shape::{Prototype, Shape};

const ASSERTIONS: [&str; 5] = [
    "assert",
    "__CPROVER_assert",
    "__CPROVER_precondition",
    "__CPROVER_postcondition",
    "__VERIFIER_assert",
];
const ASSUMPTIONS: [&str; 3] = ["assume", "__CPROVER_assume", "__VERIFIER_assume"];
const ERRORS: [&str; 2] = ["reach_error", "__VERIFIER_error"];

impl Writer<'_> {
    pub(super) fn supply_functions(&mut self) {
        let (tree, program) = (self.tree, self.program);
        let results = self.inputs_by(|input| match program.inputs[input].origin {
            Origin::Call(_) => self.origins.inputs[input].symbol.map(|id| linker_name(tree, id)),
            _ => None,
        });
        for &id in &self.origins.undefined_functions {
            let (name, linked) = (self.name(id), linker_name(tree, id));
            let is_called =
                program.trusted.iter().any(|item| item.kind == "no-body" && item.text == name);
            let results = results.iter().find(|(other, _)| *other == linked);
            let condition = match Prototype::of(tree, id).parameters.first() {
                Some(&shape) if shape.is_scalar() => text::scalar_type(shape),
                _ => "int".into(),
            } + " quod_condition";
            if ASSERTIONS.contains(&name) {
                self.define_stub(
                    id,
                    "void",
                    &condition,
                    "    if (!quod_condition) quod_fail(\"the assertion is false\");\n",
                );
            } else if ASSUMPTIONS.contains(&name) {
                self.define_stub(
                    id,
                    "void",
                    &condition,
                    "    if (!quod_condition) quod_leave(\"an assumption is false\");\n",
                );
            } else if ERRORS.contains(&name) {
                self.define_stub(
                    id,
                    "void",
                    "void",
                    &format!("    quod_fail(\"{name} is called\");\n"),
                );
            } else if self.supply_builtin(id) {
            } else if is_called
                || self.logic.stubbed.contains(&id)
                || results.is_some()
                || !(tree[id].is_system || name.starts_with("__builtin"))
            {
                self.supply_function(id, results.map_or(&[], |(_, results)| results));
            }
        }
        self.make_error_visible();
    }

    /// A call of `reach_error` is the failure, even if its body does nothing.
    fn make_error_visible(&mut self) {
        for (id, symbol) in self.used_symbols().filter(|_| self.check.kind == CheckKind::Assert) {
            if let (Definition::Function(function), true) =
                (&symbol.definition, ERRORS.contains(&self.name(id)))
            {
                let body = self.tree[function.body].span;
                let source = self.tree.sources.text(body);
                if !source.contains("assert") && !source.contains("abort") {
                    let failure = format!("    quod_fail(\"{} is called\");\n", self.name(id));
                    let writer = self.define_writer("The failure.", "", &failure);
                    let (span, after) = (body.start(), format!(" {writer}(0, 0);"));
                    self.edits.push(Edit { span, before: String::new(), after });
                }
            }
        }
    }

    fn supply_function(&mut self, id: SymbolId, results: &[(usize, InputValue)]) {
        let (tree, memory) = (self.tree, &self.found.memory);
        let is_this = |symbol: Option<SymbolId>| {
            symbol.is_some_and(|other| linker_name(tree, other) == linker_name(tree, id))
        };
        let shape = Prototype::of(tree, id).result;
        let (mut words, mut cases) = (0, BTreeMap::new());
        let clobbers = (1..).zip(&memory.clobbers);
        let clobbers =
            clobbers.filter(|(_, clobber)| is_this(self.origins.inputs[clobber.input].symbol));
        for (nth, (epoch, clobber)) in clobbers.collect::<Vec<_>>().into_iter().enumerate() {
            let earlier =
                results.partition_point(|&(position, _)| position < clobber.inputs_before);
            let address = results.get(earlier).filter(|_| shape == Shape::Pointer);
            let code = self.writes(
                clobber,
                epoch,
                address.map(|(_, result)| result.value as u64),
                &mut words,
            );
            cases.insert(if shape.is_scalar() { earlier } else { nth }, code);
        }
        let (mut declarations, mut body) = (String::new(), by_call(cases));
        let called = self.origins.preconditions.get(&self.check.span).copied();
        if matches!(self.check.kind, CheckKind::Pointer | CheckKind::Uninit) && is_this(called) {
            // No sanitizer sees what the function that this replaces would have accessed.
            let (calls, failure) = (results.len(), text::string(&self.check.failure));
            body += &format!("    if (quod_calls > {calls}) quod_fail({failure});\n");
        }
        let mut result = text::scalar_type(shape);
        match shape {
            _ if tree[id].attributes.noreturn => body += "    quod_exit(0);\n",
            Shape::Void => {}
            Shape::Aggregate { .. } => {
                let ty = tree.types.signature(tree[id].ty).expect("it is a function").result;
                result = format!("quod_result_{}", self.wrapped.len() + self.defined.len());
                self.definitions += &format!("typedef {} {result};\n", text::passed_type(tree, ty));
                declarations = format!("    {result} quod_result = {{0}};\n");
                let objects = memory.objects.values().filter(|object| {
                    matches!(object.source, ObjectSource::Site(site, _) if is_this(self.origins.sites[site].symbol))
                });
                body += &match common_contents(objects.clone()) {
                    Some(common) => put("&quod_result", &common),
                    None => by_call(
                        objects.map(|object| put("&quod_result", &contents(object, 0))).enumerate(),
                    ),
                };
                body += "    return quod_result;\n";
            }
            _ if results.is_empty() => body += "    return 0;\n",
            _ => {
                let values: Vec<_> = results.iter().map(|(_, result)| result.value).collect();
                declarations = text::values(shape, &values);
                let stem = self.found.recurrence.as_ref().map_or(usize::MAX, |it| it.stem_inputs);
                let first = results.partition_point(|&(position, _)| position < stem);
                if first < results.len() {
                    let (count, again) = (results.len(), first + 1);
                    let repeat = format!("    if (quod_calls > {count}) quod_calls = {again};\n");
                    body.insert_str(0, &repeat);
                }
                body += &format!(
                    "    return quod_calls <= {} ? quod_values[quod_calls - 1] : 0;\n",
                    values.len()
                );
            }
        }
        let parameters: Vec<_> = (0..words).map(|word| format!("char *quod_{word}")).collect();
        let parameters = if words == 0 { "void".into() } else { parameters.join(", ") };
        self.define_stub(id, &result, &parameters, &(declarations + counter(&body) + &body));
    }

    /// Statements that do what one call wrote, and return its result if that is an `address` in
    /// what it could write. They use the first `words` words of its arguments.
    fn writes(
        &mut self,
        clobber: &Clobber,
        epoch: u32,
        address: Option<u64>,
        words: &mut usize,
    ) -> String {
        let (call, objects) = (&self.origins.clobbers[&clobber.input], &self.found.memory.objects);
        let (mut finding, mut known, mut is_missed) = (String::new(), Vec::new(), false);
        let mut allocating = String::new();
        for (&pointer, argument) in clobber.pointers.iter().zip(&call.pointers) {
            let (number, offset) = pointer_parts(pointer);
            let is_errno = self
                .program
                .static_of(number)
                .is_some_and(|id| self.program.statics[id].name == "errno");
            let native = match argument {
                Some(_) if matches!(call.delivery, Delivery::Allocated { .. }) => {
                    let replaces = call.delivery == Delivery::Allocated { replaces: true };
                    let size = objects.get(&number).map_or(1, |object| object.size);
                    *words = 1 + usize::from(replaces);
                    if replaces {
                        allocating += &format!(
                            "    __builtin_free(*(char **)quod_0);\n    *(unsigned long *)quod_1 = {size}UL;\n"
                        );
                    }
                    allocating += &format!("    *(char **)quod_0 = quod_calloc({size}UL, 1);\n");
                    if !objects.contains_key(&number) {
                        continue;
                    }
                    "*(char **)quod_0".into()
                }
                Some(_) if matches!(call.delivery, Delivery::Owned { .. }) => {
                    let size = objects.get(&number).map_or(offset + 1, |object| object.size);
                    let slot = self.slot(number);
                    // The library's buffer is the same one at each call.
                    finding += &format!("    if (!{slot}) {slot} = quod_calloc({size}UL, 1);\n");
                    known.extend(objects.contains_key(&number).then_some(number));
                    continue;
                }
                _ if !objects.contains_key(&number) => continue,
                Some(index) => {
                    let word: usize = call.arguments[..*index]
                        .iter()
                        .map(|&shape| self.argument_words(shape))
                        .sum();
                    *words = (*words).max(word + 1);
                    format!("quod_{word}")
                }
                None if is_errno => "(char *)quod_errno()".into(),
                None => {
                    is_missed |= !contents(&objects[&number], epoch).is_empty();
                    continue;
                }
            };
            finding += &format!("    {} = {native} - {offset}UL;\n", self.slot(number));
            known.push(number);
        }
        let name = &self.program.inputs[clobber.input].name;
        let note =
            format!("it does not supply what `{name}` writes through the pointers in a structure");
        if is_missed && !self.notes.contains(&note) {
            self.notes.push(note);
        }
        for &(holder, at, pointer) in &clobber.links {
            if known.contains(&holder) {
                let (number, offset) = pointer_parts(pointer);
                let (slot, holder) = (self.slot(number), self.slot(holder));
                finding += &format!("    {slot} = *(char **)({holder} + {at}UL) - {offset}UL;\n");
                known.push(number);
            }
        }
        let (mut writing, mut returning) = (String::new(), String::new());
        for number in known {
            let (object, slot) = (&objects[&number], self.slot(number));
            writing += &put(&slot, &contents(object, epoch));
            if !allocating.is_empty() {
                // The leak checker must not find the new block through it.
                writing += &format!("    {slot} = 0;\n");
            }
            let offset =
                address.zip(object.address).and_then(|(address, base)| address.checked_sub(base));
            if let Some(offset) = offset.filter(|&offset| offset <= object.size) {
                returning = format!("    return {slot} + {offset}UL;\n");
            }
        }
        match call.delivery {
            _ if address.is_none_or(|address| address == 0) => {}
            Delivery::Returned(index) => {
                (*words, returning) =
                    ((*words).max(index + 1), format!("    return quod_{index};\n"))
            }
            // The library's own functions may get it.
            Delivery::Owned { is_stream: true } => {
                returning = "    return quod_open(\"/dev/null\", \"r+\");\n".into()
            }
            Delivery::Owned { .. } => {
                let (number, offset) = pointer_parts(clobber.pointers[0]);
                returning = format!("    return {} + {offset}UL;\n", self.slot(number));
            }
            _ => {}
        }
        if writing.is_empty() && returning.is_empty() {
            allocating
        } else {
            allocating + &finding + &writing + &returning
        }
    }

    /// How many integer registers, or words of the stack, an argument takes.
    fn argument_words(&self, shape: Shape) -> usize {
        let width = self.program.pointer_width;
        match (shape, width) {
            (Shape::Float(_) | Shape::Aggregate { size: 17.., .. }, 64) => 0,
            (Shape::Aggregate { size, .. }, _) => size.div_ceil(u64::from(width / 8)) as usize,
            _ => shape.sort(width).width().div_ceil(width) as usize,
        }
    }

    fn define_stub(&mut self, id: SymbolId, result: &str, parameters: &str, body: &str) {
        if self.logic.stubbed.contains(&id) {
            let linked = format!("quod_plain_{}", id.index());
            return self.define_function(&linked, false, result, parameters, body);
        }
        self.define_linked(id, result, parameters, body)
    }

    /// A function of a library is diverted, so that the library and the sanitizers keep their own.
    pub(super) fn define_linked(
        &mut self,
        id: SymbolId,
        result: &str,
        parameters: &str,
        body: &str,
    ) {
        let (symbol, linked) = (&self.tree[id], &self.tree[linker_name(self.tree, id)]);
        let is_builtin = symbol.is_implicit && !linked.starts_with("__VERIFIER");
        self.define_function(linked, symbol.is_system || is_builtin, result, parameters, body);
    }

    pub(super) fn define_function(
        &mut self,
        linked: &str,
        is_wrapped: bool,
        result: &str,
        parameters: &str,
        body: &str,
    ) {
        let label = text::string(format!("{}{linked}", if is_wrapped { "__wrap_" } else { "" }));
        let count = self.wrapped.len() + self.defined.len();
        let head = format!("{result} quod_{count}_{}({parameters})", text::plain(linked, ""));
        self.definitions += &format!("{head} __asm__({label});\n{head} {{\n{body}}}\n\n");
        if is_wrapped { &mut self.wrapped } else { &mut self.defined }.push(linked.to_owned());
    }
}
