//! The call of the entry, with its arguments.

use quod_c_syntax::FileId;
use quod_c_syntax::tree::{Definition, Storage, SymbolId};
use quod_ir::{CheckKind, Fill, Origin};
use quod_ledger::{InputValue, ObjectSource};
use quod_logic::pointer_parts;

use super::{Writer, text};
use crate::shape::{Shape, holds_pointer};

impl Writer<'_> {
    pub(super) fn call_entry(&mut self) {
        let tree = self.tree;
        let Some(&id) = self.origins.entries.get(self.found.entry) else {
            return self.define_main(tree.units[0].file, String::new(), self.lemma_call());
        };
        let Definition::Function(function) = &tree[id].definition else { return };
        if self.name(id) == "main" {
            return self.call_main(&function.parameters);
        }
        let (mut types, mut body, mut arguments) = (String::new(), String::new(), Vec::new());
        let mut name_type = |ty| {
            let name = format!("quod_type_{}", types.lines().count());
            types += &format!("typedef {} {name};\n", text::passed_type(tree, ty));
            name
        };
        // A structure may have no name to declare a value by, so it goes as one that is passed alike.
        let (mut prototype, mut needs_cast) = (Vec::new(), false);
        for &parameter in &function.parameters {
            let (shape, ty) = (Shape::of(tree, tree[parameter].ty), tree[parameter].ty);
            prototype.push(name_type(ty));
            let value = match (shape, self.argument(parameter)) {
                (Shape::Aggregate { size, .. }, _) => {
                    // What is passed in registers is a whole number of words.
                    let object =
                        self.argument_object(parameter, size.next_multiple_of(16), &mut body);
                    needs_cast = true;
                    format!("*({} *){object}", prototype[prototype.len() - 1])
                }
                (Shape::Pointer, Some(input)) => {
                    let (object, offset) = pointer_parts(input.value);
                    self.pointer_to(object, offset, &mut body)
                }
                (_, input) => text::literal(shape, input.map_or(0, |input| input.value)),
            };
            arguments.push(format!("{} {value}", text::comment(self.name(parameter))));
        }
        let result = name_type(tree.types.signature(tree[id].ty).expect("it is a function").result);
        let mut callee = self.name(id).to_owned();
        if needs_cast {
            body += &format!(
                "    {result} (*volatile quod_entry)({}) = (void *){callee};\n",
                prototype.join(", ")
            );
            callee = "quod_entry".into();
        } else {
            types.clear();
        }
        let call = format!("{callee}({})", arguments.join(", "));
        let holds_root =
            tree.types.signature(tree[id].ty).is_some_and(|f| holds_pointer(tree, f.result));
        body += &match self.check.kind == CheckKind::Leak && holds_root {
            // What the result points to has not leaked.
            true => format!(
                "    __auto_type quod_result = {call};\n    static __typeof__(quod_result) quod_kept;\n    \
                 quod_put((void *)&quod_kept, 0, &quod_result, sizeof quod_result);\n"
            ),
            false => format!("    {call};\n"),
        };
        self.define_main(tree.sources.unit_of(tree[id].span), types, body);
    }

    pub(super) fn define_main(&mut self, unit: FileId, types: String, body: String) {
        let has_main = self
            .tree
            .symbols()
            .any(|(id, symbol)| symbol.storage == Storage::Function && self.name(id) == "main");
        if has_main {
            self.wrapped.push("main".into());
        }
        let main = format!(
            "{types}int {}main(void) {{\n{body}    return 0;\n}}\n",
            if has_main { "__wrap_" } else { "" }
        );
        self.entry_call = Some((unit, main));
    }

    /// Passes `main` the counterexample's arguments in place of the real ones.
    fn call_main(&mut self, parameters: &[SymbolId]) {
        let Some(count) = parameters.first().and_then(|&id| self.argument(id)) else { return };
        let (count, mut body) = (count.value as u64, String::new());
        let size = (count + 1) * u64::from(self.program.pointer_width / 8);
        let vector = parameters.get(1).filter(|&&id| self.tree[id].is_used);
        let vector = vector.map_or("0".into(), |&id| self.argument_object(id, size, &mut body));
        self.definitions += "int __real_main(int, void *, void *);\n";
        body += &format!("    return __real_main({count}, {vector}, quod_environment);\n");
        self.define_function(
            "main",
            true,
            "int",
            "int quod_count, void *quod_vector, void *quod_environment",
            &body,
        );
    }

    pub(super) fn argument(&self, parameter: SymbolId) -> Option<InputValue> {
        self.found.inputs.iter().copied().find(|value| {
            self.program.inputs[value.input].origin == Origin::Parameter
                && self.origins.inputs[value.input].symbol == Some(parameter)
        })
    }

    /// Adds the making of a parameter's object to `body`, and gives its address.
    fn argument_object(&mut self, parameter: SymbolId, size: u64, body: &mut String) -> String {
        let found = self.found.memory.objects.iter().find(|(_, object)| {
            matches!(object.source, ObjectSource::Site(site, _)
                if self.program.sites[site].fill == Fill::Caller
                    && self.origins.sites[site].symbol == Some(parameter))
        });
        // An object that no choice is about needs a number that no other has.
        let number = found.map_or(u32::MAX - self.slots.len() as u32, |(&number, _)| number);
        *body += &self.make(number, size);
        self.slot(number)
    }
}
