//! What one file defines, needs and is made of: enough to link a project and to tell when it has changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use quod_c_syntax::tree::{Definition, Linkage};
use quod_c_syntax::{Error, Options};

use crate::link::{Strength, linker_name, strength};

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// The external names that no other file may define.
    pub defines: BTreeSet<String>,
    /// Those that it defines unless another file does: weakly, or tentatively.
    pub offers: BTreeSet<String>,
    /// Those that it uses, and that another file may define.
    pub needs: BTreeSet<String>,
    /// All the functions that it defines.
    pub functions: BTreeSet<String>,
    /// How many of them are entries by default.
    pub entries: usize,
    /// Whether one of them runs before or after `main`, with no call.
    pub runs_uncalled: bool,
    /// The user's files that went into it.
    pub files: Vec<PathBuf>,
    /// Its preprocessed text, and those files, each after its length.
    pub contents: Vec<u8>,
}

pub fn inventory(path: &Path, options: &Options) -> Result<Inventory, Error> {
    crate::with_large_stack(|| {
        let (tree, mut found) =
            (quod_c_syntax::parse_files(&[path], options)?, Inventory::default());
        let mut others = 0;
        for &id in &tree.units[0].symbols {
            let (symbol, name) = (&tree[id], tree[linker_name(&tree, id)].to_owned());
            let (is_external, strength) =
                (symbol.linkage == Linkage::External, strength(&tree, id));
            match strength {
                _ if !is_external => {}
                Strength::Strong => _ = found.defines.insert(name.clone()),
                Strength::Weak | Strength::Common(_) => _ = found.offers.insert(name.clone()),
                Strength::Declared | Strength::InlineOnly => {}
            }
            found.needs.extend(
                (is_external && symbol.is_used && strength != Strength::Strong).then_some(name),
            );
            if matches!(symbol.definition, Definition::Function(_)) && !symbol.is_system {
                found.functions.insert(tree[symbol.name].to_owned());
                found.runs_uncalled |=
                    symbol.attributes.constructor.or(symbol.attributes.destructor).is_some();
                if tree.acsl.contract(id).is_some() {
                    found.entries += 1;
                } else if is_external {
                    others += 1;
                }
            }
        }
        found.entries += if found.functions.contains("main") { 1 } else { others };
        found.files = tree.sources.own_paths().map(Path::to_owned).collect();
        for text in tree.sources.texts() {
            found.contents.extend(text.len().to_le_bytes().iter().chain(text));
        }
        Ok(found)
    })
}
