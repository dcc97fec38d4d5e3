//! What a harness does to linking: stubs, bodies that are removed, `static` functions that are
//! reached from outside, and the wrappers of contracts. Each is a change of a symbol's linkage and label.

use quod_c_syntax::tree::{ContractUse, Definition, Linkage, Storage, Symbol, SymbolId};
use quod_c_syntax::{Error, Program, Span};

use crate::Options;
use crate::link::linker_name;

/// A change that a reproducer must make too.
#[derive(Clone, Debug)]
pub(crate) enum Substitution {
    /// The function that this span defines goes by its label, and is defined elsewhere if at all.
    Removed(SymbolId, Span),
    /// The `static` function also goes by its label.
    Exported(SymbolId),
}

/// The name under which CBMC exports a `static` function.
fn exported_name(tree: &Program, id: SymbolId) -> String {
    let file = tree
        .sources
        .path(tree[tree[id].unit].file)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    format!(
        "__CPROVER_file_local_{}_{}",
        file.replace(|it: char| !it.is_ascii_alphanumeric(), "_"),
        &tree[tree[id].name]
    )
}

pub(crate) fn apply(tree: &mut Program, options: &Options) -> Result<Vec<Substitution>, Error> {
    let harness = &options.harness;
    let functions = tree
        .units
        .iter()
        .flat_map(|it| &it.symbols)
        .copied()
        .filter(|&id| tree[id].storage == Storage::Function && !tree[id].is_system);
    let (defined, declared): (Vec<_>, Vec<_>) =
        functions.partition(|&id| matches!(tree[id].definition, Definition::Function(_)));
    let is_stub = |id: &SymbolId| {
        harness.stubs.iter().any(|it| it == tree.sources.path(tree[tree[*id].unit].file))
    };
    let (stubs, defined): (Vec<_>, Vec<_>) = defined.into_iter().partition(is_stub);
    let external = |ids: &[SymbolId]| -> rustc_hash::FxHashSet<String> {
        ids.iter()
            .filter(|&&id| tree[id].linkage == Linkage::External)
            .map(|&id| tree[tree[id].name].to_owned())
            .collect()
    };
    let (stubbed, wanted, mut changes) =
        (external(&stubs), &external(&declared) - &external(&defined), Vec::new());
    for id in defined {
        let (is_static, plain) =
            (tree[id].linkage == Linkage::Internal, tree[tree[id].name].to_owned());
        let names = [Some(plain.clone()), is_static.then(|| exported_name(tree, id))];
        let among =
            |is_in: &dyn Fn(&String) -> bool| names.iter().flatten().rfind(|it| is_in(it)).cloned();
        let reached = among(&|it| wanted.contains(it) && (*it != plain || harness.exports_static))
            .filter(|_| is_static);
        if let Some(label) =
            among(&|it| stubbed.contains(it)).or_else(|| among(&|it| harness.removed.contains(it)))
        {
            changes.extend(tree.take_definition(id).map(|it| Substitution::Removed(id, it.span)));
            tree.relabel(id, &label);
        } else if let Some(label) = reached {
            changes.push(Substitution::Exported(id));
            tree.relabel(id, &label);
        }
    }
    install_wrappers(tree, options).map(|()| changes)
}

/// Each wrapper takes its function's place. That of an enforced contract calls the old body.
fn install_wrappers(tree: &mut Program, options: &Options) -> Result<(), Error> {
    for (name, purpose) in &options.syntax.contracts {
        let refuse =
            |what: &str, help: &str| Error::new(format!("`{name}` has no {what}")).with_help(help);
        let found = tree.wrappers.iter().find(|it| tree[it.function] == **name).copied();
        let found = found.ok_or_else(|| {
            refuse("contract", "write `__CPROVER_requires(...)` and the like after its declaration")
        })?;
        let functions = || tree.symbols().filter(|it| it.1.storage == Storage::Function);
        let is_own = |it: &Symbol| it.name == found.function && it.unit == tree[found.wrapper].unit;
        let is_static = functions().any(|(_, it)| is_own(it) && it.linkage == Linkage::Internal);
        // A `static` function of that name in another file is another function.
        let is_linked = |id: SymbolId| {
            !is_static
                && tree[id].linkage == Linkage::External
                && linker_name(tree, id) == found.function
        };
        let same = Vec::from_iter(
            functions().filter(|&(id, it)| is_own(it) || is_linked(id)).map(|it| it.0),
        );
        let label = if is_static { format!("__quod_static_{name}") } else { name.clone() };
        let mut bodies =
            Vec::from_iter(same.iter().filter_map(|&id| Some((id, tree.take_definition(id)?))));
        match (bodies.pop(), purpose) {
            _ if !bodies.is_empty() => {
                return Err(refuse(
                    "one definition, but several",
                    "check its file apart from the others",
                ));
            }
            (Some((id, body)), ContractUse::Enforce) => tree.define_as(found.original, id, body),
            (None, ContractUse::Enforce) => {
                return Err(refuse("body", "name the file that defines it too"));
            }
            (_, ContractUse::Replace) => {}
        }
        tree.rename(found.wrapper, found.function);
        same.into_iter().chain([found.wrapper]).for_each(|id| tree.relabel(id, &label));
    }
    Ok(())
}
