//! Which declarations, across translation units, are one function or object.

use quod_c_syntax::tree::{Definition, Linkage, Storage, SymbolId};
use quod_c_syntax::types::Qualifiers;
use quod_c_syntax::{Error, Name, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mentions::Mentions;
use crate::shape::Shape;

pub(crate) struct Links {
    /// Only for the symbols that do not stand for themselves.
    chosen: FxHashMap<SymbolId, SymbolId>,
    in_memory: FxHashSet<SymbolId>,
}

/// Of two symbols with one name, the linker takes the stronger.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    Declared,
    InlineOnly,
    Weak,
    /// A tentative definition, merged as with `-fcommon`; the largest wins.
    Common(u64),
    Strong,
}

impl Links {
    pub fn new(tree: &Program, mentions: &Mentions) -> Result<Self, Error> {
        let symbols = || tree.units.iter().flat_map(|unit| unit.symbols.iter().copied());
        let external = || symbols().filter(|&id| tree[id].linkage == Linkage::External);
        let mut winners: FxHashMap<Name, SymbolId> = FxHashMap::default();
        for id in external() {
            let winner = winners.entry(linker_name(tree, id)).or_insert(id);
            match (strength(tree, *winner), strength(tree, id)) {
                (Strength::Strong, Strength::Strong) if *winner != id => {
                    return Err(conflict(tree, *winner, id, "is defined twice"));
                }
                (old, new) if new > old => *winner = id,
                _ => {}
            }
        }
        let mut links = Self { chosen: FxHashMap::default(), in_memory: FxHashSet::default() };
        let is_used = |id: SymbolId| tree[id].is_used || mentions.all.contains(&id);
        for id in symbols().filter(|&id| is_used(id) || tree[id].attributes.alias.is_some()) {
            let chosen = follow(tree, &winners, id)?;
            if (tree[id].storage == Storage::Function)
                != (tree[chosen].storage == Storage::Function)
            {
                return Err(conflict(tree, chosen, id, "is both a function and an object"));
            }
            if chosen != id {
                links.chosen.insert(id, chosen);
            }
            let shape = Shape::of(tree, tree[id].ty);
            if tree[id].address_taken
                || mentions.in_memory.contains(&id)
                || tree.types.qualifiers(tree[id].ty).contains(Qualifiers::VOLATILE)
                || !shape.is_scalar()
                || shape != Shape::of(tree, tree[chosen].ty)
            {
                links.in_memory.insert(chosen);
            }
        }
        for id in external().filter(|&id| strength(tree, id) > Strength::Declared) {
            let chosen = follow(tree, &winners, id)?;
            if chosen != id {
                links.chosen.insert(id, chosen);
            }
        }
        Ok(links)
    }

    /// The symbol that a use of `symbol` refers to.
    pub fn resolve(&self, symbol: SymbolId) -> SymbolId {
        self.chosen.get(&symbol).copied().unwrap_or(symbol)
    }

    /// Whether a resolved static object cannot be an IR variable.
    pub fn is_in_memory(&self, symbol: SymbolId) -> bool {
        self.in_memory.contains(&symbol)
    }
}

pub(crate) fn linker_name(tree: &Program, id: SymbolId) -> Name {
    tree[id].attributes.asm_label.unwrap_or(tree[id].name)
}

pub(crate) fn strength(tree: &Program, id: SymbolId) -> Strength {
    let symbol = &tree[id];
    match &symbol.definition {
        Definition::None if symbol.attributes.alias.is_none() => Strength::Declared,
        Definition::Function(function) if function.inline_only => Strength::InlineOnly,
        _ if symbol.attributes.weak => Strength::Weak,
        Definition::Zero => Strength::Common(tree.types.size_of(symbol.ty).unwrap_or(0)),
        _ => Strength::Strong,
    }
}

/// Goes from a symbol to the winner of its name, and on through aliases.
fn follow(
    tree: &Program,
    winners: &FxHashMap<Name, SymbolId>,
    start: SymbolId,
) -> Result<SymbolId, Error> {
    let (mut id, mut aliases) = (start, Vec::new());
    loop {
        if tree[id].linkage == Linkage::External {
            id = winners.get(&linker_name(tree, id)).copied().unwrap_or(id);
        }
        let Some(name) = tree[id].attributes.alias else { return Ok(id) };
        if aliases.contains(&id) {
            let message = format!("`{}` is an alias of itself", &tree[tree[id].name]);
            return Err(tree.sources.error(tree[id].span, message));
        }
        aliases.push(id);
        let mut in_unit = tree[tree[id].unit].symbols.iter().copied();
        let target = in_unit.find(|&other| {
            tree[other].linkage != Linkage::None && linker_name(tree, other) == name
        });
        match target.or_else(|| winners.get(&name).copied()) {
            Some(target) => id = target,
            None => return Ok(id),
        }
    }
}

fn conflict(tree: &Program, first: SymbolId, second: SymbolId, what: &str) -> Error {
    let other = tree.sources.locate(tree[first].span);
    let message = format!("`{}` {what}", &tree[tree[second].name]);
    tree.sources.error(tree[second].span, message).with_help(format!(
        "the other one is at {}:{}; rename one, make it `static`, or check the files separately",
        tree.sources.path(other.file).display(),
        other.line
    ))
}
