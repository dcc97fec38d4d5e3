//! The label that a declaration has without naming it, if it depends on a state.

use rustc_hash::FxHashSet;

use super::declaration::{Heading, Subject};
use super::sharing::Mark;
use super::{NO_STATE, Parser, Result};
use crate::acsl::*;

impl Parser<'_> {
    fn roots(&self, function: FunctionId) -> Vec<TermId> {
        match &self.program[function].meaning {
            Meaning::Defined(body) => vec![*body],
            Meaning::Inductive(cases) => cases.iter().map(|case| case.predicate).collect(),
            Meaning::Declared { reads } => {
                reads.iter().flatten().flat_map(|it| it.1.terms()).collect()
            }
        }
    }

    /// Whether the terms depend on a state, other than through the functions that are `pure`.
    /// What is not modelled may depend on anything.
    fn needs_state(&self, terms: &[TermId], pure: &FxHashSet<FunctionId>) -> bool {
        terms.iter().any(|&term| match &self.program[term].kind {
            TermKind::Apply { function, .. } if pure.contains(function) => false,
            TermKind::Unmodelled(_) => true,
            kind => kind.states().iter().any(|state| matches!(state, State::Formal(_))),
        })
    }

    /// Takes the provisional label from each function of an annotation that has no use for it.
    pub(super) fn settle_labels(&mut self, headings: &[Heading], mark: Mark) -> Result<()> {
        let functions = headings.iter().filter_map(|heading| match heading.subject {
            Subject::Function(id) | Subject::Inductive(id) => Some((id, heading.labels.is_empty())),
            Subject::Fact(..) => None,
        });
        let functions: Vec<_> =
            functions.map(|(id, is_bare)| (id, is_bare, self.subterms(self.roots(id)))).collect();
        let reads = |id: FunctionId| match &self.program[id].meaning {
            Meaning::Declared { reads: Some(reads) } => &reads[..],
            _ => &[],
        };
        let bare = functions.iter().filter(|&&(id, is_bare, _)| is_bare && reads(id).is_empty());
        let mut pure: FxHashSet<_> = bare.map(|function| function.0).collect();
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for (id, _, terms) in &functions {
                has_changed |=
                    pure.contains(id) && self.needs_state(terms, &pure) && pure.remove(id);
            }
        }
        let regions = functions.iter().flat_map(|function| reads(function.0));
        let mut stateless = regions.filter(|read| read.0 == NO_STATE).map(|read| read.1.span).min();

        for term in &mut self.program.acsl.terms[mark.terms..] {
            if let TermKind::Apply { function, states, .. } = &mut term.kind
                && pure.contains(function)
            {
                states.clear();
            }
        }
        for &(id, ..) in &functions {
            let mut function = self.program[id].clone();
            function.labels -= u32::from(pure.contains(&id));
            if let Meaning::Inductive(cases) = &mut function.meaning {
                cases
                    .iter_mut()
                    .for_each(|case| case.labels = self.label_count(case.labels, case.predicate));
            }
            self.program.acsl.functions[id.index()] = function;
        }
        let mut all: Vec<_> = functions.into_iter().flat_map(|function| function.2).collect();
        for index in mark.facts..self.program.acsl.facts.len() {
            let Fact { labels, predicate, .. } = self.program.acsl.facts[index];
            self.program.acsl.facts[index].labels = self.label_count(labels, predicate);
            all.append(&mut self.subterms([predicate]));
        }
        let terms = all.iter().map(|&term| &self.program[term]);
        stateless = terms
            .filter(|it| it.kind.states().contains(&NO_STATE))
            .map(|it| it.span)
            .chain(stateless)
            .min();
        stateless.map_or(Ok(()), |span| {
            let message =
                "this depends on a state, and there are several labels to choose from".into();
            Err(self.error_with_help(span, message, "name one, as in `\\at(x, L)` or `f{L}(x)`"))
        })
    }

    fn label_count(&self, declared: u32, predicate: TermId) -> u32 {
        declared.max(self.needs_state(&self.subterms([predicate]), &FxHashSet::default()).into())
    }
}
