//! Harnesses, which give an entry any inputs: from CBMC, from KLEE, or from standard input.

use quod_c_syntax::tree::{Definition, Linkage, Storage, SymbolId};
use quod_c_syntax::types::Qualifiers;

use super::Residual;
use crate::shape::holds_pointer;

const SUPPORT: &str = include_str!("harness.h");

impl Residual<'_> {
    /// `None` for `main`, and for an entry that takes linked structures.
    pub(super) fn harness(&self, id: SymbolId) -> Option<String> {
        let (tree, types, names) = (self.tree, &self.tree.types, self.plain.names);
        let Definition::Function(function) = &tree[id].definition else { return None };
        let name = |id: SymbolId| &tree[tree[id].name];
        self.compiled.origins.entries.values().find(|&&entry| entry == id && name(id) != "main")?;
        function.parameters.iter().all(|&it| name(it) != name(id)).then_some(())?;
        let any = |id: SymbolId| match types.is_bool(tree[id].ty) {
            true => format!("{} = quod_choose();", name(id)),
            false => format!("quod_any_bytes((void *)&{0}, sizeof {0});", name(id)),
        };
        let globals = tree.symbols().filter(|(_, it)| {
            let is_mutable =
                !types.qualifiers(it.ty).contains(Qualifiers::CONST) && !holds_pointer(tree, it.ty);
            let is_defined = !matches!(it.definition, Definition::None);
            it.storage == Storage::Static
                && it.linkage != Linkage::None
                && it.is_used
                && is_mutable
                && is_defined
        });
        let mut lines: Vec<_> = globals.map(|(id, _)| any(id)).collect();
        let (pointers, others): (Vec<SymbolId>, Vec<_>) =
            function.parameters.iter().partition(|&&it| types.is_pointer(tree[it].ty));
        for id in others {
            let declaration = names.declaration(types.unqualified(tree[id].ty), name(id));
            lines.push(
                declaration
                    .filter(|_| !holds_pointer(tree, tree[id].ty) && !name(id).starts_with('('))?
                    + ";",
            );
            lines.push(any(id));
        }
        // Without a precondition, pointers are taken to be separate and not null.
        let has_precondition = tree
            .acsl
            .contract(id)
            .is_some_and(|it| it.behaviors.iter().any(|it| !it.requires.is_empty()));
        let unknown = if has_precondition { "1" } else { "QUOD_MAX_ELEMENTS" };
        for (index, &id) in pointers.iter().enumerate() {
            let pointee = types
                .pointee(tree[id].ty)
                .filter(|&it| !holds_pointer(tree, it) && !types.is_function(it))?;
            let count = self.plain.count_of(name(id)).unwrap_or(unknown);
            types
                .size_of(pointee)
                .filter(|_| !count.contains(['[', '*']) && !count.contains("->"))?;
            let is_alike = |&&other: &&SymbolId| {
                names.points_to_same(tree[other].ty, tree[id].ty)
                    && self.plain.count_of(name(other)).unwrap_or(unknown) == count
            };
            let aliases = pointers[..index].iter().filter(is_alike);
            let choices = aliases
                .map(|&other| format!("(void *){}", name(other)))
                .chain(["0".into()])
                .filter(|_| has_precondition);
            let choices: String =
                choices.map(|choice| format!("quod_choose() ? {choice} : ")).collect();
            let declaration = names.declaration(types.unqualified(tree[id].ty), name(id))?;
            lines.push(format!(
                "{declaration} = {choices}quod_any_array({count}, sizeof *{});",
                name(id)
            ));
        }
        let arguments: Vec<_> = function.parameters.iter().map(|&it| name(it)).collect();
        lines.push(format!("{}({});", name(id), arguments.join(", ")));
        let body: String = lines.iter().map(|line| format!("    {line}\n")).collect();
        Some(format!("void quod_harness_{}(void) {{\n{body}}}\n\n", name(id)))
    }
}

/// All harnesses, which are compiled only if one is asked for.
pub fn section(harnesses: &str) -> String {
    let main = "#undef main\nint main(void) {\n    QUOD_HARNESS();\n    return 0;\n}\n";
    match harnesses {
        "" => String::new(),
        _ => format!(
            "\n/* To start at the function f, compile with -DQUOD_HARNESS=quod_harness_f. */\n#ifdef QUOD_HARNESS\n{SUPPORT}\n{harnesses}{main}#endif\n"
        ),
    }
}
