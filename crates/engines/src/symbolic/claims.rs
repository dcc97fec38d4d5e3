//! Hypotheses in a state: assuming them, and claiming those that are on trial.

use quod_ir::object;
use quod_logic::{Kind, OBJECT_BITS, Term};
use rustc_hash::FxHashMap;

use super::cells::Cell;
use super::executor::{Executor, SYMBOLIC_WORK, Strategy};
use super::guesses::{Site, Word};
use super::state::State;

/// What words stand for, beside the present state.
#[derive(Clone, Copy)]
pub struct Moment<'s> {
    pub site: Site,
    pub earlier: Option<&'s State>,
    pub result: Option<Term>,
}

#[derive(Clone, Copy)]
struct Instance {
    value: Term,
    /// Where this fails, `value` means nothing.
    is_faithful: Term,
}

impl Executor<'_> {
    /// Gives whether some execution may go on.
    #[must_use]
    pub(super) fn assume_hypotheses(&mut self, state: &mut State, moment: Moment<'_>) -> bool {
        let terms = self.terms;
        self.instances(state, moment, false).into_iter().all(|(instance, _)| {
            let holds = terms.implies(instance.is_faithful, instance.value);
            let holds = state.facts.settle(terms, holds);
            state.restrict(terms, holds)
        })
    }

    pub(super) fn claim_guesses(&mut self, state: &State, moment: Moment<'_>) {
        if self.hypotheses > 0 {
            return;
        }
        let (terms, mut claims) = (self.terms, Vec::new());
        for (instance, trial) in self.instances(state, moment, true) {
            let holds = state.facts.settle(terms, terms.and(instance.is_faithful, instance.value));
            if let Some(guess) = trial.filter(|_| holds != Term::TRUE) {
                claims.push((guess, self.condition(state, terms.not(holds))));
            }
        }
        self.out.claims.extend((!claims.is_empty()).then_some(claims));
    }

    fn instances(
        &mut self,
        state: &State,
        moment: Moment<'_>,
        only_on_trial: bool,
    ) -> Vec<(Instance, Option<usize>)> {
        let Strategy::Induction { hypotheses, .. } = self.strategy else { return Vec::new() };
        let (terms, mut instances) = (self.terms, Vec::new());
        for batch in hypotheses.at.get(&moment.site).into_iter().flatten() {
            let mut known: FxHashMap<Term, Instance> = FxHashMap::default();
            for &(root, trial) in batch.terms.iter().filter(|it| it.1.is_some() || !only_on_trial) {
                let done = |known: &FxHashMap<Term, Instance>, term| known.contains_key(&term);
                batch.table.post_order(root, &mut known, done, |known, term| {
                    let (kind, sort) = (batch.table.kind(term), batch.table.sort(term));
                    let instance = match kind {
                        Kind::Symbol(symbol) => self
                            .word(state, moment, Word::of(symbol, self.program))
                            .unwrap_or(Instance {
                                value: terms.constant(sort, 0),
                                is_faithful: Term::FALSE,
                            }),
                        _ => Instance {
                            value: terms.rebuild(kind, sort, |operand| known[&operand].value),
                            is_faithful: terms
                                .all(kind.operands().map(|it| known[&it].is_faithful)),
                        },
                    };
                    known.insert(term, instance);
                });
                instances.push((known[&root], trial));
            }
            self.out.work += known.len() as u64 * SYMBOLIC_WORK / 4;
        }
        instances
    }

    fn word(&mut self, state: &State, moment: Moment<'_>, word: Word) -> Option<Instance> {
        let terms = self.terms;
        let value = match word {
            Word::Now(id) => self.variable(state, id),
            Word::Earlier(id) => self.variable(moment.earlier?, id),
            Word::Result => moment.result?,
            Word::Cell { number, is_earlier } => {
                let cell = self.task.subject.cells()[number as usize];
                return Some(self.cell(if is_earlier { moment.earlier? } else { state }, cell));
            }
        };
        let mut is_faithful = Term::TRUE;
        if terms.sort(value).is_pointer() {
            // These stand for other pointers too, whose offsets are not theirs.
            let is_in = |number: u32| {
                terms.eq(terms.object_of(value), terms.bits(OBJECT_BITS, number.into()))
            };
            is_faithful = terms.not(terms.or(is_in(object::FIXED), is_in(object::WILD)));
        }
        Some(Instance { value: state.facts.refine(terms, value), is_faithful })
    }

    /// A load means something only within a live object that the state has.
    fn cell(&mut self, state: &State, Cell { address, access, sort, .. }: Cell) -> Instance {
        let (terms, pointer) = (self.terms, self.evaluate(state, address));
        let bytes = terms.bits(self.program.pointer_width, access.bytes().into());
        let judgement = self.memory.accessible(state, pointer, bytes, false);
        let is_faithful = terms.and(judgement.passes, terms.not(judgement.is_unknown));
        Instance { value: self.memory.load(state, pointer, access, sort), is_faithful }
    }
}
