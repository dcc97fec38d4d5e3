//! Frames of logic functions: one has the same value in two states that agree on what it reads.

use num_traits::Signed;
use quod_ir::{FunctionId, Label, Meaning, Region};
use quod_solver::Unknown;
use quod_solver::quantified::{Expr, Sort};

use super::recursion::calls_in;
use super::{Context, Knowledge, Worker};
use crate::wp::theory::{General, Theory, Use};

/// A function's value in a second state, as the same parts over other variables.
fn elsewhere(theory: &Theory, general: &General, states: &[Expr], others: &[Expr]) -> Expr {
    let pool = &theory.pool;
    pool.and(
        general
            .value
            .parts()
            .into_iter()
            .map(|it| pool.eq(it, pool.substitute(it, states, others))),
    )
}

impl Knowledge {
    /// By its `reads` clause, which is part of the user's axioms.
    pub(super) fn frame_declared(&self, id: FunctionId, regions: &[(Label, Region)]) {
        let (theory, pool) = (&self.theory, &self.theory.pool);
        let general = theory.general(id);
        let other = theory.any_state(general.scope.memories.len() as u32);
        let agree = general.scope.memories.iter().zip(&other.memories).zip(0..).flat_map(
            |((one, other), label)| {
                let read: Vec<_> = regions
                    .iter()
                    .filter(|(it, _)| *it == Label(label))
                    .map(|(_, region)| region)
                    .collect();
                let scope = &general.scope;
                theory.views(false).map(move |view| {
                    let cell = theory.any_cell(view);
                    theory.agree(one, other, &cell, pool.not(theory.touch(&read, scope, cell.bits)))
                })
            },
        );
        let states = &general.scope.variables[..other.variables.len()];
        let frame =
            pool.implies(pool.and(agree), elsewhere(theory, &general, states, &other.variables));
        let frame = pool.forall(&[&general.scope.variables[..], &other.variables].concat(), frame);
        theory.heads(general.value).into_iter().for_each(|head| theory.define(head, frame));
    }

    /// For a recursion that steps one number: that the function depends only on what its body reads
    /// at this number and those beyond. Gives the variables too.
    fn guess_frame(&self, id: FunctionId) -> Option<(Vec<Expr>, Expr)> {
        let (theory, pool) = (&self.theory, &self.theory.pool);
        let Meaning::Defined(body) = &theory.program.specification.logic.functions[id].meaning
        else {
            return None;
        };
        let general = theory.general(id);
        let names: Vec<_> =
            theory.heads(general.value).into_iter().map(|it| theory.name_in(it)).collect();
        let measure = self.library.measures.get(&names[0])?;
        let is_state = |it: &Expr| matches!(pool.sort(*it), Sort::Opaque(_));
        let states: Vec<_> = general.variables.iter().copied().filter(is_state).collect();
        let (place, is_up) = measure.changing.iter().find_map(|&place| {
            Some((
                place,
                pool.as_sum(measure.value).factor(measure.parameters[place])?.is_negative(),
            ))
        })?;
        let (counter, other) = (general.variables[place], pool.variable(Sort::Int));
        let is_beyond = if is_up { pool.le(counter, other) } else { pool.le(other, counter) };
        let others = pool.fresh_copies(&states);
        let is_read = |name, it| !names.contains(&name) && pool.mentions(it, &states);
        let reads =
            calls_in(pool, &theory.formula(body, &general.scope, Use::Exact).parts(), &is_read)?;
        let agree = reads.iter().map(|read| {
            let is_reached =
                pool.and(read.conditions.iter().copied().filter(|&it| !pool.mentions(it, &states)));
            let same =
                pool.eq(read.application, pool.substitute(read.application, &states, &others));
            let there = pool.substitute(
                pool.forall(&read.bound, pool.implies(is_reached, same)),
                &[counter],
                &[other],
            );
            pool.forall(&[other], pool.implies(is_beyond, there))
        });
        let premise = pool.and(agree.chain([general.is_typed]));
        let frame = pool.implies(premise, elsewhere(theory, &general, &states, &others));
        (!states.is_empty()).then(|| ([general.variables, others].concat(), frame))
    }
}

impl Worker<'_> {
    /// Guesses the frame of a recursive function, and keeps it if induction proves it.
    pub(super) fn derive_frame(&mut self, id: FunctionId) -> Result<(), Unknown> {
        let Some((variables, frame)) = self.knowledge().guess_frame(id) else { return Ok(()) };
        let steps = self.knowledge().inductions(&variables, frame);
        for step in [steps.first(), steps.last()].into_iter().flatten() {
            if self.proves(&Context::default(), *step)?.is_some() {
                let theory = &self.knowledge().theory;
                let frame = theory.pool.forall(&variables, frame);
                theory
                    .heads(theory.general(id).value)
                    .into_iter()
                    .for_each(|head| theory.define(head, frame));
                break;
            }
        }
        Ok(())
    }
}
