//! `assumed`, the results that name assumptions, and the assumption of `unroll`.

use quod_ir::{Action, Annotation, CheckId, Compromise, Variable, count_round, unrolled_loop_text};
use quod_logic::{Sort, Term};

use super::Lowering;
use crate::syntax::{Expression, Name, Span};

impl Lowering<'_> {
    pub(super) fn declare_assumptions(&mut self) {
        for (name, formula) in &self.file.assumptions {
            let holds = |span: Span| span.start <= formula.start && formula.end <= span.end;
            let around = self.file.routines().find(|routine| holds(routine.span));
            let place = (around.map_or("", |it| &it.name.text), self.span(*formula));
            self.program.add_marked_assumption(Err(&name.text), place, self.text(*formula), None);
        }
        for name in self.file.decorations.iter().flat_map(|it| &it.results).flatten() {
            let id = self.program.stated_assumption(&name.text).expect("it is resolved");
            self.broken.entry(id).or_insert_with(|| {
                let (name, sort) = (format!("{name}.broken"), Sort::Bool);
                self.program.variables.push(Variable { name, sort, owner: None, shown: None })
            });
        }
    }

    /// `a := a && F`. The formula has no checks of its own.
    pub(super) fn assumed(&mut self, formula: &Expression, name: &Name) {
        let id = self.program.stated_assumption(&name.text).expect("it is declared");
        let marker = self.program.assumptions[id].marker().expect("it is marked");
        let is_plain = self.is_plain(formula) && !formula.divides();
        let store = |this: &mut Self, target| {
            let action = if is_plain {
                Action::Assign { target, value: this.code(formula) }
            } else {
                let clause = this.predicate(formula);
                let formula = this.applied(&clause, &[]);
                Action::Annotation(Annotation::Evaluate { target, formula })
            };
            this.emit(action, formula.span);
        };
        store(self, marker);
        if let Some(&target) = self.broken.get(&id) {
            let holds = self.temporary("%value".into(), Sort::Bool);
            store(self, holds);
            let value = self.terms.or(self.read(target), self.terms.not(self.read(holds)));
            self.emit(Action::Assign { target, value }, None);
        }
    }

    /// Where a result that decorates `formula` applies, `assume` takes the user's word for it.
    pub(super) fn trust_results(
        &mut self,
        check: CheckId,
        formula: Span,
        assume: impl FnOnce(&mut Self),
    ) {
        let Some(decoration) = self.file.decorations.iter().find(|it| it.formula == formula) else {
            return;
        };
        let mut is_covered = Term::FALSE;
        for names in &decoration.results {
            let ids = names.iter().filter_map(|name| self.program.stated_assumption(&name.text));
            let ids: Vec<_> = ids.collect();
            let is_broken = self.terms.any(ids.iter().map(|id| self.read(self.broken[id])));
            is_covered = self.terms.or(is_covered, self.terms.not(is_broken));
            self.program.given_results.push((check, ids));
        }
        self.trust("verified", self.text(decoration.span.to(formula)), Some(formula));
        let after = self.branch(is_covered, None);
        assume(self);
        self.jump(after, after);
    }

    /// Just before the loop with this condition. Gives the statements for the start of its body.
    pub(super) fn start_counting(&mut self, condition: Span) -> Vec<Action> {
        let mut counting = Vec::new();
        for bound in if self.frame.is_checked { self.bounds.clone() } else { Vec::new() } {
            let (target, span) =
                (self.temporary("%rounds".into(), Sort::Int), self.span(condition));
            let (origin, place) = (Ok(Compromise::Unroll(bound)), (&*self.frame.function, span));
            let text = unrolled_loop_text(bound);
            let (_, marker) = self.program.add_marked_assumption(origin, place, text, Some(target));
            self.emit(Action::Assign { target, value: self.terms.integer(0) }, None);
            counting.extend(count_round(&self.terms, marker, (target, Sort::Int), bound));
        }
        counting
    }
}
