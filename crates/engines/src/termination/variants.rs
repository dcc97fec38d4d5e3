//! Ranking functions as the variants that a user could write.

use std::sync::Arc;

use quod_ir::{
    Clause, Formula, Inferred, Node, Operator, Repetition, Representation, Time, Type, VariableId,
    Vocabulary,
};
use quod_ledger::{Finding, Standing};
use quod_logic::{Sort, Term};

use super::model::{Cycle, Model};
use super::queries::Queries;
use super::ranking::Rounds;
use crate::Task;
use crate::transitions::Linear;

pub const METHOD: &str = "termination";

/// Publishes `measures` if they are sums of the source's variables that fall lexicographically and
/// stay natural. A cycle with several chains of calls to it may have other measures in each.
pub fn publish(
    task: &Task<'_>,
    model: &Model,
    cycle: &Cycle,
    measures: &[Term],
    queries: &mut Queries<'_>,
) -> Option<()> {
    let (program, terms) = (task.subject.program, &model.symbols.terms);
    let mut vocabulary = Vocabulary::new(&program.specification.logic);
    let (mut procedure, head) = match cycle.repetition {
        Repetition::Loop(procedure, head) => (procedure, Some(head)),
        other => (other.procedure()?, None),
    };
    // A measure belongs to the body of a contract, whose parameters are named as the wrapper's are.
    procedure = program.specification.contracts.get(&procedure).map_or(procedure, |it| it.body);
    let mut word = |part: Term| {
        let &(_, named) = cycle.names.iter().find(|it| it.0 == part)?;
        let variable = &program.variables[named];
        let is_it =
            |id: &VariableId| head.is_none() && program.variables[*id].name == variable.name;
        let id =
            program.procedures[procedure].parameters.iter().copied().find(is_it).unwrap_or(named);
        let ty = match variable.sort {
            Sort::Bits(bits) => {
                Type::Machine { bits, is_signed: variable.shown == Some(Representation::Signed) }
            }
            sort => (sort == Sort::Int).then_some(Type::Integer)?,
        };
        Some(Node::Variable(vocabulary.value(id, Time::Here, &variable.name, ty)).into())
    };
    let formulas: Option<Vec<_>> =
        measures.iter().map(|&it| sum(Linear::of(terms, it), &mut word)).collect();
    let is_alone = model.cycles.iter().filter(|it| it.repetition == cycle.repetition).count() == 1;
    let Some(formulas) = formulas.filter(|it| is_alone && !it.is_empty()) else { return Some(()) };
    let rounds = Rounds::of(&model.symbols, cycle, Term::TRUE);
    let falls = measures.iter().rev().fold(Term::FALSE, |later, &measure| {
        let stays = terms.eq(rounds.next(measure), measure);
        terms.or(rounds.falls(measure, terms.integer(0)), terms.and(stays, later))
    });
    if queries.rules_out(&[rounds.guard, terms.not(falls)])? {
        let (clause, vocabulary) = (Clause::Variant(formulas), Arc::new(vocabulary));
        let annotation = Inferred { procedure, head, clause, vocabulary };
        task.ledger.add_finding(
            task.goal.entry,
            METHOD,
            Finding { annotation, standing: Standing::Holds },
        );
    }
    Some(())
}

/// What is added comes first.
fn sum(linear: Linear, word: &mut impl FnMut(Term) -> Option<Formula>) -> Option<Formula> {
    let mut summands = Vec::new();
    for (part, factor) in linear.parts {
        let multiple = match factor.abs() {
            1 => word(part)?,
            factor => Formula::binary(Operator::Mul, Formula::integer(factor), word(part)?),
        };
        summands.push((factor < 0, multiple));
    }
    summands.extend(
        (linear.constant != 0)
            .then(|| (linear.constant < 0, Formula::integer(linear.constant.abs()))),
    );
    summands.sort_by_key(|summand| summand.0);
    summands.into_iter().fold(None, |sum, (is_negative, summand)| match (sum, is_negative) {
        (None, false) => Some(summand),
        (sum, true) => Some(Formula::binary(
            Operator::Sub,
            sum.unwrap_or_else(|| Formula::integer(0)),
            summand,
        )),
        (Some(sum), false) => Some(Formula::binary(Operator::Add, sum, summand)),
    })
}
