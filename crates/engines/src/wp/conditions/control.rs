//! The walk over a procedure's blocks, with each loop cut at its head: assert the invariant, havoc
//! what the loop changes, and assume the invariant.

use quod_ir::analysis::Loop;
use quod_ir::*;
use quod_ledger::Premise;

use super::effects::Effects;
use super::state::{Datum, State};
use super::{Conclusion, Generator, Goal, Origin, Purpose, Shown};
use crate::wp::reliance::Reliance;
use crate::wp::theory::Use;

/// Any one round of a loop.
#[derive(Clone)]
pub struct Round {
    head: BlockId,
    /// The position of the first block after the loop.
    end: u32,
    /// The variables at its start.
    pub shown: Shown,
    site: Option<usize>,
}

/// The claims that open the head of a loop.
fn invariants(head: &Block) -> Vec<(&Applied, Role, Option<SpanId>)> {
    let claims = head.statements.iter().map_while(|statement| match &statement.action {
        Action::Annotation(Annotation::Judge {
            formula,
            role: role @ (Role::Invariant(_) | Role::Observe(_)),
        }) => Some((formula, *role, statement.span)),
        _ => None,
    });
    claims.collect()
}

impl Generator<'_> {
    /// Gives the states in which the current procedure returns, with its results.
    pub(super) fn run_blocks(&mut self, start: State) -> Vec<(State, Option<Datum>)> {
        let (id, depth) = (self.frame().procedure, self.frames.len() - 1);
        let (program, shape) = (self.theory.program, self.subject.shape(id));
        let blocks = &program.procedures[id].blocks;
        let (mut incoming, mut returns) = (blocks.map(|_| Vec::<State>::new()), Vec::new());
        incoming[BlockId::START].push(start);
        for (position, &block) in (0..).zip(&shape.order.blocks) {
            self.frames[depth].rounds.retain(|round| position < round.end);
            let mut states = std::mem::take(&mut incoming[block]);
            if states.len() > 1 {
                let is_live = |it| {
                    program.variables[it].owner != Some(id)
                        || shape.liveness.at_start(block).contains(it)
                        || self.is_kept(it)
                };
                states.iter_mut().for_each(|state| state.variables.retain(|&it, _| is_live(it)));
            }
            let Some(mut state) = self.merge_all(states) else { continue };
            let mut done = 0;
            if let Some(range) = shape.order.loops[block] {
                done = self.cut(&mut state, block, range);
            }
            let statements = &blocks[block].statements[done..];
            let Some(mut state) =
                statements.iter().try_fold(state, |state, it| self.run_statement(state, it))
            else {
                continue;
            };
            self.steps += 1;
            self.note_code(blocks[block].span);
            let value = blocks[block].exit.term().map(|term| self.evaluate(&mut state, term));
            let edges = match (blocks[block].exit, value) {
                (Exit::Goto(next), _) => vec![(next, Some(state))],
                (Exit::Branch { then, otherwise, .. }, Some(condition)) => {
                    let negation = self.theory.pool.not(condition.plain());
                    vec![
                        (then, self.restrict(state.clone(), condition.plain())),
                        (otherwise, self.restrict(state, negation)),
                    ]
                }
                (Exit::Return(_), value) => {
                    returns.push((state, value));
                    continue;
                }
                _ => continue,
            };
            for (next, state) in edges.into_iter().filter_map(|(next, state)| Some((next, state?)))
            {
                let target = shape.order.position[next];
                let skipped = (position + 1..target)
                    .filter_map(|it| shape.order.loops[shape.order.blocks[it as usize]]);
                self.conditions.is_incomplete |=
                    skipped.into_iter().any(|range| target < range.end);
                match self.frame().rounds.iter().find(|round| round.head == next).cloned() {
                    Some(Round { shown, site, .. }) => {
                        let mut state = state;
                        if let Some((site, arrival)) = site.zip(self.arrival(&mut state)) {
                            self.conditions.sites[site].arrivals.push(arrival);
                        }
                        self.claim_invariants(state, &blocks[next], Premise::Preserved, shown)
                    }
                    None if target <= position => self.conditions.is_incomplete = true,
                    None => incoming[next].push(state),
                }
            }
        }
        returns
    }

    /// Gives how many of the head's statements it has dealt with.
    fn cut(&mut self, state: &mut State, head: BlockId, range: Loop) -> usize {
        let (program, id) = (self.theory.program, self.frame().procedure);
        let block = &program.procedures[id].blocks[head];
        self.claim_invariants(state.clone(), block, Premise::InitiallyValid, self.shown(state));
        let shape = self.subject.shape(id);
        let members = &shape.order.blocks[range.start as usize..range.end as usize];
        let effects = Effects::of_loop(program, id, members, &self.survey.effects);
        let entry = self.arrival(state);
        self.havoc(state, &effects);
        let is_dead = |it| {
            program.variables[it].owner == Some(id) && !shape.liveness.at_start(head).contains(it)
        };
        state.variables.retain(|&it, _| !is_dead(it) || self.is_kept(it));
        state.last_loop = Some((block.span, self.shown(state)).into());
        let purpose = effects.assumed_as();
        let invariants = invariants(block);
        for &(formula, role, span) in &invariants {
            self.steps += 1;
            if let Role::Invariant(check) = role {
                self.suppose(state, formula, purpose, self.reliance_on(check), span);
            }
        }
        let site = entry.and_then(|entry| self.open_site(state, head, entry, purpose));
        let mut supplied = Vec::new();
        self.may_hope = false;
        for known in &self.settings.invariants {
            let terms = known.at.get(&(id, head)).into_iter().flatten();
            supplied.extend(terms.map(|&term| self.evaluate_in(&known.terms, state, term).plain()));
        }
        self.may_hope = true;
        let strengthened = block.span.or(program.procedures[id].span).into_iter().collect();
        let reliance = Reliance { strengthened, ..Reliance::default() };
        self.add_fact(state, self.theory.pool.and(supplied), Origin::Relying(reliance), None);
        let (round, depth) =
            (Round { head, end: range.end, shown: self.shown(state), site }, self.frames.len() - 1);
        self.frames[depth].rounds.push(round);
        invariants.len()
    }

    /// Each may use those before it.
    fn claim_invariants(&mut self, mut state: State, head: &Block, premise: Premise, shown: Shown) {
        for (formula, role, span) in invariants(head) {
            self.steps += 1;
            let Some(check) = role.check() else { continue };
            let (body, scope) = self.instance(&mut state, formula);
            self.conditions.goals.push(Goal {
                purpose: Purpose::Check(check),
                point: state.point.clone(),
                conclusion: Conclusion::Written(body, scope),
                premise,
                shown: shown.clone(),
            });
            if role == Role::Invariant(check) {
                self.suppose(&mut state, formula, Use::Exact, self.reliance_on(check), span);
            }
        }
    }

    fn run_statement(&mut self, mut state: State, statement: &Statement) -> Option<State> {
        self.steps += 1;
        let span = statement.span;
        if !matches!(statement.action, Action::Annotation(_)) {
            self.note_code(span);
        }
        let value = match &statement.action {
            Action::Assign { value, .. } => Some(self.evaluate(&mut state, *value)),
            Action::Assert { check, property } => {
                self.require(&mut state, *property, Some(*check));
                None
            }
            Action::Assume { property, reason } => {
                let before = state.point.clone();
                self.require(&mut state, *property, None);
                // The guards of an automaton are assumptions too, but not on the user's word.
                let program = self.theory.program;
                let is_users = program.trusted.iter().any(|it| it.kind == "assume")
                    && program.procedures[self.frame().procedure].function.is_some();
                if *reason == Assumed::Stated && is_users {
                    self.probe_assumption(
                        before,
                        &state,
                        *property == Property::Holds(false.into()),
                        span,
                    );
                }
                None
            }
            Action::Call { target, callee, arguments } => {
                let arguments = arguments.iter().map(|&it| self.evaluate(&mut state, it)).collect();
                return self.call(state, *target, *callee, arguments, span);
            }
            Action::Annotation(annotation) => self.annotate(&mut state, annotation, span),
            action => self.act_on_memory(&mut state, action),
        };
        if let (Some(target), Some(value)) = (statement.action.target(), value) {
            self.write(&mut state, target, value);
        }
        Some(state)
    }

    /// The latest probes learn what code follows them.
    fn note_code(&mut self, span: Option<SpanId>) {
        let is_source = self.theory.program.procedures[self.frame().procedure].function.is_some();
        let waiting =
            self.conditions.probes.iter_mut().rev().take_while(|it| it.next_statement.is_none());
        waiting.for_each(|probe| probe.next_statement = span.filter(|_| is_source));
    }
}
