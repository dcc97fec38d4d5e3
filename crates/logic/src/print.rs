//! Terms as text.

use crate::{
    BinaryOp, Kind, Sort, Symbol, Term, TermTable, UnaryOp, integer, pointer_parts, signed,
};

impl UnaryOp {
    pub fn name(self) -> String {
        match self {
            Self::Not => "not".into(),
            Self::Neg => "neg".into(),
            Self::ZeroExtend => "zext".into(),
            Self::SignExtend => "sext".into(),
            Self::Extract(low) => format!("extract.{low}"),
            Self::ObjectOf => "object".into(),
            Self::OffsetOf => "offset".into(),
            Self::Float(op, format) => {
                format!("{format:?}.{op:?}").replace('(', ".").replace(')', "").to_lowercase()
            }
        }
    }
}

impl BinaryOp {
    pub fn name(self) -> String {
        match self {
            Self::Float(op, format) => format!("{format:?}.{op:?}").to_lowercase(),
            Self::Integer(op) => format!("int.{op:?}").to_lowercase(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }
}

impl TermTable {
    /// `term` in prefix form, such as `(add x (sext:b32 c))`. Shared operands are repeated.
    pub fn display(&self, term: Term, name: &dyn Fn(Symbol) -> String) -> String {
        self.display_with(term, name, &|_| None)
    }

    /// The same, with each part that has an `alias` written as that.
    pub fn display_with(
        &self,
        term: Term,
        name: &dyn Fn(Symbol) -> String,
        alias: &dyn Fn(Term) -> Option<String>,
    ) -> String {
        let mut text = String::new();
        let mut pending = vec![Some(term)];
        while let Some(next) = pending.pop() {
            let Some(term) = next else {
                text.push(')');
                continue;
            };
            text += if text.is_empty() { "" } else { " " };
            if let Some(alias) = alias(term) {
                text += &alias;
                continue;
            }
            let (kind, sort) = (self.kind(term), self.sort(term));
            let head = match kind {
                Kind::Const(value) => constant(value, sort),
                Kind::Symbol(symbol) => name(symbol),
                Kind::Unary(op @ (UnaryOp::Not | UnaryOp::Neg), _) => format!("({}", op.name()),
                Kind::Unary(op, _) => format!("({}:{sort}", op.name()),
                Kind::Binary(op, ..) => format!("({}", op.name()),
                Kind::Ite(..) => "(ite".into(),
                Kind::Store(..) => "(store".into(),
                Kind::Select(array, _) => format!("(select.{}:{sort}", array.0),
            };
            text += &head;
            if kind.operands().next().is_some() {
                pending.push(None);
                pending.extend(kind.operands().rev().map(Some));
            }
        }
        text
    }
}

fn constant(value: u128, sort: Sort) -> String {
    match sort {
        Sort::Bool => (value != 0).to_string(),
        Sort::Bits(_) => format!("{}:{sort}", signed(value, sort.width())),
        Sort::Int | Sort::Array => format!("{}:{sort}", integer::decode(value)),
        Sort::Pointer(_) => {
            let (object, offset) = pointer_parts(value);
            format!("@{object}+{offset}:{sort}")
        }
    }
}
