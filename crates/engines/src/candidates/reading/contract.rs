//! A contract, in terms of the variables of the body that must meet it.

use quod_ir::{Action, Annotation, ProcedureId, Role, Time, VariableId};
use quod_logic::Sort;

use super::lift::{Values, variable};
use crate::candidates::expr::{Expr, Name, Op};
use crate::candidates::simulation::Simulator;

/// The postconditions and the frame, and then the precondition.
pub fn of(simulator: &Simulator<'_>, body: ProcedureId) -> Vec<Expr> {
    let program = simulator.program;
    let mut contracts = program.specification.contracts.iter();
    let Some((&wrapper, contract)) = contracts.find(|it| it.1.body == body) else {
        return Vec::new();
    };
    let (wrapper, own) = (&program.procedures[wrapper], &program.procedures[body]);
    let mut values = Values::default();
    let globals = || program.variables.iter().filter(|it| it.1.owner.is_none()).map(|it| it.0);
    for (outer, inner) in wrapper.parameters.iter().copied().zip(own.parameters.iter().copied()) {
        values.0.insert(outer, variable(program, inner, Time::Pre));
    }
    values.0.extend(globals().map(|it| (it, variable(program, it, Time::Pre))));
    let (mut before, mut after, mut time) = (Vec::new(), Vec::new(), Time::Pre);
    for statement in wrapper.blocks.values().flat_map(|it| &it.statements) {
        match &statement.action {
            Action::Assign { target, value } => {
                drop(values.0.insert(*target, values.lift(program, *value)))
            }
            Action::Call { target, .. } => {
                time = Time::Here;
                values.0.extend(globals().map(|it| (it, final_value(simulator, body, it))));
                values.0.extend(target.map(|it| (it, Expr::name(Name::hole(it.0 as usize)))));
            }
            Action::Annotation(Annotation::Judge { formula, role }) => {
                let list = if *role == Role::Given { &mut before } else { &mut after };
                list.extend(values.formula(simulator, formula, time).conjuncts());
            }
            _ => {}
        }
    }
    if let Some(&place) = own.parameters.first().filter(|_| contract.has_result_place) {
        let place = variable(program, place, Time::Pre);
        let field = |it: &Expr| {
            let (start, offset) = it.operands().first()?.split_pointer();
            let hole = Name::hole(
                program.variables.len() + usize::try_from(offset.constant()?).ok()? % 256,
            );
            (matches!(it.op(), Op::Load(..)) && start == place).then(|| Expr::name(hole))
        };
        after = after.iter().map(|it| it.rewrite(&field)).collect();
    }
    [after, before].concat()
}

/// While hands an array parameter back through a global that has no name.
fn final_value(simulator: &Simulator<'_>, body: ProcedureId, global: VariableId) -> Expr {
    let (program, declared) = (simulator.program, &simulator.program.variables[global]);
    let statements = program.procedures[body].blocks.values().flat_map(|it| &it.statements);
    let mut handed = statements.filter_map(|statement| match statement.action {
        Action::Assign { target, value } if target == global => {
            Some(Values::default().lift(program, value))
        }
        _ => None,
    });
    let is_hidden = declared.shown.is_none() && declared.sort == Sort::Array;
    is_hidden
        .then(|| handed.next())
        .flatten()
        .unwrap_or_else(|| variable(program, global, Time::Here))
}
