//! The effect of each statement, other than a call, on merged paths.

use quod_ir::{
    Action, Annotation, Applied, Assumed, CheckId, CheckKind, InputId, Property, Representation,
    Role, VariableId,
};
use quod_logic::{Sort, Symbol, Term};

use super::Choice;
use super::build::{Builder, Point};
use super::path::Paths;
use super::substitution::import;
use super::symbols::{Meaning, Source};
use crate::translate::{Aim, NoMemory, Translator, Unfolding};

const UNFOLDING: Unfolding = Unfolding { instances: 1, depth: 0 };

impl Builder<'_> {
    pub fn evaluate(&self, paths: &Paths, term: Term) -> Term {
        import(&self.system.terms, &self.program.terms, term, |it| Some(self.value(paths, it)))
    }

    pub fn forget(&self, paths: &mut Paths, symbol: Symbol) {
        paths.values.insert(symbol, self.system.fresh(self.system.symbols.meaning(symbol).sort));
    }

    /// Gives whether some execution may go on.
    pub fn perform(&mut self, point: Point, action: &Action, paths: &mut Paths) -> bool {
        let value = match *action {
            Action::Assume { property, reason } => {
                let holds = self.judge(paths, property);
                return self.pass(paths, holds, reason == Assumed::SwitchedOff);
            }
            Action::Assert { check, property } => {
                let holds = self.judge(paths, property);
                self.claim(paths, check, holds);
                return self.pass(
                    paths,
                    holds,
                    self.program.checks[check].kind.is_undefined_behaviour(),
                );
            }
            Action::Annotation(Annotation::Judge { ref formula, role }) => {
                return self.judge_formula(paths, formula, role);
            }
            Action::Annotation(Annotation::Evaluate { target, ref formula }) => {
                let sort = self.scope.sort(target);
                let (value, known) = self.translating(paths, formula, |it, f| it.value(f, sort));
                Some(self.system.terms.ite(known, value, self.system.fresh(sort)))
            }
            Action::Assign { value, .. } => Some(self.evaluate(paths, value)),
            Action::Havoc { target, input } => Some(self.havoc(paths, target, input)),
            _ => self.perform_on_memory(point, action, paths),
        };
        match (action.target(), value) {
            (Some(target), Some(value)) => _ = paths.values.insert(target.into(), value),
            (Some(target), None) => self.forget(paths, target.into()),
            (None, _) => {}
        }
        true
    }

    fn havoc(&mut self, paths: &Paths, target: VariableId, input: InputId) -> Term {
        let sort = self.scope.sort(target);
        let source = if sort.is_pointer() { Source::Unknown } else { Source::Input };
        let is_signed = self.program.inputs[input].shown != Representation::Unsigned;
        let value = self.system.term(self.system.symbols.add(Meaning { source, sort, is_signed }));
        self.block.choices.push(Choice { guard: paths.guard.term(), value });
        value
    }

    fn judge(&self, paths: &Paths, property: Property) -> Term {
        let holds = match property {
            Property::Holds(condition) => Some(self.evaluate(paths, condition)),
            Property::Accessible { pointer, size, write } => {
                let (pointer, size) = (self.evaluate(paths, pointer), self.evaluate(paths, size));
                self.is_accessible(paths, pointer, size, write)
            }
            Property::Written { .. } | Property::Freeable(_) => None,
        };
        holds.unwrap_or_else(|| self.system.fresh(Sort::Bool))
    }

    fn pass(&self, paths: &mut Paths, condition: Term, is_about_undefined_behaviour: bool) -> bool {
        if is_about_undefined_behaviour {
            paths.defined.push(&self.system.terms, condition);
            return true;
        }
        paths.restrict(&self.system.terms, condition)
    }

    fn claim(&mut self, paths: &Paths, check: CheckId, holds: Term) {
        let terms = &self.system.terms;
        let (fails, defined) =
            (terms.and(paths.guard.term(), terms.not(holds)), paths.defined.term());
        if self.wanted.contains(&check) && terms.and(fails, defined) != Term::FALSE {
            self.block.failures.push((check, fails, defined));
        }
    }

    fn judge_formula(&mut self, paths: &mut Paths, formula: &Applied, role: Role) -> bool {
        let restricts = matches!(role, Role::Assert(_) | Role::Assume | Role::Precondition);
        let check = role.check().filter(|check| {
            self.wanted.contains(check)
                && self.program.checks[*check].kind != CheckKind::Termination
        });
        if !restricts && check.is_none() {
            return true;
        }
        let truth = self.translating(paths, formula, |it, f| it.truth(f, Aim::Evaluate));
        let terms = &self.system.terms;
        let holds = match truth.must == truth.may {
            true => truth.must,
            false => terms.or(truth.must, terms.and(truth.may, self.system.fresh(Sort::Bool))),
        };
        check.into_iter().for_each(|check| self.claim(paths, check, holds));
        !restricts || self.pass(paths, holds, false)
    }

    fn translating<T>(
        &self,
        paths: &Paths,
        formula: &Applied,
        translate: impl FnOnce(&mut Translator<'_>, &Applied) -> T,
    ) -> T {
        let arguments = formula.arguments.iter().map(|&it| self.evaluate(paths, it)).collect();
        let (host, terms) = (&mut NoMemory, &self.system.terms);
        let mut translator = Translator::new(self.program, &self.scope, terms, host, UNFOLDING);
        translate(&mut translator, &Applied { arguments, ..formula.clone() })
    }
}
