//! The symbolic meaning of annotations. A claim is never assumed, and ends no execution.

use std::rc::Rc;

use quod_ir::{Action, Annotation, Applied, BlockId, CheckId, CheckKind, Role, VariableId};
use quod_logic::Term;

use super::executor::{Executor, SYMBOLIC_WORK};
use super::memory::Judgement;
use super::state::State;
use super::unrolling::{Choice, Meaning};
use super::view::View;
use crate::translate::{Aim, Translator, Truth, Unfolding};

/// What no constant bounds is unfolded a little further than loops are, within these limits.
const INSTANCES: (u32, u32) = (6, 32);
const DEPTH: (u32, u32) = (4, 32);

impl Executor<'_> {
    /// Gives whether some execution may go on.
    pub(super) fn annotate(&mut self, state: &mut State, annotation: &Annotation) -> bool {
        match *annotation {
            Annotation::Judge { ref formula, role } => {
                return self.judge_formula(state, formula, role);
            }
            Annotation::Evaluate { target, ref formula } => {
                self.evaluate_formula(state, target, formula)
            }
            Annotation::Snapshot(id) => {
                Rc::make_mut(&mut state.snapshots).insert(id, state.heap.clone());
            }
            Annotation::Overwrite { ref frame, .. } => {
                let extents = self.translating(state, frame, |it, frame| it.extents(frame));
                let name = self.place.fresh(&self.workspace.names);
                self.memory.overwrite(state, &extents, name);
                self.choose(state, Choice::Overwrite(name));
            }
        }
        true
    }

    fn translating<T>(
        &mut self,
        state: &State,
        formula: &Applied,
        translate: impl FnOnce(&mut Translator<'_>, &Applied) -> T,
    ) -> T {
        let arguments = formula.arguments.iter().map(|&a| self.evaluate(state, a)).collect();
        let formula = Applied { arguments, ..formula.clone() };
        let reach = |(least, most)| self.limits.rounds.saturating_add(2).clamp(least, most);
        let unfolding = Unfolding { instances: reach(INSTANCES), depth: reach(DEPTH) };
        let (program, workspace) = (self.program, self.workspace);
        let exposure = self.memory.exposure();
        let mut view = View { executor: self, state };
        let mut translator = Translator::new(
            program,
            &workspace.layout.scope,
            &workspace.terms,
            &mut view,
            unfolding,
        );
        let result = translate(&mut translator, &formula);
        let work = translator.work();
        self.out.work += work * SYMBOLIC_WORK / 4;
        self.memory.restore_exposure(exposure);
        result
    }

    fn truth(&mut self, state: &State, formula: &Applied, aim: Aim) -> Truth {
        let truth = self.translating(state, formula, |it, formula| it.truth(formula, aim));
        let [must, may] = [truth.must, truth.may].map(|it| state.facts.settle(self.terms, it));
        Truth { must, may }
    }

    fn judge_formula(&mut self, state: &mut State, formula: &Applied, role: Role) -> bool {
        let terms = self.terms;
        let Some(check) = role.check() else {
            if role == Role::Given {
                return true;
            }
            let truth = self.truth(state, formula, Aim::Assume);
            self.judge_leaks_where(state, terms.not(truth.must));
            self.note_exactness(state, truth.is_exact(terms));
            return state.restrict(terms, truth.may);
        };
        let kind = self.program.checks[check].kind;
        if self.is_judged(check) && kind != CheckKind::Termination {
            self.claim(state, formula, check);
        }
        if role == Role::Assert(check) {
            let truth = self.truth(state, formula, Aim::Assume);
            self.judge_leaks_at_check(state, check, &Judgement::plain(truth.must));
            self.note_exactness(state, truth.is_exact(terms));
            return state.survive(terms, truth.may);
        } else if kind == CheckKind::Requires {
            let truth = self.truth(state, formula, Aim::Assume);
            self.note_exactness(state, truth.is_exact(terms));
            state.conforms = terms.and(state.conforms, truth.may);
        }
        true
    }

    fn claim(&mut self, state: &State, formula: &Applied, check: CheckId) {
        let (terms, truth) = (self.terms, self.truth(state, formula, Aim::Prove));
        self.oblige(state, check, terms.not(truth.may), Meaning::Fails);
        self.oblige(state, check, terms.not(truth.is_exact(terms)), Meaning::Inexact);
    }

    fn evaluate_formula(&mut self, state: &mut State, target: VariableId, formula: &Applied) {
        let sort = self.workspace.layout.scope.sort(target);
        let (value, known) =
            self.translating(state, formula, |it, formula| it.value(formula, sort));
        let value = match state.facts.settle(self.terms, known) {
            Term::TRUE => value,
            known => {
                self.note_exactness(state, known);
                self.terms.ite(known, value, self.fresh(sort))
            }
        };
        self.assign(state, target, value);
    }

    /// Where `is_exact` fails, the unrolling has more executions than the program.
    fn note_exactness(&mut self, state: &State, is_exact: Term) {
        self.out.is_inexact |= is_exact != Term::TRUE;
        if self.terms.value(is_exact).is_none() {
            self.out.exactness.push(self.terms.implies(state.guard.term(), is_exact));
        }
    }

    /// In the general state of a loop, the snapshots that its rounds take are unknown.
    pub(super) fn forget_snapshots_of_loop(&mut self, state: &mut State, head: BlockId) {
        let (procedure, order) = (self.activation().procedure, &self.activation().shape.order);
        let Some(range) = order.loops[head].filter(|_| !state.snapshots.is_empty()) else { return };
        for &block in &order.blocks[range.start as usize..range.end as usize] {
            for statement in &self.program.procedures[procedure].blocks[block].statements {
                if let Action::Annotation(Annotation::Snapshot(id)) = statement.action {
                    Rc::make_mut(&mut state.snapshots).remove(&id);
                }
            }
        }
    }

    /// A snapshot that only one side has is unknown.
    pub(super) fn join_snapshots(&mut self, selector: Term, ours: &mut State, theirs: &State) {
        if !ours.snapshots.is_empty() && !Rc::ptr_eq(&ours.snapshots, &theirs.snapshots) {
            Rc::make_mut(&mut ours.snapshots).retain(|id, heap| {
                let other = theirs.snapshots.get(id);
                other.map(|other| self.memory.join(selector, heap, other)).is_some()
            });
        }
    }
}
