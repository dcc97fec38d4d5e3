//! What annotations ask of memory beyond loads and checks: identities, changes and frames.

use std::collections::BTreeSet;

use quod_ir::object;
use quod_logic::{Sort, Term};

use super::Memory;
use super::spot::Spot;
use crate::symbolic::names::{Name, Part};
use crate::symbolic::state::State;
use crate::translate::Extent;

/// The objects whose addresses the program has seen.
pub struct Exposure([BTreeSet<u32>; 2]);

impl Memory<'_> {
    /// A formula that reads the bytes of a pointer does not give the program its address.
    pub fn exposure(&self) -> Exposure {
        Exposure([self.exposed.clone(), self.scattered.clone()])
    }

    pub fn restore_exposure(&mut self, Exposure(sets): Exposure) {
        [self.exposed, self.scattered] = sets;
    }

    /// Whether the number stands for one object, and no other number does.
    fn is_distinct(&self, number: u32) -> bool {
        number >= object::FIRST_STATIC && !(self.generalises && self.is_callers(number))
    }

    /// Where the pointer's object number tells its object from all others.
    pub fn is_identified(&mut self, state: &State, pointer: Term) -> Term {
        let cases = self.possible_objects(state, pointer).into_iter();
        let vague = cases.filter(|case| !self.is_distinct(case.0)).map(|case| case.1);
        self.terms.not(self.terms.any(vague))
    }

    /// The size of the pointer's object, and where that is a live one.
    pub fn size_of_live(&mut self, state: &State, pointer: Term) -> (Term, Term) {
        let (terms, mut size, mut known) = (self.terms, self.offset(0), Term::FALSE);
        for (number, condition) in self.possible_objects(state, pointer) {
            if number >= object::FIRST_STATIC {
                size = terms.ite(condition, self.object(number).size, size);
                known = terms.or(known, terms.and(condition, self.is_alive(&state.heap, number)));
            }
        }
        (size, known)
    }

    /// For each object with other contents, a pointer to any of its bytes, and whether that has
    /// changed. `None` if objects that the states do not list may have.
    pub fn changes(
        &mut self,
        since: &State,
        until: &State,
        name: Name,
    ) -> Option<Vec<(Term, Term)>> {
        if self.has_changed_unlisted {
            return None;
        }
        let (terms, mut changes) = (self.terms, Vec::new());
        for (number, ..) in since.heap.contents.differences(&until.heap.contents) {
            let is_alive =
                terms.and(self.is_alive(&since.heap, number), self.is_alive(&until.heap, number));
            let (name, size) =
                (self.names.under(name, Part::Object(number)), self.object(number).size);
            let offset = self.names.symbol(terms, name, Sort::bits(self.width));
            let last = i128::from(until.facts.bounds(terms, size).high) - 1;
            let spot =
                Spot::of(terms, &until.facts, offset, last).filter(|_| is_alive != Term::FALSE);
            let Some(spot) = spot else { continue };
            let [old, new] = [since, until].map(|state| {
                let contents = self.contents(&state.heap, number);
                let datum = self.read(&contents, spot, 1, false);
                (self.as_number(datum), self.written_mask(datum))
            });
            let differs = terms.or(terms.ne(old.0, new.0), terms.ne(old.1, new.1));
            let has_changed = terms.all([is_alive, terms.ult(spot.offset, size), differs]);
            changes.push((terms.pointer(self.number(number), spot.offset), has_changed));
        }
        Some(changes)
    }

    /// Gives any bytes to the extents. Where one is not known, or not all writable, the whole of
    /// each object that it may be in is forgotten.
    pub fn overwrite(&mut self, state: &mut State, extents: &[Extent], name: Name) {
        let terms = self.terms;
        for (index, extent) in extents.iter().enumerate() {
            let mut is_exact = Term::FALSE;
            if let Some(start) = extent.start {
                let is_writable = self.accessible(state, start, extent.size, true).passes;
                is_exact = state.facts.settle(terms, terms.and(extent.is_exact, is_writable));
                self.write_any(state, start, extent.size, is_exact, name);
            }
            let is_vague =
                state.facts.settle(terms, terms.not(terms.or(is_exact, extent.is_empty)));
            if is_vague == Term::FALSE {
                continue;
            }
            let mut objects = self.listed_objects(&state.heap);
            match extent.start.map(|start| self.possible_objects(state, start)) {
                Some(cases) if cases.iter().all(|case| case.0 != object::FIXED) => {
                    objects.retain(|&number| cases.iter().any(|case| case.0 == number))
                }
                _ => self.change_unlisted(),
            }
            // From here on, `FIXED` may stand for a constant or an ended object.
            self.is_loose |= self.generalises;
            self.is_vague = true;
            let (exact, name) =
                (state.heap.clone(), self.names.under(name, Part::Ordinal(index as u32)));
            self.generalise_objects(&mut state.heap, objects, name);
            self.join(is_vague, &mut state.heap, &exact);
        }
    }
}
