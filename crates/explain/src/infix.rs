//! The engines' terms, as a person would write them.

use quod_ir::Program;
use quod_logic::{
    BinaryOp, IntegerOp, Kind, Sort, Symbol, Term, TermTable, UnaryOp, integer, signed,
};

const MAX_DEPTH: u32 = 8;

pub fn name(program: &Program, symbol: Symbol) -> String {
    program
        .variables
        .get(symbol.into())
        .map_or_else(|| format!("cell{}", symbol.0), |it| it.name.clone())
}

pub fn text(program: &Program, terms: &TermTable, term: Term) -> String {
    levelled(program, terms, term, MAX_DEPTH).0
}

/// With how tightly it binds.
fn levelled(program: &Program, terms: &TermTable, term: Term, depth: u32) -> (String, u8) {
    const ATOM: u8 = 9;
    let part = |term, least| match levelled(program, terms, term, depth - 1) {
        (text, level) if level < least => format!("({text})"),
        (text, _) => text,
    };
    let infix = |a, sign, b, level: u8| {
        (format!("{} {sign} {}", part(a, level), part(b, level + 1)), level)
    };
    let is_bool = terms.sort(term) == Sort::Bool;
    let negative = |it: Term| {
        let value = terms.value(it)?;
        let number = if terms.sort(it) == Sort::Int {
            integer::small(value)?
        } else {
            signed(value, terms.sort(it).width())
        };
        (number < 0).then(|| number.unsigned_abs())
    };
    match terms.kind(term) {
        Kind::Const(value) if is_bool => ((value != 0).to_string(), ATOM),
        Kind::Const(value) => {
            (quod_ir::Representation::Signed.display(terms.sort(term), value), ATOM)
        }
        Kind::Symbol(symbol) => (name(program, symbol), ATOM),
        _ if depth <= 1 => ("…".into(), ATOM),
        Kind::Unary(UnaryOp::Not, inner) => match terms.kind(inner) {
            Kind::Binary(BinaryOp::Eq, a, b) => infix(a, "≠", b, 3),
            Kind::Binary(
                BinaryOp::Slt | BinaryOp::Ult | BinaryOp::Integer(IntegerOp::Lt),
                a,
                b,
            ) => infix(b, "≤", a, 3),
            _ => (format!("{}{}", if is_bool { "¬" } else { "~" }, part(inner, ATOM)), 8),
        },
        Kind::Unary(UnaryOp::Neg, inner) => (format!("-{}", part(inner, ATOM)), 8),
        Kind::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend, inner) => {
            levelled(program, terms, inner, depth - 1)
        }
        Kind::Unary(op, inner) => (format!("{}({})", op.name(), part(inner, 0)), ATOM),
        Kind::Binary(op, a, b) => match op {
            BinaryOp::Or if is_bool => infix(a, "∨", b, 1),
            BinaryOp::And if is_bool => infix(a, "∧", b, 2),
            BinaryOp::And => (format!("({} & {})", part(a, ATOM), part(b, ATOM)), ATOM),
            BinaryOp::Eq => infix(a, "=", b, 3),
            BinaryOp::Slt | BinaryOp::Ult | BinaryOp::Integer(IntegerOp::Lt) => infix(a, "<", b, 3),
            BinaryOp::Add | BinaryOp::Integer(IntegerOp::Add) => match negative(b) {
                Some(size) => (format!("{} - {size}", part(a, 5)), 5),
                None => infix(a, "+", b, 5),
            },
            BinaryOp::Sub | BinaryOp::Integer(IntegerOp::Sub) => infix(a, "-", b, 5),
            BinaryOp::Mul | BinaryOp::Integer(IntegerOp::Mul) => infix(a, "·", b, 6),
            BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::Integer(IntegerOp::Div) => {
                infix(a, "/", b, 6)
            }
            BinaryOp::SRem | BinaryOp::URem | BinaryOp::Integer(IntegerOp::Rem) => {
                infix(a, "%", b, 6)
            }
            BinaryOp::Read => (format!("{}[{}]", part(a, ATOM), part(b, 0)), ATOM),
            _ => (format!("{}({}, {})", op.name(), part(a, 0), part(b, 0)), ATOM),
        },
        Kind::Ite(condition, a, b) => {
            (format!("{} ? {} : {}", part(condition, 1), part(a, 1), part(b, 1)), 0)
        }
        Kind::Select(array, index) => (format!("memory{}[{}]", array.0, part(index, 0)), ATOM),
        Kind::Store(array, index, value) => {
            (format!("{}[{} := {}]", part(array, ATOM), part(index, 0), part(value, 0)), ATOM)
        }
    }
}
