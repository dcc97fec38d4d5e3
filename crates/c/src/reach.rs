//! The functions and static objects that some functions lead to, by name.

use std::collections::BTreeSet;
use std::rc::Rc;

use quod_c_syntax::Program;
use quod_c_syntax::tree::SymbolId;
use quod_c_syntax::types::{TypeId, TypeKind};
use rustc_hash::FxHashMap;

use crate::link::Links;
use crate::shape::leads_to;
use crate::survey::Survey;

/// Surveys of the symbols of one tree, made on demand.
#[derive(Default)]
pub(crate) struct Surveys(FxHashMap<SymbolId, Rc<Survey>>);

impl Surveys {
    pub fn get(&mut self, tree: &Program, symbol: SymbolId) -> Rc<Survey> {
        self.0.entry(symbol).or_insert_with(|| Rc::new(Survey::of(tree, symbol))).clone()
    }
}

/// All symbols are resolved.
#[derive(Default)]
pub(crate) struct Reach {
    pub symbols: BTreeSet<SymbolId>,
    /// The functions whose address is taken.
    pub addressed: BTreeSet<SymbolId>,
    pub calls_indirectly: bool,
    /// The types in which a function may be passed around, though they do not say so.
    pub disguises: Vec<TypeKind>,
}

impl Reach {
    pub fn extend(
        &mut self,
        tree: &Program,
        links: &Links,
        surveys: &mut Surveys,
        roots: impl IntoIterator<Item = SymbolId>,
    ) {
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(symbol) = pending.pop().map(|symbol| links.resolve(symbol)) {
            if self.symbols.insert(symbol) {
                let survey = surveys.get(tree, symbol);
                self.calls_indirectly |= survey.calls_indirectly;
                self.addressed.extend(survey.addressed.iter().map(|&other| links.resolve(other)));
                let hidden = survey.conversions.iter().filter(|pair| hides_code(tree, pair));
                self.disguises.extend(hidden.map(|&(_, to)| tree.types.kind(to)));
                pending.extend(survey.uses.iter().chain(&survey.addressed));
            }
        }
    }
}

/// Whether the conversion turns a function's address into other data, or what leads to one into
/// a `void *`.
fn hides_code(tree: &Program, &(from, to): &(TypeId, TypeId)) -> bool {
    let types = &tree.types;
    let is_code = |ty| types.pointee(ty).is_some_and(|pointee| types.is_function(pointee));
    is_code(from) && !is_code(to)
        || types.pointee(to).is_some_and(|pointee| types.is_void(pointee))
            && leads_to(tree, from, |kind| matches!(kind, TypeKind::Function(_)))
}
