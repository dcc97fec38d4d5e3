//! The functions and static objects that some functions lead to, by name.

use std::collections::BTreeSet;
use std::rc::Rc;

use quod_c_syntax::Program;
use quod_c_syntax::tree::SymbolId;
use rustc_hash::FxHashMap;

use crate::link::Links;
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
                pending.extend(survey.uses.iter().chain(&survey.addressed));
            }
        }
    }
}
