//! The effect of annotations. Only what a formula says of variables is used, and no claim is.

use quod_ir::{Annotation, Applied, Program, Role};
use quod_logic::{Sort, Term, Terms};

use super::analysis::Analysis;
use super::state::State;
use crate::translate::{Aim, Extent, NoMemory, Scope, Translator, Truth, Unfolding};

/// The domains gain little from long conjunctions and choices.
const UNFOLDING: Unfolding = Unfolding { instances: 1, depth: 0 };

/// What an annotation comes to, in any state.
#[derive(Clone)]
pub enum Translation {
    Truth(Truth),
    /// `None` if it is not always known.
    Value(Option<Term>),
    Frame(Vec<Extent>),
}

/// `formula` is the annotation's.
pub fn translate(
    program: &Program,
    scope: &Scope,
    terms: &Terms,
    annotation: &Annotation,
    formula: &Applied,
) -> Translation {
    let host = &mut NoMemory;
    let mut translator = Translator::new(program, scope, terms, host, UNFOLDING);
    match *annotation {
        Annotation::Evaluate { target, .. } => {
            let sort = program.variables[target].sort;
            // No relation joins an unbounded integer to bit-vectors.
            let is_useful = sort != Sort::Int || scope.prefers_integers;
            let value = is_useful.then(|| translator.value(formula, sort));
            Translation::Value(value.filter(|it| it.1 == Term::TRUE).map(|it| it.0))
        }
        Annotation::Overwrite { .. } => Translation::Frame(translator.extents(formula)),
        _ => Translation::Truth(translator.truth(formula, Aim::Evaluate)),
    }
}

impl<'a> Analysis<'a> {
    pub fn annotate(&mut self, state: &mut State<'a>, annotation: &'a Annotation) -> Option<()> {
        let formula = match annotation {
            Annotation::Snapshot(_) | Annotation::Judge { role: Role::Given, .. } => {
                return Some(());
            }
            Annotation::Judge { formula, .. } | Annotation::Evaluate { formula, .. } => formula,
            Annotation::Overwrite { frame, .. } => frame,
        };
        match (annotation, self.translation(annotation, formula)) {
            (&Annotation::Judge { role, .. }, Translation::Truth(truth)) => {
                return self.judge(state, truth, role);
            }
            (&Annotation::Evaluate { target, .. }, Translation::Value(value)) => match value {
                Some(value) => state.assign(target.into(), value)?,
                None => state.forget(target.into()),
            },
            (_, Translation::Frame(extents)) => {
                extents.iter().for_each(|extent| state.overwrite(extent.start))
            }
            _ => unreachable!("each annotation has its own kind of translation"),
        }
        Some(())
    }

    fn translation(&mut self, annotation: &'a Annotation, formula: &Applied) -> Translation {
        let context = self.context;
        let translate =
            || translate(context.program, context.scope, &context.terms, annotation, formula);
        self.translations.entry(annotation).or_insert_with(translate).clone()
    }

    fn judge(&mut self, state: &mut State<'a>, truth: Truth, role: Role) -> Option<()> {
        if state.proves(truth.must) {
            return Some(());
        }
        self.doubt(role.check());
        if !matches!(role, Role::Assert(_) | Role::Assume | Role::Precondition) {
            return Some(());
        }
        // The executions that end here may have lost a block.
        self.doubt(state.possible_leaks(false));
        self.context.refuel();
        state.assume(truth.may, true)
    }
}
