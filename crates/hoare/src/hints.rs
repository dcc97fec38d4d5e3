//! Help with an invariant, from a little to all of it.

use crate::expr::{Expr, Op, Sort, Variable};
use crate::goal::{Triple, Update};
use crate::problem::{Loop, Program, Statement, assigned};
use crate::tactics::{first_loop, use_invariant};
use crate::{Advice, Goal, Problem, Proof, Prover, Rule};

const ROUNDS: usize = 4;

pub struct Hints {
    /// The names of variables, and then their values before each round of one run.
    pub table: Vec<Vec<String>>,
    pub tips: Vec<String>,
    /// An invariant rule that closes the goal, and the first conjunct of its formula.
    pub solution: Option<(Rule, String)>,
}

/// `None` unless the goal is open, and starts with a loop.
pub fn hints(proof: &Proof, index: usize, advice: &Advice, prover: &mut Prover) -> Option<Hints> {
    let (node, problem) =
        (proof.nodes().get(index).filter(|it| it.rule.is_none())?, proof.problem());
    let Goal::Triple(triple) = &*node.goal else { return None };
    let (inner, dialect) = (first_loop(triple)?, problem.dialect());
    let changing =
        Vec::from_iter(assigned(&inner.body).iter().map(|it| format!("`{}`", it.name))).join(", ");
    let needed = if triple.program.len() == 1 {
        format!("`{}`", dialect.text(&triple.post))
    } else {
        "what the rest of the program needs".into()
    };
    let tips = vec![
        format!("After the loop you know only the invariant and `{}`. What more gives {needed}?", dialect.text(&inner.condition.negated())),
        format!("The loop changes {changing}. Relate their values so far to the final result."),
        "The rule forgets the precondition and the update. Put what you need of them into the invariant.".into(),
    ];
    let (table, mut trial) =
        (table(problem, triple, inner, prover).unwrap_or_default(), proof.clone());
    let is_solved =
        use_invariant(&mut trial, index, advice, prover) && trial.open_goals(index).count() == 0;
    let solution = trial.nodes()[index].rule.clone().filter(|_| is_solved).and_then(|rule| {
        let Rule::Invariant { invariant, .. } = &rule else { return None };
        let conjuncts =
            Expr::all(problem.parse(invariant, &node.goal, Sort::Bool).ok()?).conjuncts();
        Some((rule, dialect.text(conjuncts.first().unwrap_or(&Expr::truth(true)))))
    });
    Some(Hints { table, tips, solution })
}

/// The solver picks a start from which the loop has several rounds.
fn table(
    problem: &Problem,
    triple: &Triple,
    inner: &Loop,
    prover: &mut Prover,
) -> Option<Vec<Vec<String>>> {
    let mut states = vec![triple.update.clone()];
    while let Some(next) =
        after(&inner.body, states.last()?.clone()).filter(|_| states.len() <= ROUNDS)
    {
        states.push(next);
    }
    let mentioned = triple.pre.iter().chain([&inner.condition, &triple.post]).flat_map(Expr::free);
    let mut variables: Vec<Variable> = assigned(&inner.body).into_iter().collect();
    mentioned
        .filter(|it| !it.is_old)
        .for_each(|it| variables.extend((!variables.contains(&it)).then_some(it)));
    variables.retain(|it| it.sort == Sort::Integer);
    let values = (0..states.len()).rev().find_map(|rounds| {
        let goes_on = states[..rounds].iter().map(|state| state.apply(&inner.condition).ok());
        let facts: Vec<_> =
            triple.pre.iter().cloned().map(Some).chain(goes_on).collect::<Option<_>>()?;
        let terms = states[..=rounds]
            .iter()
            .flat_map(|state| variables.iter().map(|it| state.apply(&it.term()).ok()));
        prover.values(problem, &facts, &terms.collect::<Option<Vec<_>>>()?)
    })?;
    let heading =
        ["round".to_owned()].into_iter().chain(variables.iter().map(|it| it.name.to_string()));
    let rows = values.chunks(variables.len().max(1)).enumerate();
    let rows = rows.map(|(round, row)| {
        [round.to_string()].into_iter().chain(row.iter().map(ToString::to_string)).collect()
    });
    Some([heading.collect()].into_iter().chain(rows).collect())
}

/// `None` if the program has a loop or a choice.
fn after(program: &Program, mut state: Update) -> Option<Update> {
    for statement in program {
        match &**statement {
            Statement::Assign(target, value) => state.assign(target, state.apply(value).ok()?),
            Statement::If(condition, then, otherwise) => {
                let (condition, arms) = (
                    state.apply(condition).ok()?,
                    [after(then, state.clone())?, after(otherwise, state.clone())?],
                );
                for variable in assigned(std::slice::from_ref(statement)) {
                    let [a, b] = [
                        arms[0].apply(&variable.term()).ok()?,
                        arms[1].apply(&variable.term()).ok()?,
                    ];
                    state.assign(
                        &variable,
                        Expr::apply(Op::Conditional, [condition.clone(), a, b])
                            .within_limits()
                            .ok()?,
                    );
                }
            }
            Statement::Assert(_) | Statement::Assume(_) => {}
            _ => return None,
        }
    }
    Some(state)
}
