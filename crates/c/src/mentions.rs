//! The C variables that annotations name.

use quod_c_syntax::Program;
use quod_c_syntax::acsl::*;
use quod_c_syntax::tree::{StmtId, Storage, SymbolId};
use rustc_hash::FxHashSet;

/// No symbol is resolved.
#[derive(Default)]
pub(crate) struct Mentions {
    pub all: FxHashSet<SymbolId>,
    /// Those whose address an annotation needs. They include `of_logic`.
    pub in_memory: FxHashSet<SymbolId>,
    /// The static objects that a logic function, axiom or lemma names.
    pub of_logic: Vec<SymbolId>,
}

impl Mentions {
    pub fn of(tree: &Program) -> Self {
        let spec = &tree.acsl;
        let definitions = spec.functions.iter().flat_map(definition_terms);
        let of_logic = statics(tree, definitions.chain(spec.facts.iter().map(|it| it.predicate)));
        let mut mentions = Self { of_logic, ..Self::default() };
        let mut places = Vec::new();
        for term in &spec.terms {
            match &term.kind {
                &TermKind::Symbol(symbol) => _ = mentions.all.insert(symbol),
                &TermKind::AddressOf(place) => places.push(place),
                TermKind::Memory(_, _, regions) => places.extend(regions.iter().map(|it| it.place)),
                TermKind::Separated(sets) => {
                    places.extend(sets.iter().flatten().map(|it| it.place))
                }
                _ => {}
            }
        }
        let addressed = places.into_iter().filter_map(|place| match tree[place].kind {
            TermKind::Symbol(symbol) => Some(symbol),
            _ => None,
        });
        mentions.in_memory = addressed.chain(mentions.of_logic.iter().copied()).collect();
        mentions
    }
}

/// Visits each term within `roots` once, but not the bodies of the functions that they apply.
pub(crate) fn walk<'t>(
    tree: &'t Program,
    roots: impl IntoIterator<Item = TermId>,
    mut visit: impl FnMut(&'t Term),
) {
    let (mut pending, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            visit(&tree[id]);
            pending.extend(tree[id].kind.operands());
        }
    }
}

/// As [`walk`], through the definitions of logic functions too.
pub(crate) fn walk_deeply<'t>(
    tree: &'t Program,
    roots: impl IntoIterator<Item = TermId>,
    mut visit: impl FnMut(&'t Term),
) {
    let (mut pending, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
    while !pending.is_empty() {
        walk(tree, std::mem::take(&mut pending), |term| {
            visit(term);
            if let TermKind::Apply { function, .. } = term.kind
                && seen.insert(function)
            {
                pending.extend(definition_terms(&tree[function]));
            }
        });
    }
}

/// The static objects that the terms name, be it through logic functions.
pub(crate) fn statics(tree: &Program, roots: impl IntoIterator<Item = TermId>) -> Vec<SymbolId> {
    let mut found = Vec::new();
    walk_deeply(tree, roots, |term| match term.kind {
        TermKind::Symbol(symbol) if tree[symbol].storage == Storage::Static => found.push(symbol),
        _ => {}
    });
    found
}

pub(crate) fn definition_terms(function: &LogicFunction) -> Vec<TermId> {
    match &function.meaning {
        &Meaning::Defined(body) => vec![body],
        Meaning::Inductive(cases) => cases.iter().map(|case| case.predicate).collect(),
        Meaning::Declared { reads } => {
            reads.iter().flatten().flat_map(|(_, region)| region.terms()).collect()
        }
    }
}

pub(crate) fn contract_terms(contract: &Contract) -> Vec<TermId> {
    let clauses = (contract.behaviors.iter())
        .flat_map(|it| [&it.assumes, &it.requires, &it.ensures, &it.exits])
        .flatten()
        .chain(&contract.terminates);
    let frames = contract.behaviors.iter().flat_map(|behavior| &behavior.assigns);
    (clauses.map(|clause| clause.predicate))
        .chain(frames.flat_map(|assigns| &assigns.regions).flat_map(Region::terms))
        .chain(contract.decreases.iter().flat_map(|measure| measure.terms.iter().copied()))
        .collect()
}

/// The terms of the annotations on one statement.
pub(crate) fn statement_terms(tree: &Program, id: StmtId) -> Vec<TermId> {
    let spec = &tree.acsl;
    let mut terms = spec.statement_contracts.get(&id).map(contract_terms).unwrap_or_default();
    terms.extend(spec.assertions.get(&id).map(|clause| clause.predicate));
    if let Some(LoopAnnotation { invariants, assigns, variant, .. }) = spec.loops.get(&id) {
        terms.extend(invariants.iter().map(|clause| clause.predicate));
        terms.extend(assigns.iter().flat_map(|assigns| &assigns.regions).flat_map(Region::terms));
        terms.extend(variant.iter().flat_map(|measure| &measure.terms));
    }
    terms
}

/// The static objects that the clauses list whole.
pub(crate) fn written_statics<'t>(
    tree: &Program,
    frames: impl IntoIterator<Item = &'t Assigns>,
) -> Vec<SymbolId> {
    (frames.into_iter().flat_map(|assigns| &assigns.regions))
        .filter_map(|region| match tree[region.place].kind {
            TermKind::Symbol(symbol) if tree[symbol].storage == Storage::Static => Some(symbol),
            _ => None,
        })
        .collect()
}
