//! Leaks. A lost block stays lost, so they are looked for only where executions end.

use quod_ir::{CheckId, LeakRule};
use quod_logic::Term;

use super::executor::{Executor, Strategy};
use super::memory::Judgement;
use super::state::State;
use super::unrolling::Meaning;

impl Executor<'_> {
    fn may_have_lost(&mut self, state: &State) -> bool {
        self.wants_leaks
            && self.hypotheses == 0
            && self.program.leak_rule == LeakRule::Unreachable
            && !self.memory.live_blocks(&state.heap).is_empty()
    }

    /// For a state whose executions stop here, or are not followed further.
    pub(super) fn judge_leaks(&mut self, state: &State) {
        if self.wants_leaks && self.program.leak_rule == LeakRule::Unfreed {
            for (check, is_alive) in self.memory.live_blocks(&state.heap) {
                self.oblige(state, check, is_alive, Meaning::Fails);
            }
        }
        self.judge_leaks_where(state, Term::TRUE);
    }

    /// For the executions that are cut off where `ends` holds.
    pub(super) fn judge_leaks_where(&mut self, state: &State, ends: Term) {
        self.oblige_leaks(state, ends, Meaning::Fails);
    }

    fn oblige_leaks(&mut self, state: &State, ends: Term, meaning: Meaning) {
        if ends != Term::FALSE && self.may_have_lost(state) {
            for (check, is_lost) in self.memory.lost_blocks(&state.heap, &self.roots(state)) {
                let is_lost = state.facts.settle(self.terms, is_lost);
                self.oblige(state, check, self.terms.and(ends, is_lost), meaning);
            }
        }
    }

    /// Most checks never fail, so a merged heap is searched only at those that are known to.
    pub(super) fn judge_leaks_at_check(
        &mut self,
        state: &State,
        check: CheckId,
        judgement: &Judgement,
    ) {
        if judgement.passes == Term::TRUE || !self.may_have_lost(state) {
            return;
        }
        let (terms, ends) = (self.terms, self.terms.not(judgement.passes));
        self.judge_leaks_where(state, terms.and(ends, judgement.is_left_out));
        let is_merged = matches!(self.strategy, Strategy::Merge | Strategy::Induction { .. });
        if !is_merged || self.task.ledger.is_refuted(check) {
            let fails = terms.and(ends, terms.not(judgement.is_left_out));
            self.oblige_leaks(state, fails, Meaning::LostBeforeFailure);
        } else if self.is_judged(check) {
            self.out.leaks_await.insert(check);
        }
    }

    /// The pointers in the variables that keep blocks from leaking.
    fn roots(&self, state: &State) -> Vec<Term> {
        let mut roots: Vec<Term> = state.globals.entries().into_iter().map(|(_, v)| v).collect();
        for (depth, activation) in self.stack.iter().enumerate() {
            let is_top = depth + 1 == self.stack.len();
            let (block, index) = activation.at;
            // A caller's arguments have been read, and are the callee's now.
            let live =
                activation.shape.liveness.before(self.program, block, index + usize::from(!is_top));
            let statements =
                &self.program.procedures[activation.procedure].blocks[block].statements;
            let awaited =
                statements.get(index).filter(|_| !is_top).and_then(|call| call.action.target());
            let locals = if is_top { &state.locals } else { &activation.suspended };
            for (slot, value) in locals.entries() {
                let id = self.workspace.layout.locals[activation.procedure].get(slot as usize);
                if id.is_some_and(|&id| {
                    self.is_named_root(id) || (live.contains(id) && awaited != Some(id))
                }) {
                    roots.push(value);
                }
            }
        }
        roots.retain(|&value| self.terms.sort(value).is_pointer());
        roots
    }
}
