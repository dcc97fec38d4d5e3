//! What several units, or several declarations, say twice is kept once.
//!
//! An annotation is typed anew each time, and dropped if it came out the same: the same header can
//! mean different things after different declarations.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::node::Extent;
use super::{Overload, Parser};
use crate::acsl::*;
use crate::tree::{Linkage, Storage, SymbolId};
use crate::{Name, Span};

/// The state of annotations that lasts from one unit to the next.
#[derive(Default)]
pub(crate) struct Shared {
    /// One for each term.
    pub(super) extents: Vec<Extent>,
    /// Where the items of each annotation of logic declarations start, by its fingerprint.
    declarations: FxHashMap<String, Mark>,
    /// With the fingerprints of its parts.
    contracts: FxHashMap<Owner, (ContractId, Vec<String>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Owner {
    External(Name),
    Internal(SymbolId),
}

/// The lengths of the tables at some point.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub terms: usize,
    pub facts: usize,
    binders: usize,
    functions: usize,
    abstract_types: usize,
    unmodelled: usize,
}

impl Parser<'_> {
    pub(super) fn mark(&self) -> Mark {
        let acsl = &self.program.acsl;
        Mark {
            terms: acsl.terms.len(),
            facts: acsl.facts.len(),
            binders: acsl.binders.len(),
            functions: acsl.functions.len(),
            abstract_types: acsl.abstract_types.len(),
            unmodelled: acsl.unmodelled.len(),
        }
    }

    fn roll_back(&mut self, mark: Mark) {
        let acsl = &mut self.program.acsl;
        self.shared.extents.truncate(mark.terms);
        acsl.terms.truncate(mark.terms);
        acsl.facts.truncate(mark.facts);
        acsl.binders.truncate(mark.binders);
        acsl.functions.truncate(mark.functions);
        acsl.abstract_types.truncate(mark.abstract_types);
        acsl.unmodelled.truncate(mark.unmodelled);
    }

    fn owner(&self, id: SymbolId) -> Owner {
        let symbol = &self.program[id];
        match symbol.linkage {
            Linkage::External => {
                Owner::External(symbol.attributes.asm_label.unwrap_or(symbol.name))
            }
            _ => Owner::Internal(id),
        }
    }

    /// The tokens of an annotation, and all that its names turned out to mean.
    fn fingerprint(&self, mark: Mark, span: Span) -> String {
        let (acsl, mut text) = (&self.program.acsl, String::new());
        for token in &self.program.sources.tokens[span.first as usize..=span.last as usize] {
            _ = write!(text, "{} ", token.name.index());
        }
        let relative = |index: usize, first| index.checked_sub(first).ok_or(index);
        // A structure of another unit is another type, so a pointer to it gets converted.
        let terms = (acsl.terms[mark.terms..].iter())
            .filter(|term| !matches!(term.kind, TermKind::Convert(Conversion::Pointer, _)));
        let types = (terms.clone().map(|term| term.ty))
            .chain(acsl.binders[mark.binders..].iter().map(|binder| binder.ty))
            .chain(acsl.functions[mark.functions..].iter().map(|function| function.result));
        for ty in types {
            _ = match ty {
                Type::Abstract(id) => {
                    write!(text, "{:?}", relative(id.index(), mark.abstract_types))
                }
                _ => write!(text, "{}", self.described(ty)),
            };
        }
        for term in terms {
            _ = match term.kind {
                TermKind::Symbol(symbol) => write!(text, "{:?}", self.owner(symbol)),
                TermKind::Parameter(index) => write!(text, "p{index}"),
                TermKind::Int(value) => write!(text, "i{value}"),
                TermKind::Advance { stride, .. } | TermKind::Difference { stride, .. } => {
                    write!(text, "s{stride}")
                }
                TermKind::Member { offset, bits, .. } | TermKind::Field { offset, bits, .. } => {
                    write!(text, "m{offset}{bits:?}")
                }
                TermKind::Apply { function, .. } => {
                    write!(text, "{:?}", relative(function.index(), mark.functions))
                }
                _ => write!(text, "."),
            };
        }
        text
    }

    /// If an earlier annotation declared the same as this one, gives its names those meanings.
    pub(super) fn share_declarations(&mut self, mark: Mark, span: Span) {
        let fingerprint = self.fingerprint(mark, span);
        let Some(&earlier) = self.shared.declarations.get(&fingerprint) else {
            self.shared.declarations.insert(fingerprint, mark);
            return;
        };
        self.roll_back(mark);
        let moved = |id: &mut u32, from: usize, to: usize| {
            if *id as usize >= from {
                *id -= (from - to) as u32;
            }
        };
        for overload in self.logic.functions.values_mut().flatten() {
            if let Overload::Function(id) = overload {
                moved(&mut id.0, mark.functions, earlier.functions);
            }
        }
        for ty in self.logic.types.values_mut() {
            if let Type::Abstract(id) = ty {
                moved(&mut id.0, mark.abstract_types, earlier.abstract_types);
            }
        }
    }

    pub(super) fn contract_so_far(&self, function: SymbolId) -> Option<&Contract> {
        self.shared.contracts.get(&self.owner(function)).map(|known| &self.program[known.0])
    }

    /// Gives a function a contract, or joins it to the one that it has.
    pub(super) fn add_contract(&mut self, function: SymbolId, mut new: Contract, mark: Mark) {
        let (owner, fingerprint) = (self.owner(function), self.fingerprint(mark, new.span));
        let Some((id, parts)) = self.shared.contracts.get_mut(&owner) else {
            let id = ContractId::push(&mut self.program.acsl.contracts, new);
            self.shared.contracts.insert(owner, (id, vec![fingerprint]));
            return;
        };
        if parts.contains(&fingerprint) {
            return self.roll_back(mark);
        }
        parts.push(fingerprint);
        let old = &mut self.program.acsl.contracts[id.index()];
        for set in new.complete.iter_mut().chain(&mut new.disjoint) {
            set.behaviors.iter_mut().for_each(|index| *index += old.behaviors.len());
        }
        old.behaviors.append(&mut new.behaviors);
        old.complete.append(&mut new.complete);
        old.disjoint.append(&mut new.disjoint);
        old.unmodelled.append(&mut new.unmodelled);
        let repeated = [
            new.terminates.take_if(|_| old.terminates.is_some()).map(|it| ("terminates", it.span)),
            new.decreases.take_if(|_| old.decreases.is_some()).map(|it| ("decreases", it.span)),
        ];
        for (keyword, span) in repeated.into_iter().flatten() {
            old.unmodelled.push(Unmodelled { what: format!("a second `{keyword}`"), span });
        }
        old.terminates = old.terminates.take().or(new.terminates);
        old.decreases = old.decreases.take().or(new.decreases);
    }

    /// Gives each function of each unit so far the contract that any of them has for it.
    pub(in crate::parse) fn link_contracts(&mut self) {
        if self.shared.contracts.is_empty() {
            return;
        }
        let functions = (self.program.units.iter().flat_map(|unit| &unit.symbols))
            .filter(|&&symbol| self.program[symbol].storage == Storage::Function);
        let linked =
            functions.filter_map(|&it| Some((it, self.shared.contracts.get(&self.owner(it))?.0)));
        self.program.acsl.contract_of = linked.collect();
    }
}
