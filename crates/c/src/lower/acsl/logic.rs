//! Logic functions and predicates.

use quod_c_syntax::Program;
use quod_c_syntax::acsl::{self, LogicFunction, TermKind};
use quod_ir::{Case, Function, Meaning};

use super::translator::Translator;
use crate::lower::Lowerer;
use crate::mentions::{definition_terms, walk};

/// Whether each logic function depends on memory, be it through others.
fn memory_readers(tree: &Program) -> Vec<bool> {
    let functions = &tree.acsl.functions;
    let (mut callers, mut pending) = (vec![Vec::new(); functions.len()], Vec::new());
    for (index, function) in functions.iter().enumerate() {
        if let acsl::Meaning::Declared { reads } = &function.meaning
            && reads.as_ref().is_none_or(|regions| !regions.is_empty())
        {
            pending.push(index);
        }
        walk(tree, definition_terms(function), |term| match &term.kind {
            TermKind::Apply { function, .. } => callers[function.index()].push(index),
            TermKind::Unmodelled(_) => pending.push(index),
            kind if !kind.states().is_empty() => pending.push(index),
            _ => {}
        });
    }
    let mut reads = vec![false; functions.len()];
    while let Some(index) = pending.pop() {
        if functions[index].labels > 0 && !std::mem::replace(&mut reads[index], true) {
            pending.extend(&callers[index]);
        }
    }
    reads
}

impl Lowerer<'_> {
    /// All are declared before any is defined, since they may call each other.
    pub fn lower_logic(&mut self) {
        let tree = self.user;
        self.program.specification.logic.abstract_types =
            tree.acsl.abstract_types.iter().map(|&name| tree[name].to_owned()).collect();
        self.annotations.reads_memory = memory_readers(tree);
        for (index, source) in tree.acsl.functions.iter().enumerate() {
            let labels = if self.annotations.reads_memory[index] { source.labels } else { 0 };
            let span = Some(self.span_id(source.span));
            let scalars = self.leaves(source.result).into_iter().map(|leaf| {
                let function = Function {
                    name: tree[source.name].to_owned(),
                    span,
                    labels,
                    parameters: Vec::new(),
                    result: self.logic_type(leaf.ty),
                    meaning: Meaning::Declared { reads: None },
                };
                self.program.specification.logic.functions.push(function)
            });
            let scalars: Vec<_> = scalars.collect();
            if let [scalar] = scalars[..] {
                self.origins.logic_functions.insert(scalar, index);
            }
            self.annotations.functions.push(scalars);
        }
        for (source, scalars) in tree.acsl.functions.iter().zip(self.annotations.functions.clone())
        {
            for (index, id) in scalars.into_iter().enumerate() {
                let labels = self.program.specification.logic.functions[id].labels;
                let mut translator = Translator::with_labels(self, labels);
                let (parameters, _) = translator.bind(&source.parameters);
                let meaning = translator.meaning(source, index);
                let function = &mut self.program.specification.logic.functions[id];
                (function.parameters, function.meaning) = (parameters, meaning);
            }
        }
    }
}

impl Translator<'_, '_> {
    fn meaning(&mut self, source: &LogicFunction, index: usize) -> Meaning {
        match &source.meaning {
            &acsl::Meaning::Defined(body) => Meaning::Defined(self.scalar(body, index)),
            acsl::Meaning::Inductive(cases) => Meaning::Inductive(
                (cases.iter())
                    .map(|case| {
                        let (labels, formula) = self.lowerer.closed(case.labels, case.predicate);
                        Case { name: self.tree[case.name].to_owned(), labels, formula }
                    })
                    .collect(),
            ),
            acsl::Meaning::Declared { reads } => {
                let regions = reads.as_ref().and_then(|regions| {
                    (regions.iter())
                        .map(|(state, region)| {
                            Some((self.label(self.when(*state))?, self.region(region)))
                        })
                        .collect()
                });
                Meaning::Declared { reads: regions }
            }
        }
    }
}

impl Lowerer<'_> {
    /// A fact or a case, and the number of states that it is about.
    pub(super) fn closed(
        &mut self,
        labels: u32,
        predicate: acsl::TermId,
    ) -> (u32, quod_ir::Formula) {
        let mut translator = Translator::with_labels(self, labels);
        // Labels are numbered as they are met, so one that nothing reads is left out.
        translator.labels.clear();
        let formula = translator.term(predicate);
        (translator.labels.len() as u32, formula)
    }
}
