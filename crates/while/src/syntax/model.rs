//! A model of processes, as it was written.
//!
//! Its expressions are those of While. What only a model has is an `Apply` of one of the names here,
//! which no function can have.

use super::{Expression, Function, Name, Parameter, Span};

/// `P@label`, of the process and the label.
pub const AT: &str = "@";
/// `P.x`, of the process and the variable.
pub const MEMBER: &str = ".";
pub const ALWAYS: &str = "□";
pub const EVENTUALLY: &str = "◇";
pub const NEXT: &str = "○";
pub const UNTIL: &str = "𝒰";

/// Each list is in source order.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub definitions: Vec<(Name, Definition)>,
    pub variables: Vec<Variable>,
    pub channels: Vec<Channel>,
    pub functions: Vec<Function>,
    pub procedures: Vec<Procedure>,
    pub actions: Vec<Action>,
    pub processes: Vec<Process>,
    pub properties: Vec<(Name, Expression)>,
    pub requires: Vec<Expression>,
    pub ensures: Vec<Expression>,
    pub setup: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub enum Definition {
    Constant(Expression),
    Type(Type),
    Enumeration(Vec<Name>),
}

#[derive(Clone, Debug)]
pub enum Type {
    /// `bool`, `int`, or one that the file defines.
    Named(Name),
    /// Both ends are in it.
    Range(Box<[Expression; 2]>),
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub length: Option<Expression>,
    pub ty: Type,
    pub start: Option<Expression>,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub name: Name,
    /// For an array of channels.
    pub length: Option<Expression>,
    pub fields: Vec<Type>,
    pub capacity: Option<Expression>,
}

#[derive(Clone, Debug)]
pub struct Body {
    pub variables: Vec<Variable>,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Procedure {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub result: Option<Name>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: Name,
    pub inputs: Vec<(Name, Type)>,
    pub outputs: Vec<(Name, Type)>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub name: Name,
    /// For a family, which has a process for each value.
    pub index: Option<(Name, Type)>,
    pub is_fair: bool,
    pub body: Body,
}

/// A variable or a channel, or an element of an array of them.
#[derive(Clone, Debug)]
pub struct Target {
    pub name: Name,
    pub index: Option<Expression>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Skip,
    Assign(Target, Expression),
    /// Of a procedure or an action.
    Call {
        target: Option<Target>,
        callee: Name,
        arguments: Vec<Expression>,
    },
    Block(Vec<Statement>),
    If {
        arms: Vec<(Expression, Statement)>,
        otherwise: Option<Box<Statement>>,
    },
    While {
        condition: Expression,
        invariants: Vec<Expression>,
        body: Box<Statement>,
    },
    Havoc(Target),
    Assume(Expression),
    Assert(Expression),
    Choose(Vec<Statement>),
    Await(Expression),
    Atomic(Vec<Statement>),
    Send(Target, Vec<Expression>),
    Receive(Target, Vec<Pattern>),
    Labelled(Name, Box<Statement>),
}

/// What `receive` does with one field of a message.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// `_`.
    Ignore,
    /// It is stored here, unless the name is a constant's, which it must equal.
    Store(Target),
    Equal(Expression),
}

impl Statement {
    /// The statements directly within it.
    pub fn parts(&self) -> Vec<&Statement> {
        use StatementKind::*;
        match &self.kind {
            Block(parts) | Choose(parts) | Atomic(parts) => parts.iter().collect(),
            If { arms, otherwise } => {
                arms.iter().map(|(_, then)| then).chain(otherwise.as_deref()).collect()
            }
            While { body, .. } | Labelled(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Itself, and all statements within it.
    pub fn visit<'s>(&'s self, visit: &mut impl FnMut(&'s Statement)) {
        visit(self);
        self.parts().into_iter().for_each(|part| part.visit(visit));
    }
}
