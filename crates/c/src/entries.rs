//! The choice of the functions at which executions start.

use quod_c_syntax::tree::{Definition, Linkage, SymbolId};
use quod_c_syntax::{Error, Program};

use crate::link::Links;
use crate::{Entries, Options, Purpose};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    Main,
    /// Globals have their initial values.
    Harness,
    /// Mutable globals hold any value.
    Function,
}

/// The functions with a body that linking kept, outside system headers, in source order.
pub(crate) fn user_functions(tree: &Program, links: &Links) -> Vec<SymbolId> {
    let mut functions: Vec<_> = (tree.units.iter().flat_map(|unit| unit.symbols.iter().copied()))
        .filter(|&id| matches!(tree[id].definition, Definition::Function(_)))
        .filter(|&id| !tree[id].is_system && links.resolve(id) == id)
        .collect();
    functions.sort_by_key(|&id| tree[id].span);
    functions
}

pub(crate) fn choose(
    tree: &Program,
    functions: &[SymbolId],
    options: &Options,
) -> Result<Vec<(SymbolId, Start)>, Error> {
    let is_subject = |id: &SymbolId| !options.has_one_subject || tree[*id].unit.index() == 0;
    let functions = &Vec::from_iter(functions.iter().copied().filter(is_subject));
    let is_main = |id: SymbolId| &tree[tree[id].name] == "main";
    let has_contract = |id: SymbolId| tree.acsl.contract(id).is_some();
    let main = functions.iter().copied().find(|&id| is_main(id));
    let (chosen, start) = match (&options.entries, main) {
        (Entries::Harness(name), _) => (named(tree, functions, name)?, Start::Harness),
        (Entries::Functions(names), _) if !names.is_empty() => {
            let mut chosen = Vec::new();
            for name in names {
                let found = named(tree, functions, name)?;
                chosen.retain(|id| !found.contains(id));
                chosen.extend(found);
            }
            (chosen, Start::Function)
        }
        (_, Some(main)) if options.purpose == Purpose::Run => (vec![main], Start::Main),
        (_, Some(main)) => {
            let others = functions.iter().copied().filter(|&id| id != main && has_contract(id));
            ([main].into_iter().chain(others).collect(), Start::Function)
        }
        _ if options.purpose == Purpose::Run || options.property.is_some() => {
            return Err(Error::new("the program has no function `main`")
                .with_help("name the file that defines it too"));
        }
        _ => {
            let is_entry =
                |&id: &SymbolId| tree[id].linkage == Linkage::External || has_contract(id);
            (functions.iter().copied().filter(is_entry).collect(), Start::Function)
        }
    };
    let start_of = |id| match options.enforced() {
        // The contract will stand for calls in any state.
        Some(_) => Start::Function,
        None if is_main(id) => Start::Main,
        None => start,
    };
    Ok(chosen.into_iter().map(|id| (id, start_of(id))).collect())
}

/// Several files may each have a `static` function of one name.
fn named(tree: &Program, functions: &[SymbolId], name: &str) -> Result<Vec<SymbolId>, Error> {
    let name_of = |id: SymbolId| &tree[tree[id].name];
    let found: Vec<_> = functions.iter().copied().filter(|&id| name_of(id) == name).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let mut near: Vec<_> = functions.iter().map(|&id| name_of(id)).collect();
    near.sort_by_cached_key(|&other| (strsim::damerau_levenshtein(name, other), other));
    near.dedup();
    let near: Vec<_> = near.iter().take(5).map(|name| format!("`{name}`")).collect();
    let help = match near.is_empty() {
        true => "these files define no function".to_owned(),
        false => format!("the nearest names are {}", near.join(", ")),
    };
    Err(Error::new(format!("no function `{name}` is defined")).with_help(help))
}
