//! Facts at a system's locations, to and from the ledger's form.

use std::collections::BTreeMap;

use quod_ir::{Program, Table};
use quod_ledger::Invariants;
use quod_logic::{Kind, Term, Terms};

use super::substitution::import;
use super::{LocationId, System};
use crate::Task;

impl System {
    /// Guesses for the checker. A head that has several locations gets the disjunction of theirs.
    /// Facts on what the head's procedure cannot name are left out.
    pub fn invariants(
        &self,
        program: &Program,
        facts: impl IntoIterator<Item = (LocationId, Term)>,
    ) -> Invariants {
        let mut at = self.locations.map(|location| location.known.clone());
        facts.into_iter().for_each(|(location, fact)| at[location].push(fact));
        let mut heads: BTreeMap<_, Vec<Vec<Term>>> = BTreeMap::new();
        for (id, location) in self.locations.iter() {
            let Some(head) = location.head else { continue };
            at[id].retain(|&fact| self.can_state(program, id, fact));
            heads.entry(head).or_default().push(std::mem::take(&mut at[id]));
        }
        let (terms, mut invariants) = (Terms::new(), Invariants::default());
        for (head, contexts) in heads {
            let mut guesses = contexts.concat();
            if contexts.len() > 1 {
                guesses.push(self.terms.any(contexts.into_iter().map(|it| self.terms.all(it))));
            }
            guesses.sort();
            guesses.dedup();
            guesses.retain(|&guess| guess != Term::TRUE);
            let exported =
                guesses.iter().map(|&it| import(&terms, &self.terms.table(), it, |_| None));
            invariants.at.insert(head, exported.collect());
        }
        Invariants { terms: terms.into_table(), ..invariants }
    }

    /// Whether the checker has words for the fact: no cells, pointers or locals of callers.
    pub fn can_state(&self, program: &Program, at: LocationId, fact: Term) -> bool {
        let procedure = self.locations[at].head.map(|head| head.0);
        self.symbols_of([fact]).into_iter().all(|symbol| {
            self.variable(symbol).map(|id| &program.variables[id]).is_some_and(|variable| {
                (variable.owner.is_none() || variable.owner == procedure)
                    && !variable.sort.is_pointer()
                    && variable.sort == self.terms.sort(self.term(symbol))
            })
        })
    }

    /// What the ledger knows of the state at each location.
    pub fn assumed(&self, task: &Task<'_>) -> Table<LocationId, Term> {
        let ledger = task.ledger.invariants(task.goal.entry);
        self.locations.map(|location| {
            let constant = |symbol| {
                location.known.iter().find_map(|&known| match self.terms.kind(known) {
                    Kind::Binary(quod_logic::BinaryOp::Eq, it, value)
                        if it == self.term(symbol) =>
                    {
                        Some(value)
                    }
                    _ => None,
                })
            };
            let facts = ledger.iter().flat_map(|invariants| {
                let facts = location.head.and_then(|head| invariants.at.get(&head));
                let import = |&fact| import(&self.terms, &invariants.terms, fact, constant);
                facts.into_iter().flatten().map(import).collect::<Vec<_>>()
            });
            let is_state = |it: quod_logic::Symbol| location.state.binary_search(&it).is_ok();
            self.terms.all(facts.filter(|&it| self.symbols_of([it]).into_iter().all(is_state)))
        })
    }
}
