//! What one file defines, needs and is made of: enough to link a project and to tell when it has changed.

use std::collections::BTreeSet;
use std::path::Path;

use quod_c_syntax::tree::{Definition, Linkage};
use quod_c_syntax::{Error, Options};

use crate::link::linker_name;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// The external names that it gives a definition.
    pub defines: BTreeSet<String>,
    /// Those that it uses and does not.
    pub needs: BTreeSet<String>,
    /// All the functions that it defines.
    pub functions: BTreeSet<String>,
    /// How many of them are entries by default.
    pub entries: usize,
    /// Its preprocessed text, and the user's files that went into that, each after its length.
    pub contents: Vec<u8>,
}

pub fn inventory(path: &Path, options: &Options) -> Result<Inventory, Error> {
    crate::with_large_stack(|| {
        let (tree, mut found) =
            (quod_c_syntax::parse_files(&[path], options)?, Inventory::default());
        let mut others = 0;
        for &id in &tree.units[0].symbols {
            let (symbol, name) = (&tree[id], tree[linker_name(&tree, id)].to_owned());
            let is_external = symbol.linkage == Linkage::External;
            match &symbol.definition {
                Definition::None => {
                    found.needs.extend((is_external && symbol.is_used).then_some(name))
                }
                Definition::Function(_) if symbol.is_system => {}
                Definition::Function(function) => {
                    found.functions.insert(tree[symbol.name].to_owned());
                    if tree.acsl.contract(id).is_some() {
                        found.entries += 1;
                    } else if is_external {
                        others += 1;
                    }
                    found.defines.extend((is_external && !function.inline_only).then_some(name));
                }
                _ => found.defines.extend(is_external.then_some(name)),
            }
        }
        found.entries += if found.functions.contains("main") { 1 } else { others };
        for text in tree.sources.texts() {
            found.contents.extend(text.len().to_le_bytes().iter().chain(text));
        }
        Ok(found)
    })
}
