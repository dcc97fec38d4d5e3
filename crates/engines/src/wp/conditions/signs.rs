//! Guesses whether each variable's bits stand for a signed number. Either reading is exact; the
//! right one needs no conversions.

use quod_ir::*;
use quod_logic::{BinaryOp, Kind, Term, UnaryOp};
use rustc_hash::FxHashSet;

type Signs = Table<VariableId, Option<bool>>;

fn sign_of(shown: Representation) -> bool {
    shown == Representation::Signed
}

pub fn signs(program: &Program) -> Signs {
    let mut signs = program.variables.map(|variable| variable.shown.map(sign_of));
    let variable = |term: Term| match program.terms.kind(term) {
        Kind::Symbol(symbol) => Some(VariableId::from(symbol)),
        _ => None,
    };
    let hint = |signs: &mut Signs, variable: Option<VariableId>, sign: Option<bool>| {
        variable.into_iter().for_each(|variable| signs[variable] = signs[variable].or(sign))
    };
    let (mut copies, mut roots) = (Vec::new(), Vec::new());
    let logic = &program.specification.logic;
    for block in program.procedures.values().flat_map(|procedure| procedure.blocks.values()) {
        roots.extend(block.exit.term());
        for statement in &block.statements {
            statement.action.for_each_term(|term| roots.push(term));
            match &statement.action {
                Action::Assign { target, value } => copies.push((Some(*target), variable(*value))),
                Action::Havoc { target, input } => {
                    hint(&mut signs, Some(*target), Some(sign_of(program.inputs[*input].shown)))
                }
                Action::Call { callee, arguments, .. } => {
                    let parameters = program.procedures[*callee].parameters.iter();
                    copies.extend(
                        parameters.zip(arguments).map(|(&to, &it)| (Some(to), variable(it))),
                    )
                }
                Action::Annotation(annotation) => {
                    let Some(applied) = annotation.applied() else { continue };
                    let parameters = &logic.functions[applied.function].parameters;
                    for (&parameter, &argument) in parameters.iter().zip(&applied.arguments) {
                        if let Type::Machine { is_signed, .. } = logic.binders[parameter].ty {
                            hint(&mut signs, variable(argument), Some(is_signed));
                        }
                    }
                }
                _ => {}
            }
        }
    }
    for (to, from) in copies {
        let sign = [to, from].into_iter().flatten().find_map(|it| signs[it]);
        [to, from].into_iter().for_each(|it| hint(&mut signs, it, sign));
    }
    let mut seen = FxHashSet::default();
    for root in roots {
        let visit = |seen: &mut FxHashSet<Term>, term| {
            use BinaryOp::*;
            seen.insert(term);
            let kind = program.terms.kind(term);
            let sign = match kind {
                Kind::Unary(UnaryOp::ZeroExtend, _) | Kind::Binary(Ult | UDiv | URem, ..) => false,
                Kind::Unary(UnaryOp::SignExtend, _) | Kind::Binary(Slt | SDiv | SRem, ..) => true,
                _ => return,
            };
            kind.operands().for_each(|operand| hint(&mut signs, variable(operand), Some(sign)));
        };
        program.terms.post_order(root, &mut seen, |seen, term| seen.contains(&term), visit);
    }
    signs
}
