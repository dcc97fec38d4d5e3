//! The bounds that users leave out of invariants: that a variable only grows, or only shrinks, and
//! that it does not pass the end in the loop's condition.
//!
//! All are assumed and all are goals. Those that fail are dropped, until the rest hold together
//! (Houdini: Flanagan and Leino, 2001).

use quod_ir::{BlockId, Exit, ProcedureId, VariableId};
use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Term, UnaryOp};
use quod_solver::quantified::Expr;

use super::effects::Effects;
use super::state::{Datum, State};
use super::{Conclusion, Generator, Purpose};

const MAX_GUESSES: usize = 48;

/// One guess at one loop, named alike each time the conditions are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GuessId(ProcedureId, BlockId, usize);

#[derive(Clone)]
pub(super) struct Guess {
    id: GuessId,
    form: Form,
}

#[derive(Clone)]
enum Form {
    /// The variable is at least, or else at most, what it was. A pointer stays in its object.
    Moves { variable: VariableId, start: Datum, is_up: bool },
    /// `low <= high + slack`.
    Stays { low: Term, high: Term, slack: u8, is_signed: Option<bool> },
}

impl Generator<'_> {
    /// For the loop that is about to be entered, but for those that have failed.
    pub(super) fn guesses(
        &self,
        state: &State,
        blocks: &[BlockId],
        effects: &Effects,
    ) -> Vec<Guess> {
        let Some(failed) = &self.settings.failed_guesses else { return Vec::new() };
        let (program, procedure, head) = (self.theory.program, self.frame().procedure, blocks[0]);
        let live = self.subject.shape(procedure).liveness.at_start(head);
        let is_there = |it: VariableId| program.variables[it].owner.is_none() || live.contains(it);
        let exits = blocks.iter().map(|&it| program.procedures[procedure].blocks[it].exit);
        let mut conditions: Vec<_> = (exits
            .filter(|exit| exit.successors().any(|it| !blocks.contains(&it))))
        .filter_map(
            |exit| if let Exit::Branch { condition, .. } = exit { Some(condition) } else { None },
        )
        .collect();
        let mut forms = Vec::new();
        while let Some(condition) = conditions.pop().filter(|_| forms.len() < MAX_GUESSES) {
            let (a, b, is_signed) = match program.terms.kind(condition) {
                kind @ (Kind::Unary(UnaryOp::Not, _)
                | Kind::Binary(BinaryOp::And | BinaryOp::Or, ..)) => {
                    conditions.extend(kind.operands());
                    continue;
                }
                Kind::Binary(op @ (BinaryOp::Slt | BinaryOp::Ult), a, b) => {
                    (a, b, Some(op == BinaryOp::Slt))
                }
                Kind::Binary(BinaryOp::Eq | BinaryOp::Integer(IntegerOp::Lt), a, b) => (a, b, None),
                _ => continue,
            };
            let mut is_known = program.terms.sort(a) != Sort::Bool;
            program.terms.for_each_symbol(condition, |symbol| is_known &= is_there(symbol.into()));
            for (low, high, slack) in [(a, b, 0), (b, a, 0), (a, b, 1), (b, a, 1)] {
                forms.extend(is_known.then_some(Form::Stays { low, high, slack, is_signed }));
            }
        }
        for &variable in effects.variables.iter().filter(|&&it| is_there(it)) {
            let declared = &program.variables[variable];
            if declared.shown.is_some() && !matches!(declared.sort, Sort::Bool | Sort::Array) {
                forms.extend([true, false].map(|is_up| Form::Moves {
                    variable,
                    start: self.read(state, variable),
                    is_up,
                }));
            }
        }
        let guesses = forms
            .into_iter()
            .enumerate()
            .map(|(index, form)| Guess { id: GuessId(procedure, head, index), form });
        guesses.take(MAX_GUESSES).filter(|guess| !failed.contains(&guess.id)).collect()
    }

    /// Every conversion in it is exact.
    pub(super) fn guess_holds(&mut self, state: &mut State, guess: &Guess) -> Expr {
        let (pool, program) = (&self.theory.pool, self.theory.program);
        let may_hope = std::mem::replace(&mut self.may_hope, false);
        let (low, high, slack, sort, is_signed) = match guess.form {
            Form::Moves { variable, ref start, is_up } => {
                let (start, now) = (start.clone(), self.read(state, variable));
                let (low, high) = if is_up { (start, now) } else { (now, start) };
                (low, high, 0, program.variables[variable].sort, self.survey.signs[variable])
            }
            Form::Stays { low, high, slack, is_signed } => {
                let mut sign = is_signed;
                [low, high].into_iter().for_each(|it| {
                    program
                        .terms
                        .for_each_symbol(it, |it| sign = sign.or(self.survey.signs[it.into()]))
                });
                (
                    self.evaluate(state, low),
                    self.evaluate(state, high),
                    slack,
                    program.terms.sort(low),
                    sign,
                )
            }
        };
        self.may_hope = may_hope;
        let number = |datum: &Datum| match datum {
            Datum::Plain(number) => *number,
            _ => {
                self.wrapped(
                    datum.word(),
                    sort.width(),
                    sort.is_pointer() || is_signed != Some(false),
                )
                .value
            }
        };
        let same_object = low.object().zip(high.object()).map(|(a, b)| pool.eq(a, b));
        pool.and(
            same_object.into_iter().chain([pool.le(number(&low), pool.plus(number(&high), slack))]),
        )
    }

    pub(super) fn claim_guesses(&mut self, state: &mut State, guesses: &[Guess]) {
        for guess in guesses {
            let holds = self.guess_holds(state, guess);
            self.add_goal(state, Purpose::Guess(guess.id), Conclusion::Plain(holds));
        }
    }
}
