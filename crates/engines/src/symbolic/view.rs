//! One state, as formulas see it.

use quod_ir::{Access, Moment, is_null};
use quod_logic::{Bounds, Sort, Term, Terms};

use super::executor::Executor;
use super::memory::Judgement;
use super::state::State;
use crate::translate::{Host, Truth};

pub struct View<'v, 'a> {
    pub executor: &'v mut Executor<'a>,
    pub state: &'v State,
}

impl View<'_, '_> {
    /// The present state, with the memory of that moment.
    fn at(&self, moment: Moment) -> Option<State> {
        let heap = match moment {
            Moment::Now => &self.state.heap,
            Moment::Snapshot(id) => self.state.snapshots.get(&id)?,
        };
        Some(State { heap: heap.clone(), ..self.state.clone() })
    }

    fn truth(&self, judgement: Judgement) -> Truth {
        let terms = self.executor.terms;
        Truth::partial(terms, self.settle(judgement.passes), terms.not(judgement.is_unknown))
    }
}

impl Host for View<'_, '_> {
    fn bounds(&self, terms: &Terms, term: Term) -> Bounds {
        self.state.facts.bounds(terms, term)
    }

    fn settle(&self, condition: Term) -> Term {
        self.state.facts.settle(self.executor.terms, condition)
    }

    fn fresh(&mut self, sort: Sort) -> Option<Term> {
        Some(self.executor.fresh(sort))
    }

    fn object(&mut self, pointer: Term) -> Option<(Term, Term)> {
        let is_known = self.executor.memory.is_identified(self.state, pointer);
        Some((self.executor.terms.object_of(pointer), is_known))
    }

    fn size_of(&mut self, at: Moment, pointer: Term) -> Option<(Term, Term)> {
        let state = self.at(at)?;
        Some(self.executor.memory.size_of_live(&state, pointer))
    }

    fn load(
        &mut self,
        at: Moment,
        pointer: Term,
        access: Access,
        sort: Sort,
    ) -> Option<(Term, Term)> {
        let (terms, state) = (self.executor.terms, self.at(at)?);
        let size = terms.bits(terms.width(pointer), access.bytes().into());
        let is_valid = self.is_accessible(at, pointer, size, false).must;
        if is_valid == Term::FALSE {
            return None;
        }
        let known = terms.and(is_valid, self.is_written(at, pointer, access).must);
        Some((self.executor.memory.load(&state, pointer, access, sort), known))
    }

    fn is_accessible(&mut self, at: Moment, pointer: Term, size: Term, write: bool) -> Truth {
        let Some(state) = self.at(at) else { return Truth::UNKNOWN };
        let judgement = self.executor.memory.accessible(&state, pointer, size, write);
        self.truth(judgement)
    }

    fn is_written(&mut self, at: Moment, pointer: Term, access: Access) -> Truth {
        let Some(state) = self.at(at) else { return Truth::UNKNOWN };
        let judgement = self.executor.memory.written(&state, pointer, access);
        self.truth(judgement)
    }

    fn is_freeable(&mut self, at: Moment, pointer: Term) -> Truth {
        let Some(state) = self.at(at) else { return Truth::UNKNOWN };
        let (terms, judgement) =
            (self.executor.terms, self.executor.memory.freeable(&state, pointer));
        self.truth(judgement).and(terms, Truth::exact(terms.not(is_null(terms, pointer))))
    }

    fn changes(&mut self, since: Moment, until: Moment) -> Option<Vec<(Term, Term)>> {
        let (since, until) = (self.at(since)?, self.at(until)?);
        let name = self.executor.place.fresh(&self.executor.workspace.names);
        self.executor.memory.changes(&since, &until, name)
    }
}
