//! The program's terms and variables, in a state.

use quod_ir::{VariableId, object};
use quod_logic::{BinaryOp, Kind, Term, TermTable};

use super::executor::{Executor, SYMBOLIC_WORK};
use super::state::State;

/// The values of the program's terms, so that shared operands are translated once.
#[derive(Default)]
pub struct Translations {
    /// Each with the evaluation that it is good for, or `ALWAYS`. An entry uses few of the pages.
    pages: Vec<Option<Box<Page>>>,
    evaluation: u64,
}

const ALWAYS: u64 = u64::MAX;
const PAGE: usize = 256;

type Page = [(u64, Term); PAGE];

impl Translations {
    fn of(&mut self, term: Term) -> &mut (u64, Term) {
        let page = term.index() / PAGE;
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        let page = self.pages[page].get_or_insert_with(|| Box::new([(0, Term::FALSE); PAGE]));
        &mut page[term.index() % PAGE]
    }
}

impl Executor<'_> {
    pub(super) fn variable(&self, state: &State, id: VariableId) -> Term {
        let variable = &self.program.variables[id];
        let values = if variable.owner.is_some() { &state.locals } else { &state.globals };
        let value = values.get(self.workspace.layout.slots[id]).copied();
        value.unwrap_or_else(|| self.terms.constant(self.workspace.layout.scope.sort(id), 0))
    }

    pub(super) fn assign(&mut self, state: &mut State, id: VariableId, value: Term) {
        let is_local = self.program.variables[id].owner.is_some();
        let values = if is_local { &mut state.locals } else { &mut state.globals };
        values.insert(self.workspace.layout.slots[id], value);
        if self.terms.value(value).is_none() {
            self.out.work += SYMBOLIC_WORK;
        }
    }

    pub(super) fn evaluate(&mut self, state: &State, term: Term) -> Term {
        let mut translations = std::mem::take(&mut self.translations);
        translations.evaluation += 1;
        let value = self.translate(state, &self.program.terms, &mut translations, term);
        self.translations = translations;
        value
    }

    fn translate(
        &self,
        state: &State,
        table: &TermTable,
        known: &mut Translations,
        term: Term,
    ) -> Term {
        let (good_for, value) = *known.of(term);
        if good_for >= known.evaluation {
            return value;
        }
        let (kind, terms) = (table.kind(term), self.terms);
        let mut operand = |operand| self.translate(state, table, known, operand);
        let value = match kind {
            Kind::Symbol(symbol) => state.facts.refine(terms, self.variable(state, symbol.into())),
            Kind::Ite(condition, then, otherwise) => {
                match state.facts.settle(terms, operand(condition)) {
                    Term::TRUE => operand(then),
                    Term::FALSE => operand(otherwise),
                    condition => terms.ite(condition, operand(then), operand(otherwise)),
                }
            }
            // A wild pointer's offset would blur the known offsets of the pointers that it is merged
            // with, so it is dropped, and its address counts as unknown.
            Kind::Binary(BinaryOp::Pointer, object, _) if is_made_wild(table, object) => {
                terms.pointer(operand(object), terms.bits(table.sort(term).width(), 0))
            }
            _ => terms.rebuild(kind, table.sort(term), operand),
        };
        let good_for = if matches!(kind, Kind::Const(_)) { ALWAYS } else { known.evaluation };
        *known.of(term) = (good_for, value);
        value
    }
}

fn is_made_wild(table: &TermTable, object: Term) -> bool {
    let Kind::Ite(_, a, b) = table.kind(object) else { return false };
    (table.value(a), table.value(b)) == (Some(object::NULL.into()), Some(object::WILD.into()))
}
