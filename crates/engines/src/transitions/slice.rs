//! Drops the state that no condition depends on.

use std::collections::BTreeSet;

use quod_logic::{Symbol, Term};
use rustc_hash::FxHashSet;

use super::symbols::{Source, visit_symbols};
use super::{Edge, LocationId, System};

impl System {
    pub(super) fn slice(&mut self) {
        let conditions = self.all_edges().flat_map(|edge| {
            let choices = edge.choices.iter().map(|choice| choice.guard);
            [edge.guard, edge.defined].into_iter().chain(choices).map(|term| (edge.from, term))
        });
        let needed = self.cone(conditions.collect());
        for id in self.locations.ids() {
            self.locations[id].state.retain(|&symbol| needed.contains(&(id, symbol)));
        }
        for edge in &mut self.edges {
            edge.updates.retain(|update| needed.contains(&(edge.to, update.0)));
        }
        self.find_inputs();
    }

    /// The state that terms at locations depend on, there and through any number of updates.
    pub fn cone(&self, mut pending: Vec<(LocationId, Term)>) -> BTreeSet<(LocationId, Symbol)> {
        let mut seen = self.locations.map(|_| FxHashSet::default());
        let mut incoming = self.locations.map(|_| Vec::new());
        self.edges.iter().for_each(|edge| incoming[edge.to].push(edge));
        let mut needed = BTreeSet::new();
        while let Some((at, term)) = pending.pop() {
            visit_symbols(&self.terms, [term], &mut seen[at], |symbol| {
                if let Ok(index) = self.locations[at].state.binary_search(&symbol) {
                    needed.insert((at, symbol));
                    pending.extend(incoming[at].iter().map(|it| (it.from, it.updates[index].1)));
                }
            });
        }
        needed
    }

    fn all_edges(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().chain(self.failures.iter().map(|failure| &failure.edge))
    }

    pub(super) fn find_inputs(&mut self) {
        let inputs_of = |edge: &Edge| {
            self.symbols_of(edge.terms()).into_iter().filter(|&it| self.is_input(it)).collect()
        };
        let found: Vec<Vec<Symbol>> = self.all_edges().map(inputs_of).collect();
        let failures = self.failures.iter_mut().map(|failure| &mut failure.edge);
        for (edge, inputs) in self.edges.iter_mut().chain(failures).zip(found) {
            edge.is_exact &=
                inputs.iter().all(|&it| self.symbols.meaning(it).source == Source::Input);
            edge.inputs = inputs;
        }
    }
}
