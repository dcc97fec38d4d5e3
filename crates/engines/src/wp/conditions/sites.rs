//! The places where guessed annotations would be assumed and claimed.
//!
//! The conditions hold no guess. They keep the states at each loop and recursive call, so that any
//! formula can be read there later, and proofs outlive a change of guesses.

use std::collections::BTreeMap;
use std::sync::Arc;

use quod_ir::*;
use quod_solver::quantified::Expr;

use super::state::{Datum, State};
use super::{Fact, Generator, Origin, Point};
use crate::wp::theory::{Memory, Pointer, Scope, Theory, Use, Value};

/// The variables that are global, named or live, and memory.
#[derive(Clone)]
pub struct Values {
    variables: BTreeMap<VariableId, Datum>,
    memory: Memory,
}

pub struct Arrival {
    pub point: Point,
    pub values: Values,
}

/// One loop in one context of calls, or with no `head` one recursive call.
pub struct Site {
    pub procedure: ProcedureId,
    pub head: Option<BlockId>,
    /// The paths on which it is reached.
    pub guard: Expr,
    pub assumed_as: Use,
    start: Arc<Values>,
    /// At the start of any one round.
    pub round: Values,
    /// The first enters the loop, or the procedure. Each of the others starts the next round.
    pub arrivals: Vec<Arrival>,
}

impl Values {
    pub(super) fn of(state: &State) -> Values {
        Values { variables: state.variables.clone(), memory: state.memory.clone() }
    }

    /// A variable that is left out has not been written, and so is zero.
    fn read(&self, theory: &Theory, variable: VariableId, ty: Type) -> Value {
        let (pool, zero) = (&theory.pool, theory.pool.number(0));
        Value::Scalar(match (self.variables.get(&variable), ty) {
            (Some(Datum::Pointer { object, offset }), _) => {
                let offset = offset.wrapped(theory, theory.program.pointer_width, true).value;
                return Value::Pointer(Pointer { object: *object, offset });
            }
            (Some(Datum::Word(word)), Type::Machine { bits, is_signed }) => {
                word.wrapped(theory, bits.into(), is_signed).value
            }
            (Some(datum), _) => datum.plain(),
            (None, Type::Pointer { .. }) => {
                return Value::Pointer(Pointer { object: pool.number(object::NULL), offset: zero });
            }
            (None, Type::Bool) => Expr::FALSE,
            (None, Type::Array) => theory.array(None, |_| zero),
            (None, _) => zero,
        })
    }
}

impl Site {
    /// Gives the `words` their values, where the present state is `here`.
    pub fn scope(
        &self,
        theory: &Theory,
        vocabulary: &Arc<Vocabulary>,
        words: &[BinderId],
        here: &Values,
    ) -> Scope {
        let at = |time| match time {
            // A measure is read at the start of each call, where there is no earlier state.
            _ if self.head.is_none() => here,
            Time::Here => here,
            Time::Pre => &*self.start,
            Time::LoopEntry => &self.arrivals[0].values,
        };
        let value = |&id: &BinderId| {
            let Word::Value(variable, time) = vocabulary.word(id) else { return None };
            let ty = vocabulary.binder(&theory.program.specification.logic, id).ty;
            Some((id, at(time).read(theory, variable, ty)))
        };
        Scope {
            values: words.iter().filter_map(value).collect(),
            memories: Time::ALL.map(|time| at(time).memory.clone()).into(),
            variables: Vec::new(),
            vocabulary: Some(vocabulary.clone()),
        }
    }
}

impl Generator<'_> {
    /// Whether a guess may speak of the variable where it is dead.
    pub(super) fn is_kept(&self, variable: VariableId) -> bool {
        self.settings.has_sites && self.theory.program.variables[variable].shown.is_some()
    }

    /// `None` if the conditions have no sites.
    pub(super) fn arrival(&mut self, state: &mut State) -> Option<Arrival> {
        self.frame().start.as_ref()?;
        // An offset that is known not to have wrapped makes a better index.
        for (variable, datum) in state.variables.clone() {
            if let (Datum::Pointer { object, offset }, true) = (datum, self.is_kept(variable)) {
                let width = self.theory.program.pointer_width;
                let offset = self.number(state, &offset, width, true, variable.0 as usize);
                state.variables.insert(variable, Datum::Pointer { object, offset });
            }
        }
        Some(Arrival { point: state.point.clone(), values: Values::of(state) })
    }

    /// `state` is at the start of a round. Gives the number of the site.
    pub(super) fn open_site(
        &mut self,
        state: &mut State,
        head: BlockId,
        entry: Arrival,
        assumed_as: Use,
    ) -> Option<usize> {
        let (procedure, start) = (self.frame().procedure, self.frame().start.clone()?);
        let (number, guard) = (self.conditions.sites.len(), state.point.guard);
        self.conditions.sites.push(Site {
            procedure,
            head: Some(head),
            guard,
            assumed_as,
            start,
            round: Values::of(state),
            arrivals: vec![entry],
        });
        state.point.facts.push(self.conditions.facts.len());
        let origin = Origin::Guesses(number);
        self.conditions.facts.push(Fact { holds: Expr::TRUE, origin, span: None });
        Some(number)
    }

    /// The procedure of the frame at `depth` calls `callee`, directly or through its contract.
    pub(super) fn note_call(
        &mut self,
        state: &State,
        depth: usize,
        callee: ProcedureId,
        arguments: &[Datum],
    ) {
        let frame = &self.frames[depth];
        let Some(start) = frame.start.clone().filter(|_| frame.procedure == callee) else { return };
        let (program, mut next) = (self.theory.program, Values::of(state));
        next.variables.retain(|&it, _| program.variables[it].owner.is_none());
        let parameters = program.procedures[callee].parameters.iter().copied();
        next.variables.extend(parameters.zip(arguments.iter().cloned()));
        let arrivals = [(*start).clone(), next];
        self.conditions.sites.push(Site {
            procedure: callee,
            head: None,
            guard: state.point.guard,
            assumed_as: Use::Exact,
            round: (*start).clone(),
            start,
            arrivals: arrivals.map(|values| Arrival { point: state.point.clone(), values }).into(),
        });
    }
}
