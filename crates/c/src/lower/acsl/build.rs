//! Formulas that join others, without the parts that say nothing.

use quod_ir::{BinderId, Formula, Node, Operator, Quantifier, Type};

pub fn is_constant(formula: &Formula, value: bool) -> bool {
    matches!(*formula.node, Node::Bool(found) if found == value)
}

pub fn not(formula: Formula) -> Formula {
    match *formula.node {
        Node::Bool(value) => Formula::truth(!value),
        _ => Node::Not(formula).into(),
    }
}

fn join(operator: Operator, unit: bool, parts: impl IntoIterator<Item = Formula>) -> Formula {
    (parts.into_iter().filter(|part| !is_constant(part, unit)))
        .reduce(|left, right| Formula::binary(operator, left, right))
        .unwrap_or_else(|| Formula::truth(unit))
}

pub fn all(parts: impl IntoIterator<Item = Formula>) -> Formula {
    join(Operator::And, true, parts)
}

pub fn any(parts: impl IntoIterator<Item = Formula>) -> Formula {
    join(Operator::Or, false, parts)
}

pub fn implies(premise: Formula, conclusion: Formula) -> Formula {
    if is_constant(&premise, true) || is_constant(&conclusion, true) {
        return conclusion;
    }
    Formula::binary(Operator::Implies, premise, conclusion)
}

pub fn equal(left: Formula, right: Formula) -> Formula {
    Formula::binary(Operator::Eq, left, right)
}

pub fn quantified(quantifier: Quantifier, binders: Vec<BinderId>, body: Formula) -> Formula {
    if binders.is_empty() { body } else { Node::Quantified(quantifier, binders, body).into() }
}

pub fn times(count: Formula, stride: u64) -> Formula {
    match &*count.node {
        Node::Integer(count) => Formula::integer(count * stride),
        _ if stride == 1 => count,
        _ => Formula::binary(Operator::Mul, count, Formula::integer(stride)),
    }
}

pub fn advance(pointer: Formula, bytes: Formula) -> Formula {
    match &*bytes.node {
        Node::Integer(bytes) if bytes.bits() == 0 => pointer,
        _ => Formula::binary(Operator::Advance, pointer, bytes),
    }
}

pub fn unmodelled(what: &str, ty: Type) -> Formula {
    Node::Unmodelled(what.to_owned(), ty).into()
}

/// A value of this type, with the bytes of a number in the other order.
pub fn reversed(value: Formula, ty: Type) -> Formula {
    let Type::Machine { bits: bits @ 16.., is_signed } = ty else { return value };
    let unsigned = Formula::from(Node::Wrap { value, bits, is_signed: false });
    let byte = |low: u8| {
        let shifted =
            Formula::binary(Operator::Div, unsigned.clone(), Formula::integer(1u128 << low));
        Formula::binary(Operator::Rem, shifted, Formula::integer(256))
    };
    let append = |high, low| Formula::binary(Operator::Add, times(high, 256), byte(low));
    Node::Wrap { value: (8..bits).step_by(8).fold(byte(0), append), bits, is_signed }.into()
}
