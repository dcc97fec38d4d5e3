//! Recursive calls, by induction on their depth (Hoare, "Procedures and parameters", 1971).
//!
//! At an outermost call the body is executed once from a general state, which stands for this call
//! and all those within it. There its checks are judged and its summary is claimed. Calls within
//! are unfolded as far as the rounds go, and past that only their summary is known.

use quod_ir::{CheckKind, ProcedureId};
use quod_logic::{Sort, Term};

use super::claims::Moment;
use super::executor::{Executor, Halt};
use super::guesses::Site;
use super::names::Part;
use super::recursion::Recursion;
use super::state::State;
use super::trie::Trie;

type Returned = Option<(State, Option<Term>)>;

impl Executor<'_> {
    pub(super) fn call_by_summary(
        &mut self,
        state: State,
        procedure: ProcedureId,
        recursion: &Recursion,
        arguments: &[Term],
    ) -> Result<Returned, Halt> {
        self.out.has_induction_step = true;
        let entered = self.entered(&state, procedure, arguments);
        self.claim_guesses(&entered, at_call(procedure));
        let outermost = self.outermost.get(&procedure).cloned();
        match &outermost {
            Some(first) => self.keep_within(&state, recursion, first, arguments),
            None => {
                self.outermost.insert(procedure, arguments.to_vec());
                self.judge_any_call(state.clone(), procedure, recursion, arguments)?;
            }
        }
        let returned =
            if self.active.get(&procedure).map_or(0, Vec::len) <= self.limits.rounds as usize {
                // The general call has judged all that this one does.
                self.hypotheses += 1;
                let returned = self.enter(state, procedure, arguments)?;
                self.hypotheses -= 1;
                returned
            } else {
                Some(self.any_return(state, procedure, recursion))
            };
        if outermost.is_none() {
            self.outermost.remove(&procedure);
        }
        let Some((mut state, result)) = returned else { return Ok(None) };
        let goes_on = self.assume_hypotheses(&mut state, at_return(procedure, &entered, result));
        Ok(goes_on.then_some((state, result)))
    }

    fn judge_any_call(
        &mut self,
        mut state: State,
        procedure: ProcedureId,
        recursion: &Recursion,
        first: &[Term],
    ) -> Result<(), Halt> {
        if self.hypotheses > 0 {
            return Ok(());
        }
        if self.wants_leaks {
            // The general call does not have the variables of the calls around it.
            let leaks = self.program.checks.iter().filter(|it| it.1.kind == CheckKind::Leak);
            self.out.unjudged.extend(leaks.map(|(id, _)| id));
        }
        self.place.enter(Part::AnyCall);
        self.forget_effects(&mut state, recursion);
        let terms = self.terms;
        let general =
            first.iter().zip(&recursion.is_steady).map(|(&value, &is_steady)| {
                match terms.sort(value) {
                    _ if is_steady => value,
                    Sort::Pointer(width) => {
                        terms.pointer(terms.object_of(value), self.fresh(Sort::Bits(width)))
                    }
                    sort => self.fresh(sort),
                }
            });
        let arguments: Vec<_> = general.collect();
        let mut entered = self.entered(&state, procedure, &arguments);
        if self.assume_hypotheses(&mut entered, at_call(procedure)) {
            let state = State { locals: state.locals, ..entered.clone() };
            if let Some((state, result)) = self.enter(state, procedure, &arguments)? {
                self.claim_guesses(&state, at_return(procedure, &entered, result));
            }
        }
        self.place.leave();
        Ok(())
    }

    /// Cuts the executions whose call the general one does not stand for.
    fn keep_within(&mut self, state: &State, recursion: &Recursion, first: &[Term], now: &[Term]) {
        let terms = self.terms;
        let pairs = first.iter().zip(now).zip(&recursion.is_steady);
        let is_covered =
            terms.all(pairs.map(|((&first, &now), &is_steady)| match terms.sort(first) {
                Sort::Array if is_steady => (first == now).into(),
                _ if is_steady => terms.eq(first, now),
                Sort::Pointer(_) => terms.eq(terms.object_of(first), terms.object_of(now)),
                _ => Term::TRUE,
            }));
        let mut outside = state.clone();
        if outside.restrict(terms, state.facts.settle(terms, terms.not(is_covered))) {
            self.cut(&outside);
        }
    }

    fn any_return(
        &mut self,
        mut state: State,
        procedure: ProcedureId,
        recursion: &Recursion,
    ) -> (State, Option<Term>) {
        self.forget_effects(&mut state, recursion);
        (state, self.program.procedures[procedure].result.map(|sort| self.fresh(sort)))
    }

    fn forget_effects(&mut self, state: &mut State, recursion: &Recursion) {
        for &global in &recursion.changed {
            let value = self.fresh(self.workspace.layout.scope.sort(global));
            self.assign(state, global, value);
        }
        if recursion.has_requires {
            state.conforms = self.terms.and(state.conforms, self.fresh(Sort::Bool));
        }
    }

    /// The state with the callee's parameters in place of the caller's locals.
    fn entered(&mut self, state: &State, procedure: ProcedureId, arguments: &[Term]) -> State {
        let mut entered = State { locals: Trie::default(), ..state.clone() };
        let parameters = &self.program.procedures[procedure].parameters;
        for (&parameter, &value) in parameters.iter().zip(arguments) {
            self.assign(&mut entered, parameter, value);
        }
        entered
    }
}

fn at_call(procedure: ProcedureId) -> Moment<'static> {
    Moment { site: Site::Call(procedure), earlier: None, result: None }
}

fn at_return(procedure: ProcedureId, entered: &State, result: Option<Term>) -> Moment<'_> {
    Moment { site: Site::Return(procedure), earlier: Some(entered), result }
}
